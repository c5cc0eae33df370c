#include "engine/context.hpp"

#include <stdexcept>

namespace jscan {
namespace {

template <class T>
const T& required(const T* subject) {
  if (subject == nullptr) throw std::logic_error("a detector asked for a class, a method or a graph outside of one");
  return *subject;
}

void name_method(DraftFinding& draft, const Method& method) {
  draft.name(&method);
  if (&method.source_method() != &method) draft.name(Sketch::SourceMethod{&method.source_method()});
}

}  // namespace

DraftFinding* Context::State::start(const RuleId& id, const Class& place) {
  const Rule* rule = registry.rule(id);
  if (rule == nullptr || !place.is_input() || !is_reported[place.index()]) return nullptr;
  if (rule->java_only && place.language() != Language::kJava) return nullptr;
  DraftFinding& draft = drafts.emplace_back();
  draft.locator = &locator;
  draft.sketch.rule = rule;
  draft.sketch.confidence = rule->confidence;
  draft.sketch.subjects.reserve(3);
  return &draft;
}

const Facts& Context::facts() const { return state_.facts; }

const Class& Context::current_class() const { return required(state_.type); }

const Method& Context::method() const { return required(state_.method); }

const ir::Graph& Context::graph() const { return required(state_.graph); }

bool Context::is_selected(const RuleId& rule) const { return state_.registry.rule(rule) != nullptr; }

Report Context::report(const RuleId& rule, ir::Node place) {
  const Rule* selected = state_.registry.rule(rule);
  const bool is_wanted = selected != nullptr && !place.is_dead() && is_written(place.method()) &&
                         (!place.is_generated() || selected->covers_implicit);
  DraftFinding* draft = is_wanted ? state_.start(rule, place.method().owner()) : nullptr;
  if (draft == nullptr) return Report(draft);

  draft->node = place;
  draft->sketch.place = state_.locator.of(place);
  draft->sketch.bytecode_offset = place.offset();
  name_method(*draft, place.method());
  if (const auto call = place.as<ir::Call>()) draft->name(&call->callee());
  if (const auto access = place.as<ir::FieldAccess>()) draft->name(&access->field());
  if (const auto store = place.as<ir::Store>()) draft->name(store->variable());
  return Report(draft);
}

Report Context::report(const RuleId& rule, const Method& place) {
  DraftFinding* draft = is_written(place) ? state_.start(rule, place.owner()) : nullptr;
  if (draft != nullptr) {
    draft->sketch.place = state_.locator.of(place);
    name_method(*draft, place);
  }
  return Report(draft);
}

Report Context::report(const RuleId& rule, const Field& place) {
  DraftFinding* draft = place.is_generated() ? nullptr : state_.start(rule, place.owner());
  if (draft != nullptr) {
    draft->sketch.place = state_.locator.of(place);
    draft->name(&place);
  }
  return Report(draft);
}

Report Context::report(const RuleId& rule, const Class& place) {
  DraftFinding* draft = place.is_generated() ? nullptr : state_.start(rule, place);
  if (draft != nullptr) draft->sketch.place = state_.locator.of(place);
  return Report(draft);
}

void* Context::cached(Scope scope, const void* key, void* (*make)(Context&), void (*destroy)(void*)) {
  std::vector<State::Analysis>& analyses = scope == Scope::kMethod ? state_.of_method : state_.of_class;
  for (const State::Analysis& known : analyses) {
    if (known.key == key) return known.made.get();
  }
  State::Analysis fresh{key, {make(*this), destroy}};
  return analyses.emplace_back(std::move(fresh)).made.get();
}

}  // namespace jscan
