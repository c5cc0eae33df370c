#include <jscan/analysis/value_flow.hpp>

#include <algorithm>
#include <set>
#include <tuple>

namespace jscan {
namespace {

constexpr std::size_t kMostSteps = 256;
constexpr std::size_t kMostArrivals = 1024;
constexpr std::size_t kMostListed = 256;  // Callers of one method, or accesses of one field.
constexpr std::size_t kNoStep = kMostSteps;

/// A breadth-first search that leaves a helper only through the call by which it entered.
class Search {
 public:
  struct Step {
    ir::Value value;
    std::optional<ir::Node> entered_by;
    std::size_t outer = kNoStep;  ///< The step that was taken at that call.
    bool is_stored = false;
    bool is_returned = false;

    Step to(ir::Value next) const { return {next, entered_by, outer, is_stored, is_returned}; }
  };

  explicit Search(ir::Value start) { add({start, std::nullopt}); }

  void add(const Step& step) {
    const ir::Node call = step.entered_by.value_or(step.value);
    if (!seen_.emplace(&step.value.graph(), step.value.id(), &call.graph(), call.id()).second) return;
    if (steps_.size() < kMostSteps) {
      steps_.push_back(step);
    } else {
      is_complete_ = false;
    }
  }
  /// Goes on with `value` in the caller from which `step` was entered.
  void leave(const Step& step, ir::Value value) {
    add({value, steps_[step.outer].entered_by, steps_[step.outer].outer, step.is_stored, step.is_returned});
  }

  std::size_t size() const { return steps_.size(); }
  Step operator[](std::size_t position) const { return steps_[position]; }
  bool is_complete() const { return is_complete_; }

