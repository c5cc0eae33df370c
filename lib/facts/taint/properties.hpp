// The `.properties` resources of the inputs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <jscan/program.hpp>

namespace jscan::taint {

using Properties = std::map<std::string, std::string, std::less<>>;

/// The path of the `.properties` resource that `opener` opens for `name`, if it opens one. `anchor` is the class that
/// is asked.
std::optional<std::string> resource_named(const MethodRef& opener, std::string_view name, const Class& anchor);

/// Reads each file once.
class Resources {
 public:
  explicit Resources(const Program& program) : program_(program) {}

  /// Looks beside `reader` first, then in the other inputs. Null if there is no such file.
  const Properties* find(const std::string& path, const Class& reader);

 private:
  const Program& program_;
  std::vector<const ClassSource*> sources_;
  std::map<std::pair<const ClassSource*, std::string>, std::optional<Properties>> files_;
};

}  // namespace jscan::taint
