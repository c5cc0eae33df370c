#include "link/modules.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include <jscan/strings.hpp>

#include "classfile/reader.hpp"
#include "link/names.hpp"

namespace jscan::linkage {
namespace {

constexpr unsigned kDoNotResolveByDefault = 1;

// Java 9 and 10 still had these, but kept them from the class path.
constexpr std::array<std::string_view, 9> kEnterpriseModules{
    "java.activation", "java.corba",  "java.se.ee", "java.transaction",      "java.xml.bind",
    "jdk.xml.bind",    "java.xml.ws", "jdk.xml.ws", "java.xml.ws.annotation"};

void admit(Module::Audience& audience, const std::vector<std::string_view>& names) {
  audience.is_everyone |= names.empty();
  audience.names.insert(audience.names.end(), names.begin(), names.end());
}

// As `ModuleFinder.of` derives it: `commons-io-2.5.jar` is `commons.io`.
std::string name_from_file(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view file = after_last(path.ends_with(".jar") ? before_last(path, '.') : path, '/');
  std::string name;
  for (std::size_t at = 0; at < file.size(); ++at) {
    const std::size_t end = std::min(file.find_first_not_of("0123456789", at + 1), file.size());
    if (file[at] == '-' && end > at + 1 && (end == file.size() || file[end] == '.')) break;
    if (std::isalnum(static_cast<unsigned char>(file[at])) != 0) {
      name += file[at];
    } else if (!name.empty() && !name.ends_with('.')) {
      name += '.';
    }
  }
  if (name.ends_with('.')) name.pop_back();
  return name;
}

struct Assignment {
  std::string_view subject;
  std::vector<std::string_view> targets;
};

Assignment parse_flag(std::string_view flag, std::string_view text, std::string_view form) {
  Assignment assignment{trimmed(before_last(text, '=')), split(after_last(text, '='), ",")};
  if (assignment.subject.empty() || assignment.targets.empty() || contains(form, "/") != contains(text, "/")) {
    throw UsageError(fmt::format("{}: `{}` is not {}", flag, text, form));
  }
  return assignment;
}

}  // namespace

bool Module::Audience::includes(const Module* module) const {
  return is_everyone || std::count(names.begin(), names.end(), module != nullptr ? module->name : kAllUnnamed) > 0;
}

bool Module::exports(std::string_view package, const Module* to) const {
  const auto found = packages.find(package);
  return (found != packages.end() && found->second.exported.includes(to)) || opens(package, to);
}

bool Module::opens(std::string_view package, const Module* to) const {
  if (to == this || is_automatic || (descriptor.flags & classfile::Module::kOpen) != 0) return true;
  const auto found = packages.find(package);
  return found != packages.end() && found->second.opened.includes(to);
}

Module ModuleGraph::describe(const ClassSource& source, ClassEntry descriptor) {
  const classfile::ClassFile file = classfile::parse(source.read(descriptor, arena_), arena_);
  std::optional<classfile::Module> declared = classfile::parse_module(file);
  if (!declared) throw InputError("its module-info.class declares no module");
  Module module{std::string(declared->name), &source, std::move(*declared)};
  for (const auto& one : module.descriptor.exports) admit(module.packages[std::string(one.name)].exported, one.targets);
  for (const auto& one : module.descriptor.opens) admit(module.packages[std::string(one.name)].opened, one.targets);
  if (const auto listed = classfile::find_attribute(file.pool, file.attributes, "ModulePackages")) {
    classfile::Reader reader(*listed);
    for (unsigned count = reader.u2(); count > 0; --count) {
      module.packages.try_emplace(std::string(file.pool.text(reader.u2(), classfile::Tag::kPackage)));
    }
  }
  if (const auto flags = classfile::find_attribute(file.pool, file.attributes, "ModuleResolution")) {
    module.is_opt_in = (classfile::Reader(*flags).u2() & kDoNotResolveByDefault) != 0;
  }
  return module;
}

void ModuleGraph::add_jdk(const ClassSource& image, int release) {
  for (const std::string& name : image.modules()) {
    const std::optional<ClassEntry> descriptor = image.find_module_info(name);
    if (!descriptor) continue;
    Module& module = modules_.emplace_back(describe(image, *descriptor));
    module.is_jdk = true;
    module.is_opt_in |= release < 11 && std::count(kEnterpriseModules.begin(), kEnterpriseModules.end(), name) > 0;
    by_name_.emplace(module.name, &module);
  }
}

const Module* ModuleGraph::add(const ClassSource& source, int release) {
  const std::optional<ClassEntry> descriptor = source.find(kModuleInfo, release);
  Module module = descriptor ? describe(source, *descriptor) : Module{.source = &source, .is_automatic = true};
  if (!descriptor) module.name = source.manifest().automatic_module_name().value_or(name_from_file(source.location()));
  if (by_name_.contains(module.name)) return nullptr;
  for (const std::string& name : class_names(source, release))
    module.packages.try_emplace(std::string(package_of(name)));
  Module& kept = modules_.emplace_back(std::move(module));
  return by_name_.emplace(kept.name, &kept).first->second;
}

const Module* ModuleGraph::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Module* ModuleGraph::owner_of(std::string_view package) const {
  const auto found = owners_.find(package);
  return found == owners_.end() ? nullptr : found->second;
}

const Module* ModuleGraph::holder_of(std::string_view package) const {
  const auto found = std::find_if(modules_.begin(), modules_.end(),
                                  [&](const Module& module) { return module.packages.contains(package); });
  return found == modules_.end() ? nullptr : &*found;
}

void ModuleGraph::resolve(const std::vector<const Module*>& roots, const Launch& launch) {
  const auto is_added = [&](std::string_view name) {
    return std::count(launch.add_modules.begin(), launch.add_modules.end(), name) > 0;
  };
  for (const std::string& name : launch.add_modules) {
    if (!by_name_.contains(name) && name != "ALL-DEFAULT" && name != "ALL-SYSTEM" && name != "ALL-MODULE-PATH") {
      throw UsageError(fmt::format("--add-modules: there is no module `{}`", name));
    }
  }
  std::vector<Module*> pending;
  for (Module& module : modules_) {
    const bool is_default = module.is_jdk ? !module.is_opt_in && (roots.empty() || is_added("ALL-DEFAULT"))
                                          : roots.empty() || is_added("ALL-MODULE-PATH");
    if (is_default || is_added(module.name) || (module.is_jdk && is_added("ALL-SYSTEM")) ||
        std::count(roots.begin(), roots.end(), &module) > 0) {
      pending.push_back(&module);
    }
  }
  for (; !pending.empty(); pending = unresolved_providers()) take_in(pending);
  for (Module& module : modules_) {
    if (!module.is_resolved) continue;
    if (!module.is_jdk) settle_reads(module);
    claim_packages(module);
  }
  // The launcher checks this before it obeys any flag, and only if all that is required is there.
  const bool is_resolvable = defects_.empty();
  for (const Module& module : modules_) {
    if (is_resolvable && module.is_resolved && !module.is_jdk) check_services(module);
  }
  obey_flags(launch);
}

void ModuleGraph::check_services(const Module& module) {
  std::set<std::string_view> services(module.descriptor.uses.begin(), module.descriptor.uses.end());
  for (const auto& provided : module.descriptor.provides) services.insert(provided.name);
  for (const std::string_view service : services) {
    const Module* owner = owner_of(package_of(service));
    if (owner == nullptr || !module.can_read(owner) || !owner->exports(package_of(service), &module)) {
      defects_.push_back({Defect::Kind::kUnseenService, &module, std::string(service)});
    }
  }
}

void ModuleGraph::take_in(std::vector<Module*> pending) {
  bool has_automatic = false;
  while (!pending.empty()) {
    Module& module = *pending.back();
    pending.pop_back();
    if (std::exchange(module.is_resolved, true)) continue;
    for (const auto& required : module.descriptor.required) {
      if ((required.flags & classfile::Module::kStaticPhase) != 0) continue;
      if (Module* other = named(required.name)) {
        pending.push_back(other);
      } else if (!module.is_jdk) {
        defects_.push_back({Defect::Kind::kMissingModule, &module, std::string(required.name)});
      }
    }
    // One automatic module brings in all the others.
    if (!module.is_automatic || std::exchange(has_automatic, true)) continue;
    for (Module& other : modules_) {
      if (other.is_automatic) pending.push_back(&other);
    }
  }
}

std::vector<Module*> ModuleGraph::unresolved_providers() {
  std::set<std::string_view> used;
  for (const Module& module : modules_) {
    if (module.is_resolved) used.insert(module.descriptor.uses.begin(), module.descriptor.uses.end());
  }
  std::vector<Module*> providers;
  for (Module& module : modules_) {
    const auto& provided = module.descriptor.provides;
    if (!module.is_resolved && !module.is_opt_in &&
        std::any_of(provided.begin(), provided.end(), [&](const auto& one) { return used.contains(one.name); })) {
      providers.push_back(&module);
    }
  }
  return providers;
}

void ModuleGraph::settle_reads(Module& module) {
  std::vector<const Module*> pending;
  const auto read = [&](const Module* other) {
    if (other != nullptr && other->is_resolved && module.reads.insert(other).second) pending.push_back(other);
  };
  for (const auto& required : module.descriptor.required) read(find(required.name));
  while (!pending.empty()) {
    const Module& next = *pending.back();
    pending.pop_back();
    for (const auto& required : next.descriptor.required) {
      if ((required.flags & classfile::Module::kTransitive) != 0) read(find(required.name));
    }
    for (const Module& other : modules_) {
      if (next.is_automatic && other.is_automatic) read(&other);
    }
  }
}

void ModuleGraph::claim_packages(const Module& module) {
  bool is_reported = false;
  for (const auto& package : module.packages) {
    const auto [owner, is_new] = owners_.emplace(package.first, &module);
    if (!is_new && !module.is_jdk && !std::exchange(is_reported, true)) {
      defects_.push_back({Defect::Kind::kSplitPackage, &module, package.first, owner->second});
    }
  }
}

// The launcher only warns of a module or a package that does not exist, so that one set of flags serves several JDKs.
Module::Package* ModuleGraph::package_named(std::string_view module_and_package) {
  Module* module = named(before_last(module_and_package, '/'));
  if (module == nullptr) return nullptr;
  const auto found = module->packages.find(to_internal(after_last(module_and_package, '/')));
  return found == module->packages.end() ? nullptr : &found->second;
}

void ModuleGraph::obey_flags(const Launch& launch) {
  for (const std::string& text : launch.add_exports) {
    const Assignment flag = parse_flag("--add-exports", text, "MODULE/PACKAGE=TARGET");
    if (Module::Package* package = package_named(flag.subject)) admit(package->exported, flag.targets);
  }
  for (const std::string& text : launch.add_opens) {
    const Assignment flag = parse_flag("--add-opens", text, "MODULE/PACKAGE=TARGET");
    if (Module::Package* package = package_named(flag.subject)) admit(package->opened, flag.targets);
  }
  for (const std::string& text : launch.add_reads) {
    const Assignment flag = parse_flag("--add-reads", text, "MODULE=TARGET");
    Module* module = named(flag.subject);
    for (const std::string_view target : flag.targets) {
      if (module != nullptr && (target == kAllUnnamed || find(target) != nullptr)) module->reads.insert(find(target));
    }
  }
}

void ModuleGraph::grant(const Manifest& manifest) {
  const auto obey = [&](std::string_view attribute, Module::Audience Module::Package::*audience) {
    const std::string list = manifest.value(attribute).value_or("");
    for (const std::string_view item : split(list, " ")) {
      if (Module::Package* package = package_named(item)) admit(package->*audience, {kAllUnnamed});
    }
  };
  obey("Add-Exports", &Module::Package::exported);
  obey("Add-Opens", &Module::Package::opened);
}

}  // namespace jscan::linkage
