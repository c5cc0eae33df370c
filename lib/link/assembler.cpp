#include "link/assembler.hpp"

#include <algorithm>
#include <filesystem>

#include "link/names.hpp"
#include "support/lists.hpp"

namespace jscan::linkage {
namespace {

namespace fs = std::filesystem;

constexpr int kWithoutJdk = 999;  // Takes the newest variant of each class.
constexpr std::size_t kExpectedClasses = 8192;

bool has_own_loader(const Input& input) {
  return input.kind == ContainerKind::kWar || input.kind == ContainerKind::kEar ||
         input.kind == ContainerKind::kSpringBoot;
}

bool is_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

// A folder on the module path is one module, or holds several.
std::vector<std::string> single_modules(const std::vector<std::string>& module_path) {
  const auto is_exploded = [](const fs::path& folder) { return is_present(folder / "module-info.class"); };
  std::vector<std::string> paths;
  for (const std::string& path : module_path) {
    std::error_code is_no_folder;
    const fs::directory_iterator listing(path, is_no_folder);
    if (is_no_folder || is_exploded(path)) {
      paths.push_back(path);
      continue;
    }
    std::set<std::string> sorted;
    for (const fs::directory_entry& item : listing) {
      if (item.path().extension() == ".jar" || is_exploded(item)) sorted.insert(item.path());
    }
    paths.insert(paths.end(), sorted.begin(), sorted.end());
  }
  return paths;
}

bool holds(const ClassSources& sources, const std::shared_ptr<const ClassSource>& source) {
  return std::find(sources.begin(), sources.end(), source) != sources.end();
}

}  // namespace

void Assembler::run() {
  auto workers = std::make_unique<Workers>(options_.threads);
  const std::vector<std::string> module_paths = single_modules(launch_.module_path);
  open_all(*workers, module_paths);
  deployment_.jdk_release_ = jdk_.release;
  deployment_.release_ = options_.release != 0 ? options_.release : jdk_.release != 0 ? jdk_.release : kWithoutJdk;
  deployment_.has_server_jars_ = !options_.class_path.empty() || !launch_.parents.empty();

  Realm* realm = &add_realm("JDK", nullptr, false);
  add_jdk(*realm);
  for (const std::vector<std::string>& paths : launch_.parents) {
    realm = &add_realm("parent " + std::to_string(deployment_.realms_.size()), realm, false);
    for (const std::string& path : paths) add_library(*realm, path);
  }
  const bool is_all_contained = !inputs_.empty() && std::all_of(inputs_.begin(), inputs_.end(), has_own_loader);
  realm = &add_realm(is_all_contained ? "class path" : "application", realm, launch_.is_child_first);
  realm->is_system = launch_.parents.empty() && !launch_.is_child_first;
  deployment_.class_path_ = realm;

  // An input is the application even where a class path or a manifest names it too.
  std::vector<const Input*> distinct;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (i >= options_.inputs.size() || is_new(*realm, options_.inputs[i])) distinct.push_back(&inputs_[i]);
  }
  for (const Input* input : distinct) add_application(*realm, *input);
  for (const std::string& path : module_paths) {
    if (!is_new(*realm, path)) continue;
    for (const auto& source : take(path).analysed) add_module(*realm, source, false);
  }
  for (const std::string& path : options_.class_path) add_library(*realm, path);

  deployment_.modules_.resolve(root_modules_, launch_);
  for (const Entry& entry : deployment_.entries_) {
    if (entry.is_application) deployment_.modules_.grant(manifest_of(*entry.source));
  }
  start_loaders(std::move(workers));
}

