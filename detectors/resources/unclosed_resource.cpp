#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/resources.hpp>
#include <jscan/analysis/sharing.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kStream{"OS_OPEN_STREAM"};
constexpr RuleId kStreamOnException{"OS_OPEN_STREAM_EXCEPTION_PATH"};
constexpr RuleId kDatabase{"ODR_OPEN_DATABASE_RESOURCE"};
constexpr RuleId kDatabaseOnException{"ODR_OPEN_DATABASE_RESOURCE_EXCEPTION_PATH"};
constexpr RuleId kObligation{"OBL_UNSATISFIED_OBLIGATION"};
constexpr RuleId kObligationOnException{"OBL_UNSATISFIED_OBLIGATION_EXCEPTION_EDGE"};
constexpr RuleId kFilesStream{"UNCLOSED_FILES_STREAM"};
constexpr Trait kHoldsFile{"returns-stream-of-open-file"};
constexpr Trait kClosedWithReceiver{"closed-with-receiver"};
constexpr Trait kLocksFile{"locks-file"};

std::string_view explain_exit(const Leak& leak) {
  if (leak.exit.is<ir::Return>()) return "the method returns here with it still open";
  if (leak.path == Leak::Path::kNormal) return "the next round of the loop replaces it";
  return "an exception leaves the method here with it still open";
}

// It is opened for the effect alone. Derby is shut down by asking for a connection, which throws, as does what a test
// passes to `assertThrows`. A file that is opened to be locked stays open for as long as the lock is meant to last.
bool is_opened_for_effect(const Leak& leak, const ResourceUses& uses) {
  if (leak.resource.uses().all([&](ir::Node use) { return use == leak.opening; }))
    return (leak.kind == ResourceKind::kDatabase && leak.opening.has_handlers()) ||
           leak.opening.method().is_lambda_body();
  const auto locks = [](ir::Node use) { return use.is<ir::Call>() && use.as<ir::Call>()->has(kLocksFile); };
  return uses.closings.empty() && uses.handovers.empty() &&
         std::any_of(uses.holders.begin(), uses.holders.end(),
                     [&](ir::Value holder) { return holder.uses().any(locks); });
}

// What a method does to a resource before it hands it on is mostly to set it up or check it, which seldom fails.
// A `throw` of its own shows that the author expects it to.
bool fails_in_set_up(const Leak& leak, const ResourceUses& uses) {
  return uses.closings.empty() && !is_own_throw(leak.exit, leak.opening);
}

/// Has the author written a test that decides whether it is released, or whether a round of a loop opens one?
bool is_left_to_condition(const Leak& leak, const ResourceUses& uses) {
  if (leak.exit == leak.opening) {
    const ir::Block block = leak.opening.block();
    const auto skips = [&](ir::Edge edge) { return edge.is_back() && !block.dominates(edge.from()); };
    const bool is_kept = !uses.closings.empty() || !uses.handovers.empty() || !uses.returns.empty();
    return is_kept && block.loop()->in().any(skips);
  }
  const auto is_on_other_branch = [&](ir::Node release) {
    return ir::reaches(leak.opening, release, ir::Follow::kNormal) &&
           ir::reaches(release, leak.exit, ir::Follow::kNormal);
  };
  return std::any_of(uses.closings.begin(), uses.closings.end(), is_on_other_branch) ||
         std::any_of(uses.handovers.begin(), uses.handovers.end(), is_on_other_branch);
}

/// Is the connection of a statement closed soon after: by every caller that passes it, or here through its field?
bool is_closed_with_owner(const Leak& leak, const Facts& facts) {
  constexpr std::size_t kMostCallers = 16;
  const auto opening = leak.opening.as<ir::Call>();
  if (!opening || !opening->has(kClosedWithReceiver) || opening->is_static()) return false;
  const ir::Value owner = opening->operand(0);
  const auto is_closed = [&](ir::Value value) { return !ResourceUses(value, facts).closings.empty(); };
  if (owner.field() != nullptr) {
    return owner.graph().nodes<ir::GetField>().any(
        [&](ir::GetField read) { return is_same_place(read.value(), owner) && is_closed(read.value()); });
  }
  const auto callers = facts.callers(owner.method());
  return owner.is<ir::Parameter>() && !callers.empty() && callers.size() <= kMostCallers &&
         std::all_of(callers.begin(), callers.end(), [&](ir::Node site) {
           return site.is<ir::Call>() && owner.id() < site.operand_count() && is_closed(site.operand(owner.id()));
         });
}

/// Is it only lost when the process ends: by an exception in `main`, or in a method that goes on for ever?
bool ends_with_process(const Leak& leak) {
  if (leak.opening.block().loop()) return false;
  if (is_main(leak.opening.method()) && leak.path != Leak::Path::kNormal) return true;
  const std::vector<bool> is_later = ir::reachable_from(leak.opening.block());
  const ir::Graph& graph = leak.opening.graph();
  return graph.blocks().any([&](ir::Block block) { return block.is_loop_head() && is_later[block.id()]; }) &&
         !graph.nodes<ir::Return>().any([&](ir::Return exit) { return is_later[exit.block().id()]; });
}

bool is_doubtful(const Leak& leak, const Context& context) {
  const Facts& facts = context.facts();
  if (leak.path == Leak::Path::kUnlikelyException || ends_with_process(leak) || is_closed_with_owner(leak, facts))
    return true;
  const auto opening = leak.opening.as<ir::Call>();
  if (opening && facts.get<Openers>().is_guess(*opening)) return true;
  const ResourceUses uses(leak.resource, facts);
  const bool has_rule_of_its_own =
      leak.resource.is_result_of(kHoldsFile) && context.is_selected(kFilesStream) && uses.closings.empty();
  if (has_rule_of_its_own || is_opened_for_effect(leak, uses)) return true;
  return leak.path == Leak::Path::kNormal ? is_left_to_condition(leak, uses) : fails_in_set_up(leak, uses);
}

// A statement that outlives the method keeps its result set open until its next query.
bool is_query_of_given_statement(const Leak& leak) {
  if (leak.kind != ResourceKind::kCursor || !leak.resource.is_result_of(kClosedWithReceiver)) return false;
  const ir::Value statement = leak.opening.operand(0);
  return statement.is<ir::Parameter>() || statement.field() != nullptr;
}

void check_method(const ir::Graph& graph, Context& context) {
  for (const Leak& leak : find_leaks(graph, context.facts())) {
    const Confidence confidence = is_doubtful(leak, context) ? Confidence::kLow : Confidence::kMedium;
    const auto report = [&](const RuleId& always, const RuleId& on_exception) {
      const RuleId& rule = leak.path == Leak::Path::kNormal ? always : on_exception;
      (leak.opening.is<ir::Call>() ? context.report(rule, leak.opening) : context.report(rule, context.method()))
          .with("type", leak.resource.type())
          .note(leak.exit, explain_exit(leak))
          .confidence(confidence);
    };
    if (leak.kind == ResourceKind::kStream) report(kStream, kStreamOnException);
    if (leak.kind == ResourceKind::kDatabase || is_query_of_given_statement(leak))
      report(kDatabase, kDatabaseOnException);
    report(kObligation, kObligationOnException);
  }
}

}  // namespace

void register_unclosed_resource(Registry& registry) {
  registry.detector({kStream, kStreamOnException, kDatabase, kDatabaseOnException, kObligation, kObligationOnException})
      .needs<Openers>()
      .on(check_method);
}

}  // namespace jscan::detectors
