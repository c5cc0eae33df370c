#include "link/natives.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include <jscan/error.hpp>

#include "archive/file.hpp"
#include "link/elf_library.hpp"
#include "link/names.hpp"

namespace jscan::linkage {
namespace {

// Modified UTF-8 has one sequence for each UTF-16 unit, which is what JNI escapes.
std::string mangled(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size();) {
    unsigned unit = static_cast<unsigned char>(name[at++]);
    const int trailing = unit >= 0xE0 ? 2 : unit >= 0xC0 ? 1 : 0;
    if (trailing > 0) unit &= 0x3FU >> trailing;
    for (int i = 0; i < trailing && at < name.size(); ++i)
      unit = unit << 6U | (static_cast<unsigned char>(name[at++]) & 0x3FU);
    const std::size_t escape =
        unit < 0x80 ? std::string_view("_;[").find(static_cast<char>(unit)) : std::string_view::npos;
    if (unit < 0x80 && std::isalnum(static_cast<int>(unit)) != 0) {
      text += static_cast<char>(unit);
    } else {
      text += unit == '/' ? "_" : escape < 3 ? fmt::format("_{}", escape + 1) : fmt::format("_0{:04x}", unit);
    }
  }
  return text;
}

// `Java_com_acme_Io_read_1all`, and with `is_overloaded` the parameters after `__`, as JNI specifies.
std::string jni_symbol(const classfile::MemberName& method, bool is_overloaded) {
  const std::string name = "Java_" + mangled(method.owner) + '_' + mangled(method.name);
  return is_overloaded ? name + "__" + mangled(before_last(method.descriptor, ')').substr(1)) : name;
}

bool is_named_like_library(std::string_view path) {
  return path.ends_with(".so") || contains(after_last(path, '/'), ".so.");
}

// JNA binds native methods to ordinary C functions.
bool is_bound_by_jna(const Class& type) { return contains(archive::as_text(type.file().bytes), "com/sun/jna/Native"); }

class Libraries {
 public:
  Libraries(const Deployment& deployment, const std::vector<std::string>& paths) : deployment_(deployment) {
    for (const std::string& path : paths) add_given(path);
  }

  /// Empty if the method is implemented, or no library could be its own. Otherwise what was searched.
  std::string lacking(const Method& method, const Entry& entry) {
    if (!std::exchange(has_packed_, true)) add_packed();
    const std::string short_name = jni_symbol(name_of(method), false);
    const std::string long_name = jni_symbol(name_of(method), true);
    const std::string package = "Java_" + mangled(method.owner().package()) + '_';
    const std::string of_class = "Java_" + mangled(method.owner().name()) + '_';
    bool serves_class = false;
    std::set<std::string> places;
    for (Candidate& candidate : candidates_) {
      const ElfLibrary* library = open(candidate);
      if (library == nullptr) continue;
      if (library->exports(short_name) || library->exports(long_name) || library->may_register(method.name()))
        return {};
      serves_class = serves_class || library->exports_with_prefix(of_class);
      if (candidate.entry == nullptr) {
        places.insert(candidate.path);
      } else if (candidate.entry == &entry || library->exports_with_prefix(package)) {
        places.insert("the libraries in " + candidate.entry->description());
      }
    }
    if (!has_given_ && !serves_class && !places.empty() && is_for_another_system(entry, short_name)) return {};
    std::string text;
    for (const std::string& one : places) text.append(text.empty() ? "" : ", ").append(one);
    return text;
  }

 private:
  // A jar may have one for each of twenty platforms, and the first usually answers.
  struct Candidate {
    const Entry* entry;  // Null if it was given.
    std::string path;
    bool is_opened = false;
    std::optional<ElfLibrary> library;
  };

  // Libraries for Windows and macOS are not parsed, but they spell their symbols out.
  bool is_for_another_system(const Entry& entry, std::string_view symbol) {
    const auto [foreign, is_new] = foreign_content_.try_emplace(&entry);
    for (const std::string& path : is_new ? entry.source->resources("") : std::vector<std::string>()) {
      try {
        if (path.ends_with(".dll") || path.ends_with(".dylib") || path.ends_with(".jnilib")) {
          foreign->second += entry.source->read_resource(path).value_or("");
        }
      } catch (const InputError& error) {
        deployment_.state().add_problem(entry.source->location() + "!/" + path, error.what());
      }
    }
    return contains(foreign->second, std::string(symbol) + '\0');
  }

  void add_given(const std::string& path) {
    has_given_ = true;
    std::error_code is_no_folder;
    std::set<std::string> files;
    for (const auto& file : std::filesystem::directory_iterator(path, is_no_folder)) {
      if (is_named_like_library(file.path().native())) files.insert(file.path());
    }
    if (is_no_folder) files.insert(path);
    if (files.empty()) deployment_.state().add_problem(path, "it holds no libraries");
    for (const std::string& file : files) open(candidates_.emplace_back(Candidate{nullptr, file}));
  }

  void add_packed() {
    for (const Entry& entry : deployment_.entries()) {
      if (entry.is_jdk) continue;
      for (std::string& path : entry.source->resources("")) {
        if (is_named_like_library(path)) candidates_.push_back({&entry, std::move(path)});
      }
    }
  }

  const ElfLibrary* open(Candidate& candidate) {
    try {
      if (!std::exchange(candidate.is_opened, true)) {
        candidate.library.emplace(candidate.entry != nullptr
                                      ? candidate.entry->source->read_resource(candidate.path).value_or("")
                                      : std::string(archive::as_text(archive::map_file(candidate.path).bytes)));
      }
    } catch (const InputError& error) {
      // What a jar packs for AIX has the same extension and another format.
      if (candidate.entry == nullptr) deployment_.state().add_problem(candidate.path, error.what());
    }
    return candidate.library ? &*candidate.library : nullptr;
  }

  const Deployment& deployment_;
  std::vector<Candidate> candidates_;
  std::map<const Entry*, std::string> foreign_content_;
  bool has_given_ = false;
  bool has_packed_ = false;
};

}  // namespace

void add_missing_natives(const Deployment& deployment, const std::vector<std::string>& paths,
                         const std::vector<ClassNode*>& loaded, Suspects& suspects) {
  Libraries libraries(deployment, paths);
  for (const ClassNode* node : loaded) {
    if (!node->is_sound) continue;
    const std::span<const Method> methods = node->type.methods();
    for (const Method& method : methods) {
      if (!method.is_native() || !(*node)[method].reached.is_set()) continue;
      const std::string searched = libraries.lacking(method, node->entry);
      if (searched.empty() || is_bound_by_jna(node->type)) continue;
      const auto is_namesake = [&](const Method& other) { return other.is_native() && other.name() == method.name(); };
      const bool is_overloaded = std::count_if(methods.begin(), methods.end(), is_namesake) > 1;
      Fault fault{.rule = kMissingNative,
                  .error = Error::kUnsatisfiedLink,
                  .problem = fmt::format("no library implements {}", ticked(method)),
                  .subject = name_of(method),
                  .advice = fmt::format("`{}` is not in {}", jni_symbol(name_of(method), is_overloaded), searched),
                  .method = &method};
      suspects.push_back({std::move(fault), &node->type, (*node)[method].reached.route_for(Error::kUnsatisfiedLink),
                          Suspect::Goal::kMethod});
    }
  }
}

}  // namespace jscan::linkage