 private:
  std::vector<Step> steps_;
  std::set<std::tuple<const ir::Graph*, ir::Id, const ir::Graph*, ir::Id>> seen_;
  bool is_complete_ = true;
};

std::vector<const ir::Graph*> bodies_run_by(ir::Node node, const Facts& facts) {
  std::vector<const Method*> targets;
  if (const auto lambda = node.as<ir::Lambda>()) targets.push_back(lambda->implementation().target());
  // The inputs' few implementations of a library's interface say little about what runs.
  if (const auto call = node.as<ir::Call>(); call && call->target() != nullptr && call->target()->is_input()) {
    targets = facts.targets(*call);
  }
  std::vector<const ir::Graph*> bodies;
  for (const Method* target : targets) {
    if (target == nullptr || !target->is_input() || target->body() == nullptr) return {};
    bodies.push_back(target->body());
  }
  return bodies;
}

std::vector<ir::FieldAccess> accesses_like(ir::FieldAccess access, bool are_writes, const Facts& facts) {
  std::vector<ir::FieldAccess> found;
  if (access.target() == nullptr || facts.accesses(*access.target()).size() > kMostListed) return found;
  for (const ir::FieldAccess other : facts.accesses(*access.target())) {
    if (other.is_write() == are_writes && !other.is_dead()) found.push_back(other);
  }
  return found;
}

std::optional<std::size_t> returned_operand(ir::Call call, const Facts& facts) {
  if (call.kind() != ir::Kind::kReference) return std::nullopt;
  const Summary summary = facts.summary(call);
  for (std::size_t i = 0; i < call.operand_count(); ++i) {
    if (summary.has(Effect::kReturns, i)) return i;
  }
  return std::nullopt;
}

// Each `step_back` says whether it found where the value comes from.

bool step_back_to_callers(Search& search, const Search::Step& step, const Facts& facts) {
  const ir::Id position = step.value.id();
  if (step.entered_by) {
    search.leave(step, step.entered_by->operand(position));
    return true;
  }
  if (step.value.is_this()) return false;
  bool is_passed = false;
  for (const ir::Node user : users_of(step.value.method(), facts)) {
    if (position >= user.operand_count()) continue;
    search.add(step.to(user.operand(position)));
    is_passed = true;
  }
  return is_passed;
}

bool step_back_into_callee(Search& search, std::size_t position, ir::Call call, const Facts& facts) {
  const Search::Step step = search[position];
  if (const auto operand = returned_operand(call, facts)) {
    search.add(step.to(call.operand(*operand)));
    return true;
  }
  const std::vector<const ir::Graph*> bodies = bodies_run_by(call, facts);
  for (const ir::Graph* body : bodies) {
    for (const ir::Return exit : body->nodes<ir::Return>()) {
      if (exit.returned() && !exit.is_dead()) search.add({*exit.returned(), call, position, step.is_stored, true});
    }
  }
  return !bodies.empty();
}

bool step_back_into_array(Search& search, ir::ArrayLoad load, const Facts& facts) {
  ir::Value array = load.array();
  if (const auto read = array.as<ir::FieldAccess>()) {
    const std::vector<ir::FieldAccess> writes = accesses_like(*read, true, facts);
    if (writes.size() == 1) array = writes[0].operand(writes[0].operand_count() - 1);
  }
  const auto made = array.as<ir::NewArray>();
  const auto elements = made && load.kind() == ir::Kind::kReference ? made->elements() : std::nullopt;
  if (!elements) return false;
  const std::optional<std::int64_t> index = load.index().integer();
  for (std::int64_t i = 0; i < std::ssize(*elements); ++i) {
    if (index.value_or(i) == i) search.add({(*elements)[i], std::nullopt, kNoStep, !index});
  }
  return true;
}

bool step_back(Search& search, std::size_t position, const Facts& facts) {
  const Search::Step step = search[position];
  if (step.value.is_constant()) return false;
  if (const auto phi = step.value.as<ir::Phi>()) {
    for (const ir::Edge edge : phi->block().in()) {
      if (!edge.is_dead() && !edge.from().is_dead()) search.add(step.to(phi->along(edge)));
    }
    return true;
  }
  if (const auto read = step.value.as<ir::FieldAccess>()) {
    const std::vector<ir::FieldAccess> writes = accesses_like(*read, true, facts);
    for (const ir::FieldAccess write : writes) {
      search.add({write.operand(write.operand_count() - 1), std::nullopt, kNoStep, true});
    }
    return !writes.empty();
  }
  if (const auto call = step.value.as<ir::Call>()) return step_back_into_callee(search, position, *call, facts);
  if (const auto load = step.value.as<ir::ArrayLoad>()) return step_back_into_array(search, *load, facts);
  return step.value.is<ir::Parameter>() && step_back_to_callers(search, step, facts);
}

bool step_out_to_callers(Search& search, const Search::Step& step, const Facts& facts) {
  if (step.entered_by) {
    if (step.entered_by->is<ir::Call>()) search.leave(step, step.entered_by->value());
    return true;
  }
  const std::vector<ir::Node> users = users_of(step.value.method(), facts);
  for (const ir::Node user : users) {
    if (user.is<ir::Call>()) search.add(step.to(user.value()));
  }
  return !users.empty();
}

/// Says whether the value was followed on from `arrival`.
bool step_on(Search& search, std::size_t position, const Arrival& arrival, const Facts& facts) {
  const Search::Step step = search[position];
  const ir::Node node = arrival.node;
  if (node.is<ir::Return>()) return step_out_to_callers(search, step, facts);
  if (const auto write = node.as<ir::FieldAccess>()) {
    if (!write->is_write() || arrival.operand + 1 != node.operand_count()) return false;
    // Since objects are not told apart, a chain of fields or the field of a generic pair would lead all over the
    // program.
    if (step.is_stored || (!write->is_static() && write->field().type().is("java.lang.Object"))) return false;
    const std::vector<ir::FieldAccess> reads = accesses_like(*write, false, facts);
    for (const ir::FieldAccess read : reads) search.add({read.value(), std::nullopt, kNoStep, true});
    return !reads.empty();
  }
  const std::vector<const ir::Graph*> bodies = bodies_run_by(node, facts);
  for (const ir::Graph* body : bodies) {
    if (arrival.operand >= body->nodes<ir::Parameter>().size()) return false;
    search.add({body->operand(arrival.operand), node, position, step.is_stored});
  }
  const auto call = node.as<ir::Call>();
  if (!bodies.empty() || !call || returned_operand(*call, facts) != arrival.operand) return !bodies.empty();
  search.add(step.to(node.value()));
  return true;
}

}  // namespace

std::vector<ir::Node> users_of(const Method& method, const Facts& facts) {
  std::vector<const Method*> declarations{&method};
  declarations.insert(declarations.end(), facts.overridden(method).begin(), facts.overridden(method).end());
  std::vector<ir::Node> users;
  for (const Method* declared : declarations) {
    if (users.size() + facts.callers(*declared).size() > kMostListed) return {};
    for (const ir::Node user : facts.callers(*declared)) {
      const auto call = user.as<ir::Call>();
      const bool is_other = declared != &method && (!call || call->exact_target() != nullptr);
      if (!user.is_dead() && !is_other) users.push_back(user);
    }
  }
  return users;
}

std::vector<Origin> origins_of(ir::Value value, const Facts& facts) {
  std::vector<Search::Step> ends;
  Search search(value);
  for (std::size_t i = 0; i < search.size(); ++i) {
    const Search::Step step = search[i];
    if (step.value.is_null() || step.value.op() == ir::Op::kUndefined || step_back(search, i, facts)) continue;
    const auto is_same = [&](const Search::Step& known) { return known.value.same_as(step.value); };
    if (std::none_of(ends.begin(), ends.end(), is_same)) ends.push_back(step);
  }
  const bool has_others = ends.size() > 1 || !search.is_complete();
  const bool has_unknown =
      std::any_of(ends.begin(), ends.end(), [](const Search::Step& end) { return !end.value.is_constant(); });
  std::vector<Origin> origins;
  origins.reserve(ends.size());
  for (const Search::Step& end : ends) {
    const bool is_fallback = end.is_returned && end.value.is_constant() && has_unknown;
    origins.push_back({end.value, (end.is_stored && has_others) || is_fallback, end.entered_by});
  }
  return origins;
}

bool Arrival::has(Trait trait) const {
  const auto call = node.as<ir::Call>();
  return call && call->has(trait, static_cast<int>(operand) - (call->is_static() ? 0 : 1));
}

bool Arrival::escapes() const {
  if (const auto call = node.as<ir::Call>()) return !is_followed && (call->is_static() || operand != 0);
  if (node.is<ir::ArrayStore>()) return operand == 2;
  if (node.is<ir::PutField>()) return !is_followed && operand + 1 == node.operand_count();
  return !is_followed && (node.is<ir::Lambda>() || node.is<ir::DynamicCall>());
}

Journey journey_of(ir::Value value, const Facts& facts, Successor successor) {
  Journey journey;
  Search search(value);
  for (std::size_t i = 0; i < search.size(); ++i) {
    const Search::Step step = search[i];
    for (const ir::Node node : step.value.uses()) {
      if (journey.arrivals.size() >= kMostArrivals) return {std::move(journey.arrivals), false};
      if (node.is<ir::Phi>()) search.add(step.to(node.value()));
      if (node.is<ir::Phi>() || node.is_dead()) continue;
      for (std::size_t operand = 0; operand < node.operand_count(); ++operand) {
        if (node.operand(operand) != step.value) continue;
        Arrival& arrival = journey.arrivals.emplace_back(Arrival{node, operand});
        arrival.is_followed = step_on(search, i, arrival, facts);
        if (const auto next = successor != nullptr ? successor(arrival) : std::nullopt) search.add(step.to(*next));
      }
    }
  }
  journey.is_complete = search.is_complete();
  return journey;
}

}  // namespace jscan
