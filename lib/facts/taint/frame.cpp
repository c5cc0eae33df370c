#include "facts/taint/frame.hpp"

#include <bit>

#include "facts/taint/screening.hpp"
#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr std::size_t kMostChecked = 16;
constexpr std::size_t kObjectsPerStep = 8;
constexpr int kMostPasses = 8;
constexpr int kPassesWithoutFuel = 2;

Hazards checked_for(const Vector<Check>& checks, ir::Id number) {
  for (const Check& check : checks) {
    if (check.number == number) return check.hazards;
  }
  return 0;
}

/// Keeps what `other` shows too. Did that change anything?
bool intersect(Vector<Check>& checks, const Vector<Check>& other) {
  bool has_changed = false;
  for (Check& check : checks) {
    const Hazards both = check.hazards & checked_for(other, check.number);
    has_changed |= std::exchange(check.hazards, both) != both;
  }
  std::erase_if(checks, [](const Check& check) { return check.hazards == 0; });
  return has_changed;
}

std::optional<bool> decide(const Constant& left, ir::Relation relation, const Constant& right) {
  if (left.is_integer() && right.is_integer()) return ir::holds(left.integer, relation, right.integer);
  if (left.form == Constant::Form::kReal && right.form == Constant::Form::kReal) {
    const double difference = std::bit_cast<double>(left.integer) - std::bit_cast<double>(right.integer);
    return ir::holds(difference < 0 ? -1 : difference > 0 ? 1 : 0, relation, 0);
  }
  const auto has_identity = [](const Constant& one) {
    return one.form == Constant::Form::kNull || one.form == Constant::Form::kEnum;
  };
  if (!left.is_known() || !right.is_known() || (!has_identity(left) && !has_identity(right))) return std::nullopt;
  return (left == right) == (relation == ir::Relation::kEqual);
}

std::optional<ir::Edge> decide(ir::Switch choice, const Constant& selector) {
  const bool is_on_names = (choice.form() == ir::Switch::Form::kString && selector.is_string()) ||
                           (choice.form() == ir::Switch::Form::kEnum && selector.form == Constant::Form::kEnum);
  if (!is_on_names && (choice.form() != ir::Switch::Form::kInteger || !selector.is_integer())) return std::nullopt;
  for (const ir::Case& label : choice.cases()) {
    if (choice.form() == ir::Switch::Form::kEnum && label.name.empty()) return std::nullopt;
    if (is_on_names ? label.name == selector.text : label.key == selector.integer) return choice.edge_of(label);
  }
  return choice.default_edge();
}

Check of_raw_text(const ir::Graph& graph, const Check& check) {
  if (check.number >= graph.node_count()) return check;
  return {behind_decoding(ir::Node(graph, check.number).value()).number(), check.hazards};
}

/// An escaper may be told which character to look out for.
Hazards screened_by_arguments(const ir::Graph& graph, std::span<const Value> values) {
  Hazards hazards = 0;
  for (const ir::Branch branch : graph.nodes<ir::Branch>()) {
    for (const ir::Value side : branch.operands()) {
      const char letter = static_cast<char>(values[side.id()].constant.integer);
      if (side.is<ir::Parameter>() && side.type().primitive() == 'C') hazards |= disarmed_without({&letter, 1});
    }
  }
  return hazards;
}

}  // namespace

Check Invocation::check_of(std::size_t position, Hazards hazards) const {
  if (position >= operands.size()) return {};
  if (!is_written) return {position + 1 == operands.size() ? kLastOperand : ir::kNoId, hazards};
  return {behind_tidying(place.operand(position)).number(), hazards};
}

