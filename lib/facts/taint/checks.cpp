// What tests show about data: the models of calls that test, and the branches that take their results.
#include "facts/taint/confinement.hpp"
#include "facts/taint/frame.hpp"
#include "facts/taint/screening.hpp"
#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kEquals{"data-equals"};
constexpr Trait kIsPlainCharacter{"is-plain-character"};
constexpr MethodPattern kCharacters{"java.lang.CharSequence+#chars|codePoints()"};
constexpr int kDeepestPiece = 4;

Value test_matcher(ir::Call matcher, Action action, const Facts& facts) {
  const ir::Id text = behind_tidying(matcher.argument(0)).number();
  const std::optional<std::string_view> regex = regex_of(matcher.operand(0), facts);
  const bool is_anchored = regex && regex->starts_with('^') && regex->ends_with('$');
  if (action == Action::kFinds && !is_anchored)
    return {.if_false = {text, disarmed_by_finding_none(regex.value_or(""))}};
  return {.if_true = {text, regex ? disarmed_by_matching(*regex) : kAllHazards}};
}

/// Does it do nothing but compare its argument with the one value that it has captured?
bool compares_with_captured(ir::Lambda test) {
  if (test.operand_count() != 1) return false;
  if (test.body() == nullptr || test.body()->body() == nullptr) return test.implementation().has(kEquals);
  return test.body()->body()->nodes<ir::Return>().all([](ir::Return exit) {
    return exit.returned() && exit.returned()->is_result_of(kEquals) &&
           exit.returned()->operands().all([](ir::Value side) { return behind_tidying(side).is<ir::Parameter>(); });
  });
}

// `text.chars().allMatch(Character::isDigit)` and `allowed.stream().anyMatch(text::equals)`.
Check test_elements(ir::Call call, bool are_trusted) {
  const std::optional<ir::Lambda> test = call.argument(0).as<ir::Lambda>();
  if (!test) return {};
  if (call.operand(0).is_result_of(kCharacters)) {
    return {call.operand(0).operand(0).number(),
            test->implementation().has(kIsPlainCharacter) ? kAllHazards : Hazards{}};
  }
  return are_trusted && compares_with_captured(*test) ? Check{behind_tidying(test->operand(0)).number()} : Check{};
}

}  // namespace

Value Frame::apply_test(const Invocation& call, const Model& model) {
  const auto is_trusted = [&](std::size_t position) {
    return state_.heap.content(call.operands[position]).trace == nullptr;
  };
  // A list in a file or a database is good enough to hold a request's data against.
  const auto vouches = [&](std::size_t position) {
    return is_trusted(position) || (!state_.heap.content(call.operands[position]).is_requested &&
                                    state_.heap.content(call.operands[1 - position]).is_requested);
  };
  if (model.action == Action::kTestsLetters) return {.if_true = call.check_of(0, is_trusted(0) ? 0 : kAllHazards)};
  if (call.is_written && call.operands.size() == 1) {
    if (const auto matcher = matcher_of(call.place)) return test_matcher(*matcher, model.action, solver_.facts);
  }
  if (call.operands.size() != 2) return {};
  std::size_t tested = model.argument + (call.has_receiver ? 1 : 0) == 1 ? 1 : 0;
  if (model.action == Action::kTestsEquality || model.action == Action::kCompares)
    tested = vouches(0) && !call.operands[1].constant.is_known() ? 1 : 0;
  const Constant other = call.operands[1 - tested].constant;
  switch (model.action) {
    case Action::kFinds:
      // What is sought and is no constant is mostly the platform's separator.
      return {.if_false = call.check_of(tested, other.is_known() ? disarmed_without(other.text) : kRooted)};
    case Action::kTestsPrefix:
      if (other.text == "/") return {.if_false = call.check_of(tested, kRooted)};
      return {.if_true = call.check_of(tested, kRooted | (settles_host(other.text) ? bit_of(Hazard::kUrl) : 0))};
    case Action::kTestsPattern:
      if (!is_trusted(1 - tested) && state_.heap.content(call.operands[1 - tested]).is_requested) return {};
      return {.if_true = call.check_of(tested, other.is_string() ? disarmed_by_matching(other.text) : kAllHazards)};
    case Action::kTestsElements:
      return {.if_true = call.is_written ? test_elements(*call.place.as<ir::Call>(), is_trusted(0)) : Check{}};
    case Action::kCompares:
      return {.if_false = call.check_of(tested, is_trusted(1 - tested) ? kAllHazards : 0)};
    default: {
      const bool is_key = call.callee.owner().is_a("java.util.Map");
      const bool is_safe = is_key ? has_trusted_keys(call.receiver()) : vouches(1 - tested);
      if (model.action == Action::kTestsMembership &&
          certainly_holds(call.receiver(), call.operand(0).constant, is_key))
        return {.constant = Constant::of(1)};
      return {.if_true = call.check_of(tested, is_safe ? kAllHazards : 0)};
    }
  }
}

