#include <algorithm>

#include <jscan/analysis/equals_method.hpp>

namespace jscan {
namespace {

constexpr int kDeepestHelper = 3;
constexpr int kMostHelpers = 16;

bool asks_super(ir::Value value) {
  const auto call = value.as<ir::Call>();
  return call && call->matches(kEqualsMethod) && is_super_call(*call);
}

bool compares_this_with_argument(const ir::Condition& test) {
  const ir::Value other = test.left.is_this() ? test.right : test.left;
  return (test.left.is_this() || test.right.is_this()) && other.is<ir::Parameter>();
}

/// Is it taken only for the object itself, or for one that the inherited `equals` accepts?
bool passes_inherited_test(ir::Edge edge) {
  const std::optional<ir::Condition> test = edge.condition();
  if (!test) return false;
  return test->relation == ir::Relation::kEqual ? compares_this_with_argument(*test) : asks_super(test->left);
}

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
bool only_narrows(const ir::Graph& body, int depth);

/// `equals((Sku) other)`, where that overload only narrows.
bool asks_narrowing_helper(ir::Value value, int depth) {
  const auto call = value.as<ir::Call>();
  if (!call || !call->is_on_this() || call->argument_count() != 1 || !call->argument(0).is<ir::Parameter>())
    return false;
  const Method* helper = depth < kDeepestHelper ? call->target() : nullptr;
  return helper != nullptr && &helper->owner() == &value.method().owner() && helper->body() != nullptr &&
         only_narrows(*helper->body(), depth + 1);
}

bool only_narrows(const ir::Graph& body, int depth) {
  constexpr ir::Id kLargestHelper = 32;
  if (depth > 0 && body.node_count() > kLargestHelper) return false;
  const auto is_narrow = [&](ir::Value result, ir::Block block) {
    if (result.integer() == 0 || asks_super(result) || is_behind_inherited_test(block)) return true;
    return asks_narrowing_helper(result, depth) || std::ranges::any_of(ir::guards(block), [&](ir::Edge guard) {
             const std::optional<ir::Condition> test = guard.condition();
             return test && test->relation == ir::Relation::kNotEqual && asks_narrowing_helper(test->left, depth);
           });
  };
  return body.nodes<ir::Return>().all([&](ir::Return exit) {
    if (!exit.returned()) return false;
    const auto phi = exit.returned()->as<ir::Phi>();
    return is_narrow(*exit.returned(), exit.block()) ||
           (phi && phi->block().in().all([&](ir::Edge in) { return is_narrow(phi->along(in), in.from()); }));
  });
}
// NOLINTEND(misc-no-recursion)

}  // namespace

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
void Inspection::add_uses(ir::Value argument, int depth) {
  for (const ir::Node use : argument.uses()) add_use(argument, use, depth);
}

void Inspection::add_use(ir::Value argument, ir::Node use, int depth) {
  if (const auto test = use.as<ir::InstanceOf>()) {
    if (!instance_test || instance_test->type().is_subtype_of(test->type()) == Answer::kYes) instance_test = test;
  } else if (const auto branch = use.as<ir::Branch>()) {
    compares_identity |= !branch->null_tested();
  } else if (const auto call = use.as<ir::Call>()) {
    add_call(argument, *call, depth);
  } else if (use.is<ir::GetField>()) {
    reads_state = true;
  } else if (use.is<ir::Return>()) {
    is_returned_ = true;
  } else if (!use.is<ir::Concat>() && !use.is<ir::NullCheck>()) {
    hands_over = true;
  }
}

void Inspection::add_call(ir::Value argument, ir::Call call, int depth) {
  if (call.matches(kGetClassMethod)) {
    reads_class = true;
  } else if (asks_super(call.value())) {
    (is_from_object(call.target()) ? compares_identity : calls_super) = true;
  } else if (call.matches(kEqualsMethod)) {
    hands_over = true;
  } else if (call.receiver() == argument) {
    reads_state = true;
  } else {
    add_helper(argument, call, depth);
  }
}

void Inspection::add_helper(ir::Value argument, ir::Call call, int depth) {
  const Method* helper = call.target();
  const ir::Graph* body =
      helper != nullptr && depth < kDeepestHelper && ++helpers_ < kMostHelpers ? helper->body() : nullptr;
  if (body == nullptr || helper->is_static() != call.is_static()) {
    hands_over = true;
    return;
  }
  for (std::size_t i = 0; i < call.operand_count(); ++i) {
    if (call.operand(i) == argument) add_uses(body->operand(i), depth + 1);
  }
  hands_over |= is_returned_ && !call.uses().empty();
  is_returned_ = false;
}
// NOLINTEND(misc-no-recursion)

bool is_behind_inherited_test(ir::Block block) { return std::ranges::any_of(ir::guards(block), passes_inherited_test); }

bool only_narrows_inherited(const ir::Graph& equals) { return only_narrows(equals, 0); }

bool equates_distinct_objects(const Method* equals) {
  for (std::size_t level = 0; level < Superclasses::kMaxLevels; ++level) {
    if (equals == nullptr || is_from_object(equals) || equals->body() == nullptr || only_throws(*equals)) return false;
    if (const auto constant = constant_result(*equals)) return *constant != 0;
    const Inspection inspection(equals->body()->parameter(0));
    const bool is_narrow = only_narrows_inherited(*equals->body());
    if (!is_narrow && (inspection.reads_state || inspection.hands_over)) return true;
    if (!inspection.calls_super) return !is_narrow && inspection.may_test_class();
    equals = inherited_equals(equals->owner());
  }
  return false;
}

bool is_unhashable(const Class& type) {
  return !type.is_abstract() && is_from_object(effective_hash_code(type)) &&
         equates_distinct_objects(effective_equals(type));
}

}  // namespace jscan