void Assembler::open_all(Workers& workers, const std::vector<std::string>& module_paths) {
  std::vector<std::pair<const std::string, Input>*> libraries;
  const auto plan = [&](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (const auto [slot, is_first] = opened_.try_emplace(path); is_first) libraries.push_back(&*slot);
    }
  };
  for (const std::vector<std::string>& paths : launch_.parents) plan(paths);
  plan(module_paths);
  plan(options_.class_path);

  std::vector<std::string> names = options_.inputs;
  for (const MemoryInput& input : options_.in_memory) names.push_back(input.name);
  inputs_.resize(names.size());
  workers.parallel_for(inputs_.size() + libraries.size(), [&](std::size_t i, unsigned /*worker*/) {
    if (i < options_.inputs.size()) {
      inputs_[i] = open_input(names[i]);
    } else if (i < inputs_.size()) {
      inputs_[i] = open_input(names[i], options_.in_memory[i - options_.inputs.size()].bytes);
    } else {
      libraries[i - inputs_.size()]->second = open_class_path_entry(libraries[i - inputs_.size()]->first);
    }
  });
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Input& input = inputs_[i];
    append(problems_, input.problems);
    const auto is_empty = [](const auto& source) { return source->entries().empty(); };
    if (input.problems.empty() && std::all_of(input.analysed.begin(), input.analysed.end(), is_empty)) {
      problems_.push_back({names[i], "it holds no classes"});
    }
  }
  try {
    if (options_.jdk_home) jdk_ = open_jdk(*options_.jdk_home);
  } catch (const InputError& error) {
    problems_.push_back({*options_.jdk_home, error.what()});
  }
}

// A path that two loaders have is opened twice, since a source tells which loader a class belongs to.
Input Assembler::take(const std::string& path) {
  auto ready = opened_.extract(path);
  Input input = ready ? std::move(ready.mapped()) : open_class_path_entry(path);
  append(problems_, input.problems);
  return input;
}

bool Assembler::is_new(const Realm& realm, const std::string& path) {
  std::error_code is_absent;
  const fs::path real = fs::canonical(path, is_absent);
  return seen_.emplace(&realm, is_absent ? path : real.string()).second;
}

Realm& Assembler::add_realm(std::string name, const Realm* parent, bool is_child_first) {
  return deployment_.realms_.emplace_back(Realm{std::move(name), parent, is_child_first});
}

Entry& Assembler::add_entry(Realm& realm, const std::shared_ptr<const ClassSource>& source, bool is_application) {
  Entry& entry = deployment_.entries_.emplace_back(Entry{source, &realm, nullptr, is_application});
  realm.entries.push_back(&entry);
  deployment_.by_source_.emplace(source.get(), &entry);
  return entry;
}

void Assembler::add_jdk(Realm& realm) {
  for (const auto& source : jdk_.sources) {
    add_entry(realm, source, false).is_jdk = true;
    try {
      deployment_.modules_.add_jdk(*source, jdk_.release);
    } catch (const InputError& error) {
      problems_.push_back({source->location(), error.what()});
    }
  }
}

void Assembler::add_module(Realm& realm, const std::shared_ptr<const ClassSource>& source, bool is_application) {
  try {
    const Module* module = deployment_.modules_.add(*source, deployment_.release_);
    if (module == nullptr && is_application) throw InputError("an earlier module has the same name");
    if (module == nullptr) return;
    add_entry(realm, source, is_application).module = module;
    if (is_application) root_modules_.push_back(module);
  } catch (const InputError& error) {
    problems_.push_back({source->location(), error.what()});
  }
}

// What a manifest names comes right after its jar.
void Assembler::add_library(Realm& realm, const std::string& path) {
  for (std::vector<std::string> pending{path}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (!is_new(realm, next)) continue;
    const Input input = take(next);
    for (const auto& source : input.analysed) add_entry(realm, source, false);
    for (const auto& source : input.libraries) add_entry(realm, source, false);
    if (input.kind != ContainerKind::kJar || input.analysed.empty()) continue;
    const std::vector<std::string> more = manifest_class_path(*input.analysed.front());
    pending.insert(pending.end(), more.rbegin(), more.rend());
  }
}

// It recurses no deeper than archives may nest.
void Assembler::add_application(Realm& realm, const Input& input) {
  if (has_own_loader(input)) {
    add_container(realm, input);
    return;
  }
  for (const auto& source : input.analysed) {
    const auto has_it = [&](const Input& part) { return holds(part.analysed, source); };
    if (std::any_of(input.parts.begin(), input.parts.end(), has_it)) continue;
    if (!launch_.module_path.empty() && source->find(kModuleInfo, deployment_.release_)) {
      add_module(realm, source, true);
      continue;
    }
    add_entry(realm, source, true);
    if (input.kind != ContainerKind::kJar) continue;
    for (const std::string& path : manifest_class_path(*source)) add_library(realm, path);
  }
  for (const Input& part : input.parts) add_application(realm, part);
  // No loader opens the jars in a plain jar, but an Android build unpacks those of an aar.
  if (input.kind != ContainerKind::kAar) return;
  for (const auto& source : input.libraries) add_entry(realm, source, false);
}

