#include <jscan/detector.hpp>

#include "compiled_out.hpp"
#include "straight_line.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kEmptyBranch{"UCF_USELESS_CONTROL_FLOW"};
constexpr RuleId kStraySemicolon{"UCF_USELESS_CONTROL_FLOW_NEXT_LINE"};

/// A bare `return` or jump on the next line is only a closing brace.
bool has_statement_on_next_line(ir::Branch branch) {
  const auto next = first_node(branch.when_true().to());
  return next && next->line() == branch.line() + 1 && !next->is<ir::Goto>() && !next->is_generated() &&
         !(next->is<ir::Return>() && next->operand_count() == 0);
}

/// `accept(token) || true` makes a step optional. It jumps when the call succeeds, as only `if (!accept(token));`
/// would.
bool may_be_optional_step(ir::Branch branch, const Facts& facts) {
  const auto call = branch.left().as<ir::Call>();
  return call && call->callee().result().primitive() == 'Z' && branch.relation() == ir::Relation::kNotEqual &&
         !facts.likely_summary(*call).has(Behaviour::kPure);
}

void check_empty_branch(ir::Branch branch, Context& context) {
  if (branch.when_true().to() != branch.when_false().to() || branch.is_in_assertion()) return;
  const bool is_slip = has_statement_on_next_line(branch) && !context.class_analysis<CompiledOutCode>().is_likely();
  const Report report = context.report(is_slip ? kStraySemicolon : kEmptyBranch, branch);
  if (may_be_optional_step(branch, context.facts())) report.confidence(Confidence::kLow);
}

}  // namespace

void register_empty_branch(Registry& registry) {
  registry.detector({kEmptyBranch, kStraySemicolon}).on(check_empty_branch);
}

}  // namespace jscan::detectors