Outcome Frame::run(std::span<const Value> operands, const Heap& heap) {
  values_.assign(graph_.node_count(), Value::nothing());
  for (const ir::Parameter parameter : graph_.nodes<ir::Parameter>()) {
    values_[parameter.id()] = parameter.id() < operands.size() ? operands[parameter.id()] : Value{};
  }
  object_count_ = heap.size();
  entries_.resize(graph_.block_count());
  is_pending_.resize(graph_.block_count());
  entries_[0] = State{heap, {}};
  is_pending_[0] = 1;
  for (int pass = 0; pass < (solver_.fuel > 0 ? kMostPasses : kPassesWithoutFuel); ++pass) {
    // A value may be read far from where it changed, so a pass runs every block after the first that is pending.
    const auto first = std::find(is_pending_.begin(), is_pending_.end(), char{1}) - is_pending_.begin();
    for (block_ = static_cast<ir::Id>(first); block_ < graph_.block_count(); ++block_) {
      is_pending_[block_] = 0;
      if (entries_[block_]) run_block({graph_, block_});
    }
  }
  if (!outcome_.result.exists) outcome_.heap = std::move(abandoned_);
  return std::move(outcome_);
}

void Frame::run_block(ir::Block block) {
  // A block with one way in gets its state anew in each pass, so there is nothing to keep and to join.
  std::optional<State>& entry = entries_[block.id()];
  if (block.id() != 0 && block.in().size() == 1) {
    state_ = std::move(*entry);
    entry.reset();
  } else {
    state_ = *entry;
  }
  solver_.fuel -= static_cast<std::int64_t>(state_.heap.size() / kObjectsPerStep);
  for (const ir::Node node : block.nodes()) {
    --solver_.fuel;
    flow_to_handlers(node);
    Value& value = values_[node.id()];
    if (!node.is<ir::Phi>() && !node.is<ir::Parameter>()) value = evaluate(node);
    // A callee may have written before it throws.
    if (std::exchange(has_written_, false)) flow_to_handlers(node);
    if (node.is<ir::Throw>() || (node.is<ir::Call>() && !value.exists)) {
      if (!outcome_.result.exists) abandoned_.add(state_.heap);
      if (node.is<ir::Call>()) return;
    }
    if (solver_.watched == node && node.operand_count() > 0)
      solver_.watched_operands.push_back(read(node.operand(node.operand_count() - 1)).constant);
    if (solver_.watched == node && value.constant.is_string())
      solver_.watched_strings.emplace_back(value.constant.text);
  }
  leave(block);
}

void Frame::flow_to_handlers(ir::Node node) {
  if (!node.has_handlers()) return;
  for (const ir::Edge edge : node.block().out()) {
    if (edge.is_exception()) flow(edge);
  }
}

void Frame::leave(ir::Block block) {
  const std::optional<ir::Node> last = block.last();
  if (last && last->is<ir::Branch>()) return leave_branch(*last->as<ir::Branch>());
  if (last && last->is<ir::Switch>()) return leave_switch(*last->as<ir::Switch>());
  if (last && last->is<ir::Return>()) return finish(*last->as<ir::Return>());
  for (const ir::Edge edge : block.out()) {
    if (!edge.is_exception()) flow(edge);
  }
}

void Frame::leave_branch(ir::Branch branch) {
  const Value left = read(branch.left());
  const Value right = read(branch.right());
  std::optional<bool> verdict = decide(left.constant, branch.relation(), right.constant);
  if (branch.left().is<ir::New>() && branch.right().is_null()) verdict = branch.relation() == ir::Relation::kNotEqual;
  for (const ir::Edge edge : {branch.when_true(), branch.when_false()}) {
    if (verdict && *verdict != (edge == branch.when_true())) continue;
    flow(edge, check_along(edge, branch, left, right));
  }
}

void Frame::leave_switch(ir::Switch choice) {
  if (const auto edge = decide(choice, read(choice.selector()).constant)) return flow(*edge);
  for (const ir::Edge edge : choice.block().out()) {
    const bool is_listed = choice.form() == ir::Switch::Form::kString && edge != choice.default_edge();
    if (!edge.is_exception()) flow(edge, {is_listed ? behind_tidying(choice.selector()).number() : ir::kNoId});
  }
}

// The newest check comes last.
void Frame::note(const Check& check) {
  if (!check.is_known()) return;
  const Hazards hazards = check.hazards | checked_for(state_.checked, check.number);
  std::erase_if(state_.checked, [&](const Check& known) { return known.number == check.number; });
  if (const Check raw = of_raw_text(graph_, check); raw.number != check.number) note(raw);
  if (state_.checked.size() < kMostChecked) state_.checked.push_back({check.number, hazards});
}