// An ear's jars share a loader, and each of its wars has one below that.
void Assembler::add_container(const Realm& parent, const Input& input) {
  const ClassSources& any = input.analysed.empty() ? input.libraries : input.analysed;
  if (any.empty()) return;
  const std::string& place = any.front()->location();
  const bool is_war = input.kind == ContainerKind::kWar;
  const std::string name = input.kind == ContainerKind::kEar
                               ? any.front()->file()
                               : place.substr(0, place.rfind(is_war ? "/WEB-INF" : "/BOOT-INF"));
  Realm& realm = add_realm(name.ends_with('!') ? name.substr(0, name.size() - 1) : name, &parent, is_war);
  realm.is_in_server = input.kind != ContainerKind::kSpringBoot;

  const auto add = [&](ClassSources Input::*list) {
    for (const auto& source : input.*list) {
      const auto keeps_it = [&](const Input& part) { return has_own_loader(part) && holds(part.*list, source); };
      if (std::none_of(input.parts.begin(), input.parts.end(), keeps_it)) {
        add_entry(realm, source, list == &Input::analysed);
      }
    }
  };
  add(&Input::analysed);
  add(&Input::libraries);
  for (const Input& part : input.parts) {
    if (has_own_loader(part)) add_container(realm, part);
  }
}

// The JVM passes over what is not there, and so does this.
std::vector<std::string> Assembler::manifest_class_path(const ClassSource& source) {
  std::vector<std::string> paths;
  if (source.location() != source.file()) return paths;
  for (std::string_view url : manifest_of(source).class_path()) {
    if (url.starts_with("file:")) url.remove_prefix(url.find(':') + 1);
    const fs::path path = (fs::path(source.file()).parent_path() / url).lexically_normal();
    // Only a URL that ends in a slash is a folder.
    std::error_code is_absent;
    if (url.ends_with('/') || url == "." ? fs::is_directory(path, is_absent) : fs::is_regular_file(path, is_absent)) {
      paths.push_back(path);
    }
  }
  return paths;
}

Manifest Assembler::manifest_of(const ClassSource& source) {
  try {
    return source.manifest();
  } catch (const InputError& error) {
    problems_.push_back({source.location() + "!/META-INF/MANIFEST.MF", error.what()});
    return {};
  }
}

void Assembler::start_loaders(std::unique_ptr<Workers> workers) {
  auto state = std::make_unique<Program::State>(std::move(workers), kExpectedClasses);
  state->problems = std::move(problems_);
  state->jdk_release = jdk_.release;
  state->stop = options_.stop;
  for (Realm& realm : deployment_.realms_) {
    Loader::Settings settings{.is_child_first = realm.is_child_first, .release = deployment_.release_};
    for (const Entry* entry : realm.entries) settings.sources.push_back(entry->source);
    settings.admits = [&deployment = deployment_, &realm](std::size_t source, std::string_view name) {
      return deployment.admits(*realm.entries[source], name);
    };
    if (realm.parent == nullptr) {
      settings.jdk_sources = realm.entries.size();
    } else {
      settings.parent = realm.parent->loader;
      realm.search_order = realm.parent->search_order;
    }
    // Even a child-first loader comes after the JDK.
    auto& order = realm.search_order;
    const auto after_jdk = std::find_if(order.begin(), order.end(), [](const Entry* one) { return !one->is_jdk; });
    order.insert(realm.is_child_first ? after_jdk : order.end(), realm.entries.begin(), realm.entries.end());
    realm.loader = &state->loaders.emplace_back(*state, std::move(settings));
  }
  deployment_.program_ = std::make_unique<Program>(std::move(state));
}

}  // namespace jscan::linkage
