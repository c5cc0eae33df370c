// Tells the format of an input, and opens it with all that is nested in it.
#include <algorithm>
#include <filesystem>

#include <jscan/archive.hpp>

#include "archive/file.hpp"
#include "archive/folder_tree.hpp"
#include "archive/jdk.hpp"
#include "archive/jimage_index.hpp"
#include "archive/jimage_source.hpp"
#include "archive/layout.hpp"
#include "archive/single_class.hpp"
#include "archive/zip_tree.hpp"
#include "support/lists.hpp"

namespace jscan {
namespace archive {
namespace {

constexpr std::string_view kJmodMagic{"JM\1\0", 4};

enum class Role : std::uint8_t { kInput, kClassPath };

Input failure(const std::string& place, const InputError& error) { return {.problems = {{place, error.what()}}}; }

// Formats that people mistake for a jar.
void refuse_other_formats(std::string_view name, std::string_view content) {
  const bool is_gzip = content.starts_with("\x1F\x8B");
  if (content.empty()) throw InputError("the file is empty");
  if (content.starts_with("\xCA\xFE\xD0\x0D") || (is_gzip && has_extension(name, ".pack.gz"))) {
    throw InputError("a Pack200 archive, which is not read: turn it into a jar with unpack200 from Java 13 or older");
  }
  if (is_gzip) throw InputError("a gzip file, which is not read: unpack it first");
  if (content.starts_with("dex\n")) throw InputError("Android DEX code, which is not read: scan the classes before d8");
  if (content.starts_with("version https://git-lfs")) throw InputError("a Git LFS pointer: run `git lfs pull`");
}

// It recurses, no deeper than kMaxNesting.
class Opener {
 public:
  Input open_path(const std::string& path, Role role) {
    std::error_code reported_below;
    if (!std::filesystem::is_directory(path, reported_below)) return open_file(path, role);
    if (is_jdk_home(path)) return open_jdk_home(path);
    Input input;
    const auto tree = open_folder(path, input.problems);
    add_tree(input, tree, layout_of(*tree, input.problems), role, 0);
    return input;
  }

  Input open_outermost(const Origin& origin, Blob content, Role role) {
    allowance_ = Allowance(content.bytes.size());
    try {
      return open_content(origin, std::move(content), role, 1);
    } catch (const InputError& error) {
      return failure(origin.location, error);
    }
  }

 private:
  Input open_file(const std::string& path, Role role) {
    try {
      return open_outermost({path, path}, map_file(path), role);
    } catch (const InputError& error) {
      return failure(path, error);
    }
  }

  Input open_jdk_home(const std::string& home) {
    Input input{.kind = ContainerKind::kJdk};
    for (const std::string& path : class_library_of(home)) {
      const Input file = open_file(path, Role::kClassPath);
      append(input.analysed, file.analysed);
      append(input.problems, file.problems);
    }
    return input;
  }

  Input open_content(const Origin& origin, Blob content, Role role, int level) {
    const std::string_view text = as_text(content.bytes);
    refuse_other_formats(origin.location, text);
    if (text.starts_with("\xCA\xFE\xBA\xBE")) {
      return {.analysed = {open_single_class(origin, std::move(content))}, .kind = ContainerKind::kClassFile};
    }
    if (is_jimage(content.bytes)) {
      return {.analysed = {open_jimage(origin, std::move(content), allowance_)}, .kind = ContainerKind::kJimage};
    }
    const bool is_jmod = text.starts_with(kJmodMagic);
    if (is_jmod) content.bytes = content.bytes.subspan(kJmodMagic.size());
    const auto tree = open_zip(origin, std::move(content), allowance_);
    Input input;
    add_tree(input, tree, is_jmod ? jmod_layout() : layout_of(*tree, input.problems), role, level);
    return input;
  }

  Input open_nested(const FileTree& tree, const FileTree::File& file, Role role, int level) {
    const std::string location = tree.location_of(file.path);
    try {
      if (level > kMaxNesting) {
        throw InputError("archives are nested deeper than the limit of " + std::to_string(kMaxNesting) + " levels");
      }
      const Origin origin{location, tree.is_folder() ? location : tree.origin().file};
      return open_content(origin, tree.load(file, allowance_), role, level);
    } catch (const InputError& error) {
      return failure(location, error);
    }
  }

  void add_tree(Input& input, const std::shared_ptr<const FileTree>& tree, const Layout& layout, Role role, int level) {
    input.kind = layout.kind;
    for (const ClassRoot& root : layout.roots) input.analysed.push_back(make_tree_source(tree, root));
    if (role == Role::kClassPath && (layout.kind == ContainerKind::kJar || layout.kind == ContainerKind::kFolder))
      return;

    for (const FileTree::File& file : layout.libraries) {
      const Input library = open_nested(*tree, file, Role::kClassPath, level + 1);
      append(input.libraries, library.analysed);
      append(input.libraries, library.libraries);
      append(input.problems, library.problems);
    }
    for (const FileTree::File& file : layout.analysed_archives) {
      const Input& part = input.parts.emplace_back(open_nested(*tree, file, role, level + 1));
      append(input.analysed, part.analysed);
      append(input.libraries, part.libraries);
      append(input.problems, part.problems);
    }
  }

  Allowance allowance_{0};
};

}  // namespace
}  // namespace archive

Input open_input(const std::string& path) { return archive::Opener().open_path(path, archive::Role::kInput); }

Input open_input(const std::string& name, std::vector<std::uint8_t> bytes) {
  const auto owner = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
  return archive::Opener().open_outermost({name, ""}, {*owner, owner}, archive::Role::kInput);
}

Input open_class_path_entry(const std::string& path) {
  return archive::Opener().open_path(path, archive::Role::kClassPath);
}

}  // namespace jscan
