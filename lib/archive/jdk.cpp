#include "archive/jdk.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <jscan/archive.hpp>
#include <jscan/strings.hpp>

#include "archive/class_names.hpp"
#include "archive/file.hpp"
#include "archive/jimage_source.hpp"
#include "archive/tree_source.hpp"
#include "archive/zip_tree.hpp"

namespace jscan {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

void add_other_jars(const fs::path& folder, std::vector<std::string>& jars) {
  const auto first = std::ssize(jars);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.extension() == ".jar" && path.filename() != "rt.jar" && is_file(path)) jars.push_back(path);
  }
  std::sort(jars.begin() + first, jars.end());
}

std::shared_ptr<const ClassSource> open_library_file(const std::string& path) {
  if (!path.ends_with(".jar")) return archive::open_library_jimage(path);
  archive::Blob content = archive::map_file(path);
  archive::Allowance allowance(content.bytes.size());
  return archive::make_tree_source(archive::open_zip({path, path}, std::move(content), allowance), {});
}

// Not every JDK has a `release` file, but each compiles `Object` for itself.
int release_of_library(const ClassSource& library) {
  const auto object = library.find("java/lang/Object", 0);
  if (!object) throw InputError("it lacks java.lang.Object");
  Arena arena;
  return archive::release_of(library.read(*object, arena));
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::vector<std::string> archive::class_library_of(const std::string& home) {
  for (const char* folder : {"lib", "jre/lib", "Contents/Home/lib", "Contents/Home/jre/lib"}) {
    const fs::path lib = fs::path(home) / folder;
    if (is_file(lib / "modules")) return {lib / "modules"};
    if (!is_file(lib / "rt.jar")) continue;
    std::vector<std::string> jars{lib / "rt.jar"};
    add_other_jars(lib, jars);
    add_other_jars(lib / "ext", jars);
    return jars;
  }
  return {};
}

bool archive::is_jdk_home(const std::string& folder) {
  const std::vector<std::string> library = class_library_of(folder);
  if (library.empty()) return false;
  const fs::path home = fs::path(library.front()).parent_path().parent_path();
  return is_file(home / "release") || is_file(home / "bin/java") || is_file(home / "bin/java.exe");
}

Jdk open_jdk(const std::string& home) {
  Jdk jdk{home};
  for (const std::string& path : archive::class_library_of(home)) {
    try {
      jdk.sources.push_back(open_library_file(path));
      if (jdk.sources.size() == 1) jdk.release = release_of_library(*jdk.sources.front());
    } catch (const InputError& error) {
      throw InputError(path + ": " + error.what());
    }
  }
  if (jdk.sources.empty()) throw InputError("not a JDK: it has neither lib/modules nor jre/lib/rt.jar");
  return jdk;
}

std::optional<std::string> find_jdk_home() {
  if (const std::string_view home = environment("JAVA_HOME"); !home.empty()) return std::string(home);
  for (const std::string_view folder : split(environment("PATH"), ":")) {
    std::error_code absent;
    const fs::path home = fs::canonical(fs::path(folder) / "java", absent).parent_path().parent_path();
    // A version manager's `java` is a script outside any JDK.
    if (!absent && !archive::class_library_of(home).empty()) return home;
  }
  return std::nullopt;
}

}  // namespace jscan
