#include "archive/layout.hpp"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <map>
#include <set>

#include <pugixml.hpp>

namespace jscan::archive {
namespace {

using File = FileTree::File;

constexpr std::string_view kEarDescriptor = "META-INF/application.xml";

// A container with classes in one folder and jars in another.
struct Packaging {
  ContainerKind kind;
  std::string_view folder;
  std::string_view classes;
  std::string_view libraries;
  std::string_view order;
};

constexpr Packaging kSpringBoot{ContainerKind::kSpringBoot, "BOOT-INF/", "BOOT-INF/classes/", "BOOT-INF/lib/",
                                "BOOT-INF/classpath.idx"};
constexpr Packaging kWar{ContainerKind::kWar, "WEB-INF/", "WEB-INF/classes/", "WEB-INF/lib/", "WEB-INF/classpath.idx"};

bool has_any_extension(std::string_view path, std::initializer_list<std::string_view> extensions) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](std::string_view extension) { return has_extension(path, extension); });
}

bool is_class(std::string_view path) { return path.ends_with(kClassSuffix); }

// A name only nominates a file: unpacking every entry to look at it would cost too much. The content has the last word.
bool is_java_archive(std::string_view path) {
  return !is_class(path) && has_any_extension(path, {".jar", ".war", ".ear", ".aar", ".jmod", ".jar.pack", ".pack.gz"});
}

// An ear or a build folder may hold applications that are unpacked.
bool is_library_of_unpacked_part(std::string_view path) {
  const std::string_view folder = parent_of(path);
  return folder.ends_with("/WEB-INF/lib") || folder.ends_with("/BOOT-INF/lib");
}

class Survey {
 public:
  Survey(const FileTree& tree, std::vector<Problem>& problems) : tree_(tree), problems_(problems) {}

  Layout layout() const {
    if (follows(kSpringBoot)) return packaged(kSpringBoot);
    if (follows(kWar)) return packaged(kWar);
    if (is_ear()) return ear();
    if (has_file("classes.jar") && has_file("AndroidManifest.xml")) return aar();
    return plain();
  }

 private:
  template <class Predicate>
  bool any_path(const Predicate& wanted) const {
    return std::any_of(tree_.files().begin(), tree_.files().end(), [&](const File& file) { return wanted(file.path); });
  }

  bool has_file(std::string_view wanted) const {
    return any_path([&](std::string_view path) { return path == wanted; });
  }

  // In the container's order. Of two with one path, the last.
  template <class Predicate>
  std::vector<File> files_where(const Predicate& wanted) const {
    std::vector<File> files;
    std::set<std::string_view> seen;
    std::copy_if(tree_.files().rbegin(), tree_.files().rend(), std::back_inserter(files),
                 [&](const File& file) { return wanted(file.path) && seen.insert(file.path).second; });
    std::reverse(files.begin(), files.end());
    return files;
  }

  std::string descriptor(std::string_view path) const {
    try {
      return tree_.find_text(path).value_or("");
    } catch (const InputError& error) {
      problems_.push_back({tree_.location_of(path), error.what()});
      return {};
    }
  }

  void add_if_it_has_classes(Layout& layout, const ClassRoot& root) const {
    if (any_path([&](std::string_view path) { return is_class(path) && root.holds(path); })) {
      layout.roots.push_back(root);
    }
  }

  bool follows(const Packaging& packaging) const {
    return any_path([&](std::string_view path) {
      return (path.starts_with(packaging.classes) && is_class(path)) ||
             (path.starts_with(packaging.libraries) && is_java_archive(path));
    });
  }

  Layout packaged(const Packaging& packaging) const {
    Layout layout{packaging.kind, {{packaging.classes}}};
    // An executable archive has code at its top too. Spring Boot's launcher is not the user's.
    add_if_it_has_classes(layout, {"", {packaging.classes, "org/springframework/boot/loader/"}});
    layout.libraries =
        files_where([&](std::string_view path) { return path.starts_with(packaging.folder) && is_java_archive(path); });
    // Servers differ, and most sort the jars by name. Spring Boot keeps the order of the archive.
    if (packaging.kind == ContainerKind::kWar) {
      std::sort(layout.libraries.begin(), layout.libraries.end(), [&](const File& a, const File& b) {
        return std::pair(!a.path.starts_with(packaging.libraries), a.path) <
               std::pair(!b.path.starts_with(packaging.libraries), b.path);
      });
    }
    order_by_index(layout.libraries, descriptor(packaging.order));
    return layout;
  }

