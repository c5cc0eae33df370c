// The modules of the JDK and of the module path, resolved as the launcher resolves them.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include <jscan/archive.hpp>
#include <jscan/classfile.hpp>
#include <jscan/link.hpp>

namespace jscan::linkage {

/// Where a module is optional, null stands for the unnamed one.
struct Module {
  /// The modules to which a package is exported or open.
  struct Audience {
    bool is_everyone = false;
    std::vector<std::string> names;

    bool includes(const Module* module) const;
  };

  struct Package {
    Audience exported;
    Audience opened;
  };

  std::string name;
  const ClassSource* source = nullptr;
  classfile::Module descriptor;                          ///< Empty for an automatic module.
  std::map<std::string, Package, std::less<>> packages;  ///< Spelt with slashes.
  std::set<const Module*> reads;
  bool is_jdk = false;
  bool is_automatic = false;
  bool is_opt_in = false;  ///< A module of the JDK that the class path sees only with `--add-modules`.
  bool is_resolved = false;

  bool can_read(const Module* other) const { return is_automatic || other == this || reads.contains(other); }
  bool exports(std::string_view package, const Module* to) const;
  bool opens(std::string_view package, const Module* to) const;
};

/// What flags call the unnamed module.
constexpr std::string_view kAllUnnamed = "ALL-UNNAMED";

class ModuleGraph {
 public:
  /// A reason for the JVM not to start.
  struct Defect {
    enum class Kind : std::uint8_t { kMissingModule, kSplitPackage, kUnseenService };

    Kind kind;
    const Module* module;
    std::string name;               ///< Of the module, the package or the service.
    const Module* rival = nullptr;  ///< It has the package too.
  };

  /// These throw `InputError`.
  void add_jdk(const ClassSource& image, int release);
  /// An explicit or an automatic module; null if an earlier one has its name.
  const Module* add(const ClassSource& source, int release);

  /// With no `roots`, the application is on the class path. Throws `UsageError` for a mistake in a flag.
  void resolve(const std::vector<const Module*>& roots, const Launch& launch);
  /// Obeys `Add-Exports` and `Add-Opens`.
  void grant(const Manifest& manifest);

  const Module* find(std::string_view name) const;
  /// The resolved module that has the package, or null.
  const Module* owner_of(std::string_view package) const;
  /// Any module that has the package, resolved or not.
  const Module* holder_of(std::string_view package) const;
  const std::vector<Defect>& defects() const { return defects_; }

 private:
  Module* named(std::string_view name) { return const_cast<Module*>(find(name)); }
  Module describe(const ClassSource& source, ClassEntry descriptor);
  void take_in(std::vector<Module*> pending);
  std::vector<Module*> unresolved_providers();
  void settle_reads(Module& module);
  void claim_packages(const Module& module);
  void check_services(const Module& module);
  Module::Package* package_named(std::string_view module_and_package);
  void obey_flags(const Launch& launch);

  Arena arena_;
  std::deque<Module> modules_;
  std::map<std::string_view, Module*> by_name_;
  tsl::robin_map<std::string_view, const Module*> owners_;
  std::vector<Defect> defects_;
};

}  // namespace jscan::linkage
