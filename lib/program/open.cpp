// Sets up the loaders of a plain scan. All inputs, the JDK and the class path share one, in that order. Only an input
// that repeats an earlier one's class, and each release of a multi-release jar, gets a child-first loader of its own.
#include <algorithm>
#include <map>

#include <jscan/scan.hpp>

#include "catalog/user_rules.hpp"
#include "program/class_builder.hpp"
#include "program/hierarchy.hpp"
#include "program/state.hpp"
#include "support/lists.hpp"

namespace jscan {
namespace {

struct Paths {
  ClassSources analysed;
  Loader::Settings shared;
  std::vector<Problem> problems;
  int jdk_release = 0;
};

struct Pending {
  const ClassSource* source;
  ClassEntry entry;
  Class* type = nullptr;
};

std::vector<std::string> without_repeats(const std::vector<std::string>& paths) {
  std::vector<std::string> result;
  for (const std::string& path : paths) {
    if (std::find(result.begin(), result.end(), path) == result.end()) result.push_back(path);
  }
  return result;
}

// The entries of each analysed source go to `entries`.
Paths open_paths(const ProgramOptions& options, Workers& workers, std::vector<Pending>& entries) {
  std::vector<std::string> input_paths = without_repeats(options.inputs);
  const std::size_t on_disk = input_paths.size();
  for (const MemoryInput& input : options.in_memory) input_paths.push_back(input.name);
  std::vector<Input> opened(input_paths.size() + options.class_path.size());
  Paths paths;
  workers.parallel_for(opened.size() + 1, [&](std::size_t i, unsigned /*worker*/) {
    if (i < on_disk) {
      opened[i] = open_input(input_paths[i]);
    } else if (i < input_paths.size()) {
      opened[i] = open_input(input_paths[i], options.in_memory[i - on_disk].bytes);
    } else if (i < opened.size()) {
      opened[i] = open_class_path_entry(options.class_path[i - input_paths.size()]);
    } else if (options.jdk_home) {
      try {
        Jdk jdk = open_jdk(*options.jdk_home);
        paths.jdk_release = jdk.release;
        paths.shared.sources = std::move(jdk.sources);
      } catch (const InputError& error) {
        paths.problems.push_back({*options.jdk_home, error.what()});
      }
    }
  });

  paths.shared.jdk_sources = paths.shared.sources.size();
  paths.shared.release = options.release != 0 ? options.release : paths.jdk_release;
  for (std::size_t i = 0; i < opened.size(); ++i) {
    const bool is_input = i < input_paths.size();
    append(is_input ? paths.analysed : paths.shared.sources, opened[i].analysed);
    append(paths.shared.sources, opened[i].libraries);
    append(paths.problems, opened[i].problems);
    if (!is_input) continue;
    const std::size_t before = entries.size();
    for (const auto& source : opened[i].analysed) {
      for (const ClassEntry entry : source->entries()) entries.push_back({source.get(), entry});
    }
    if (entries.size() == before && opened[i].problems.empty()) {
      paths.problems.push_back({input_paths[i], "it holds no classes"});
    }
  }
  return paths;
}

bool is_unused_by(int release, const Pending& pending) {
  if (pending.entry.release > release) return true;
  std::string name = pending.source->path_of(pending.entry);
  name.resize(name.size() - std::min(name.size(), std::string_view(".class").size()));
  const std::optional<ClassEntry> chosen = pending.source->find(name, release);
  return chosen && chosen->release != pending.entry.release;
}

const Loader& add_child(Program::State& program, const Loader& parent) {
  return program.loaders.emplace_back(program, Loader::Settings{&parent, true, {}, 0, 0});
}

void move_and_bind(std::span<Class* const> classes, const Loader& loader) {
  for (Class* type : classes) {
    ClassBuilder::move_to(*type, loader);
    loader.bind(*type);
  }
}

void bind_source(Program::State& program, std::span<const Pending> of_source, bool keeps_variants_apart) {
  std::map<int, std::vector<Class*>> by_release;
  for (const Pending& one : of_source) by_release[keeps_variants_apart ? one.entry.release : 0].push_back(one.type);

  const Loader& shared = program.loaders.front();
  const Loader* loader = &shared;
  bool repeats = false;
  for (Class* type : by_release[0]) repeats |= &shared.bind(*type) != type;
  for (const auto& [release, classes] : by_release) {
    if (release == 0 && !repeats) continue;
    loader = &add_child(program, *loader);
    move_and_bind(classes, *loader);
  }
}

}  // namespace

std::unique_ptr<Program> Program::open(const ProgramOptions& options) {
  auto workers = std::make_unique<Workers>(options.threads);
  std::vector<Pending> entries;
  Paths paths = open_paths(options, *workers, entries);
  if (options.release != 0)
    std::erase_if(entries, [&](const Pending& one) { return is_unused_by(options.release, one); });

  auto state = std::make_unique<State>(std::move(workers), entries.size());
  state->problems = std::move(paths.problems);
  state->input_sources = std::move(paths.analysed);
  state->jdk_release = paths.jdk_release;
  state->user_rules = options.user_rules;
  if (options.user_rules) {
    for (const catalog::Pack& pack : options.user_rules->state().packs) {
      state->models.add(pack.method_models, pack.class_models);
    }
  }
  const Loader& shared = state->loaders.emplace_back(*state, std::move(paths.shared));

  state->workers->parallel_for(entries.size(), [&](std::size_t i, unsigned /*worker*/) {
    if (options.stop.stop_requested()) throw Cancelled();
    entries[i].type = ClassBuilder::read(shared, *entries[i].source, entries[i].entry, Class::Origin::kInput);
    state->release_input_pages_after(i);
  });
  for (const auto& source : state->input_sources) source->release_pages();
  std::erase_if(entries, [](const Pending& one) {
    return one.type == nullptr || (one.type->file().access & classfile::access::kModule) != 0;
  });

  for (auto first = entries.begin(); first != entries.end();) {
    const auto end =
        std::find_if(first, entries.end(), [&](const Pending& one) { return one.source != first->source; });
    bind_source(*state, {first, end}, options.release == 0);
    first = end;
  }
  for (const Pending& one : entries) state->inputs.push_back(one.type);
  state->number_inputs();
  state->workers->parallel_for(entries.size(),
                               [&](std::size_t i, unsigned /*worker*/) { Hierarchy::link(*entries[i].type); });
  return std::make_unique<Program>(std::move(state));
}

}  // namespace jscan