void Frame::flow(ir::Edge edge, const Check& check) {
  if (edge.is_dead()) return;
  Vector<Check> before;
  if (check.is_known()) before = state_.checked;
  note(check);
  bool has_changed = false;
  for (const ir::Phi phi : edge.to().nodes<ir::Phi>()) {
    const Value arriving = as_evidence(read(phi.along(edge)), phi.kind());
    if (arriving.taint.trace != nullptr) arrivals_[{phi.id(), edge.id()}].add(arriving.taint);
    if (values_[phi.id()].covers(arriving)) continue;
    const Value known = values_[phi.id()];
    values_[phi.id()].add(arriving);
    has_changed |= values_[phi.id()] != known;
  }
  std::optional<State>& entry = entries_[edge.to().id()];
  if (entry) {
    has_changed |= entry->heap.add(state_.heap);
    has_changed |= intersect(entry->checked, state_.checked);
  } else {
    entry = state_;
    has_changed = true;
  }
  if (has_changed) is_pending_[edge.to().id()] = 1;
  if (check.is_known()) state_.checked = std::move(before);
}

void Frame::finish(ir::Return exit) {
  if (!outcome_.result.exists) outcome_.checked = state_.checked;
  intersect(outcome_.checked, state_.checked);
  Value result = exit.returned() ? as_evidence(read(*exit.returned()), exit.returned()->kind()) : Value{};
  if (result.taint.trace != nullptr) result.taint.remove(screened_before(exit));
  result.if_true = of_raw_text(graph_, result.if_true);
  result.if_false = of_raw_text(graph_, result.if_false);
  outcome_.result.add(result);
  outcome_.heap.add(state_.heap);
  // A handler's result is the page if the handler has put markup around it.
  const bool is_markup = (result.taint.spliced & result.taint.untrusted & bit_of(Hazard::kMarkup)) != 0;
  if (is_markup && handles_requests(graph_.method())) reach(sink_of("XSS_SERVLET"), exit, result.taint);
}

// A truth value that is produced only after a test vouches for the tested value, as in `a != null && isValid(a)`.
Value Frame::as_evidence(Value value, ir::Kind kind) const {
  if (kind != ir::Kind::kInt || state_.checked.empty()) return value;
  for (Check* check : {&value.if_true, &value.if_false}) {
    if (!check->is_known()) *check = state_.checked.back();
    check->hazards |= checked_for(state_.checked, check->number);
  }
  return value;
}

Value Frame::read(ir::Value operand) {
  Value value = values_[operand.id()];
  value.exists = true;
  if (value.taint.trace != nullptr && operand.is<ir::Phi>() &&
      (!operand.block().loop() || has_turned(operand.block(), {graph_, block_}))) {
    value.taint = {.is_page = value.taint.is_page, .unknown = value.taint.unknown};
    for (auto at = arrivals_.lower_bound({operand.id(), 0}); at != arrivals_.end() && at->first.first == operand.id();
         ++at) {
      const ir::Edge edge(graph_, at->first.second);
      const bool is_possible =
          operand.block().loop() ? edge.from().is_in_loop(operand.block()) : !contradicts(edge, {graph_, block_});
      if (is_possible) value.taint.add(at->second);
    }
  }
  Hazards harmless = checked_for(state_.checked, operand.number());
  if (value.taint.trace != nullptr && !state_.checked.empty()) {
    const ir::Value text = behind_tidying(operand);
    for (const Check& check : state_.checked) {
      if (check.number == text.number() || (check.number < text.id() && repeats(text, {graph_, check.number})))
        harmless |= check.hazards;
    }
  }
  if (operand.kind() == ir::Kind::kInt && value.taint.trace != nullptr) {
    if (!screened_) screened_ = screened_by(graph_) | screened_by_arguments(graph_, values_);
    harmless |= *screened_;
  }
  if (harmless == kAllHazards) value.taint = {};
  if (harmless != 0) value.taint.remove(harmless);
  return value;
}

}  // namespace jscan::taint