// A slot keeps its constant only if every path has put it there.
bool Frame::certainly_holds(const Value& container, const Constant& sought, bool is_key) const {
  if (container.objects.size() != 1 || !sought.is_string()) return false;
  const Object& object = state_.heap[*container.objects.begin()];
  return !object.is_open && !object.is_many && std::ranges::any_of(object.slots, [&](const Slot& slot) {
    return slot.value.constant.is_known() && (is_key ? slot.key : slot.value.constant) == sought;
  });
}

bool Frame::has_trusted_keys(const Value& map) const {
  return state_.heap.keys(map).untrusted == 0 && std::ranges::none_of(map.objects, [&](ObjectId id) {
           return state_.heap[id].home != nullptr && state_.heap[id].home->is_filled_late;
         });
}

// `if_true` holds for a result that is not 0 or not null, and for a position that is not negative.
Check Frame::check_along(ir::Edge edge, ir::Branch branch, const Value& left, const Value& right) const {
  const auto is_rank = [&](ir::Value value) {
    return value.is<ir::Call>() && solver_.models.of(value.as<ir::Call>()->callee()).action == Action::kRanks;
  };
  Check check;
  if (left.if_true.is_known() && right.constant.is_integer() && is_rank(branch.left())) {
    const ir::Relation relation = edge == branch.when_true() ? branch.relation() : ir::negated(branch.relation());
    if (!ir::holds(-1, relation, right.constant.integer)) check = left.if_true;
  } else if (branch.is_equality() && (right.is_false() || right.constant.form == Constant::Form::kNull)) {
    check = edge == branch.when_different() ? left.if_true : left.if_false;
  } else if (branch.is_equality() && right.is_true()) {
    if (edge == branch.when_equal()) check = left.if_true;
    if (edge == branch.when_different() && branch.left().type().primitive() == 'Z') check = left.if_false;
  }
  if (check.is_known()) return check;
  if (branch.left().kind() != ir::Kind::kInt) {
    // That a value without data is null is not worth a place among the checks.
    return left.taint != Taint{} ? shown_by(edge) : Check{};
  }
  check = shown_by(edge);
  return check.is_known() ? check : screened_by_loop(edge);
}

// As in `checkArgument(id.matches("[0-9]+"))`.
void Frame::note_required(ir::Call call, std::span<const Value> operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].if_true.is_known() && !operands[i].if_false.is_known()) continue;
    const Summary summary = solver_.facts.likely_summary(call);
    if (summary.has(Effect::kRequiresTrue, i)) note(operands[i].if_true);
    if (summary.has(Effect::kRequiresFalse, i)) note(operands[i].if_false);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
bool Frame::is_made_of(ir::Value text, std::span<const ir::Id> names, int depth) {
  if (std::ranges::count(names, text.number()) != 0) return true;
  if ((state_.heap.content(read(text)).untrusted & kPathHazards) == 0) return depth == 0;
  const std::vector<ir::Value> pieces = pieces_of(text);
  const auto is_covered = [&](ir::Value piece) {
    return is_made_of(piece, names, text.is<ir::Concat>() && depth == 0 ? 0 : depth + 1);
  };
  return !pieces.empty() && depth < kDeepestPiece && std::ranges::all_of(pieces, is_covered);
}

bool Frame::is_vouched_for(ir::Call call) {
  // What holds the name was made from it, and not found under it.
  const auto was_found = [&](ir::Value result) {
    return state_.heap.held_by({&values_[result.id()], 1}).untrusted == 0;
  };
  const std::vector<ir::Id> names = vouched_names(call, solver_.facts, was_found);
  return !names.empty() && call.operands().all([&](ir::Value operand) { return is_made_of(operand, names, 0); });
}

}  // namespace jscan::taint