  // Its lines are `- "BOOT-INF/lib/core.jar"`, or in the first versions the file's name alone.
  static void order_by_index(std::vector<File>& libraries, std::string_view index) {
    std::map<std::string_view, std::size_t> ranks;
    for (index = without_byte_order_mark(index); !index.empty();) {
      std::string_view line = trimmed(take_line(index));
      if (line.starts_with("- \"") && line.ends_with('"')) line = line.substr(3, line.size() - 4);
      ranks.emplace(base_name(line), ranks.size());
    }
    const auto rank = [&](const File& file) {
      const auto found = ranks.find(base_name(file.path));
      return found == ranks.end() ? ranks.size() : found->second;
    };
    std::stable_sort(libraries.begin(), libraries.end(),
                     [&](const File& a, const File& b) { return rank(a) < rank(b); });
  }

  // The descriptor is optional, and without it nothing but the name sets an ear apart from a zip of jars.
  bool is_ear() const {
    std::string_view name = tree_.origin().location;
    if (name.ends_with('/')) name.remove_suffix(1);
    return has_extension(name, ".ear") || has_file(kEarDescriptor);
  }

  // With a slash at its end, or empty if the descriptor says that there is none.
  std::string ear_library_folder() const {
    const std::string text = descriptor(kEarDescriptor);
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed && !text.empty()) {
      problems_.push_back({tree_.location_of(kEarDescriptor), std::string("malformed XML: ") + parsed.description()});
      return "lib/";
    }
    for (const pugi::xml_node element : document.document_element()) {
      const std::string_view name = element.name();
      if (name.substr(name.find(':') + 1) != "library-directory") continue;
      std::string_view folder = trimmed(element.child_value());
      if (folder.starts_with('/')) folder.remove_prefix(1);
      return std::string(folder) + (folder.empty() || folder.ends_with('/') ? "" : "/");
    }
    return "lib/";
  }

  Layout ear() const {
    const std::string folder = ear_library_folder();
    const auto is_library = [&](std::string_view path) {
      return has_extension(path, ".jar") && ((!folder.empty() && path.starts_with(folder)) ||
                                             path.starts_with("APP-INF/lib/") || is_library_of_unpacked_part(path));
    };
    Layout layout{ContainerKind::kEar};
    add_if_it_has_classes(layout, {});
    layout.libraries = files_where(is_library);
    layout.analysed_archives = files_where([&](std::string_view path) {
      return (is_java_archive(path) || has_any_extension(path, {".rar", ".sar", ".par", ".har"})) && !is_library(path);
    });
    return layout;
  }

  Layout aar() const {
    return {ContainerKind::kAar,
            {},
            files_where([](std::string_view path) { return path == "classes.jar"; }),
            files_where([](std::string_view path) { return path.starts_with("libs/") && is_java_archive(path); })};
  }

  // The jars in a jar that has classes are its dependencies. A folder, or a zip of jars, is there to hold them.
  Layout plain() const {
    Layout layout{tree_.is_folder() ? ContainerKind::kFolder : ContainerKind::kJar, {ClassRoot{}}};
    const bool has_classes = any_path(is_class);
    const auto is_archive = [&](std::string_view path) {
      return is_java_archive(path) || (!has_classes && has_extension(path, ".zip"));
    };
    for (const File& file : files_where(is_archive)) {
      const bool is_library = (has_classes && !tree_.is_folder()) || is_library_of_unpacked_part(file.path);
      (is_library ? layout.libraries : layout.analysed_archives).push_back(file);
    }
    return layout;
  }

  const FileTree& tree_;
  std::vector<Problem>& problems_;
};

}  // namespace

Layout layout_of(const FileTree& tree, std::vector<Problem>& problems) { return Survey(tree, problems).layout(); }

Layout jmod_layout() { return {ContainerKind::kJmod, {{.path = "classes/", .is_module = true}}}; }

}  // namespace jscan::archive
