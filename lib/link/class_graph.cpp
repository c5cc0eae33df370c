#include "link/class_graph.hpp"

#include <algorithm>

#include "link/mentions.hpp"
#include "support/lists.hpp"

namespace jscan::linkage {
namespace {

constexpr std::size_t kExpectedBindings = 32768;
// They share an arena, which is freed after them.
constexpr std::size_t kClassesAtOnce = 64;

}  // namespace

ClassGraph::ClassGraph(const Deployment& deployment, bool takes_annotation_values)
    : deployment_(deployment),
      takes_annotation_values_(takes_annotation_values),
      bindings_(arena_, kExpectedBindings) {}

ClassGraph::Vertex& ClassGraph::find(const Realm& realm, std::string_view name) {
  const std::uint64_t hash = hash_of(name);
  const auto is_it = [&](const Binding& binding) { return binding.realm == &realm && binding.vertex->name == name; };
  if (const Binding* known = bindings_.find(hash, is_it)) return *known->vertex;
  const std::optional<Copy> copy = deployment_.locate(realm, name);
  Vertex& vertex = copy && copy->entry->realm != &realm ? find(*copy->entry->realm, name)
                                                        : arena_.make<Vertex>(Vertex{arena_.text(name), copy});
  return *bindings_.add(hash, arena_.make<Binding>(Binding{&realm, &vertex}), is_it).vertex;
}

ClassGraph::Vertex& ClassGraph::vertex_of(const ApplicationClass& type) {
  Vertex& loaded = find(*type.entry->realm, type.name);
  if (loaded.copy && loaded.copy->entry == type.entry) return loaded;
  const std::optional<ClassEntry> own = type.entry->source->find(type.name, deployment_.release());
  // A file that is too damaged to have a name is its source's only one.
  return arena_.make<Vertex>(Vertex{loaded.name, Copy{type.entry, own.value_or(ClassEntry{})}});
}

void ClassGraph::list(Vertex& vertex) {
  if (!std::exchange(vertex.is_listed, true)) vertices_.push_back(&vertex);
}

void ClassGraph::read(std::vector<Vertex*> starts, bool is_transitive) {
  while (!starts.empty()) {
    std::vector<Vertex*> wave;
    for (Vertex* vertex : std::exchange(starts, {})) {
      list(*vertex);
      if (vertex->copy && !vertex->copy->entry->is_jdk && !std::exchange(vertex->is_read, true)) wave.push_back(vertex);
    }
    deployment_.workers().parallel_for(
        (wave.size() + kClassesAtOnce - 1) / kClassesAtOnce, [&](std::size_t i, unsigned /*worker*/) {
          const std::size_t start = i * kClassesAtOnce;
          read_batch(std::span(wave).subspan(start, std::min(kClassesAtOnce, wave.size() - start)));
        });
    for (const Vertex* vertex : wave) {
      for (Vertex* needed : vertex->needs) {
        if (is_transitive && !needed->is_listed) starts.push_back(needed);
        list(*needed);
      }
    }
  }
}

void ClassGraph::read_batch(std::span<Vertex* const> batch) {
  Arena bytes;
  std::vector<std::string_view> names;
  std::vector<Vertex*> needs;
  for (Vertex* vertex : batch) {
    deployment_.check_stop();
    const auto [entry, file] = *vertex->copy;
    names.clear();
    needs.clear();
    try {
      const classfile::ClassFile parsed = classfile::parse(entry->source->read(file, bytes), bytes);
      add_mentions(parsed, names);
      if (takes_annotation_values_) add_annotation_values(parsed, names);
      for (const std::string_view name : names) {
        if (name != parsed.name) needs.push_back(&find(*entry->realm, name));
      }
    } catch (const InputError& error) {
      deployment_.state().add_problem(entry->source->location_of(file), error.what());
    }
    sort_and_drop_repeats(needs);
    vertex->needs = arena_.copy(needs);
  }
}

}  // namespace jscan::linkage
