#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kChecksArgument{"AA_ASSERTION_OF_ARGUMENTS"};
constexpr RuleId kAssigns{"ASE_ASSERTION_WITH_SIDE_EFFECT"};
constexpr RuleId kCallsMutator{"ASE_ASSERTION_WITH_SIDE_EFFECT_METHOD"};
constexpr Trait kChangesState{"changes-state"};
constexpr Trait kFills{"only-fills"};
constexpr Trait kEmpties{"only-empties"};
constexpr int kDeepestOperand = 4;
constexpr std::size_t kMostAccesses = 64;
constexpr ir::Id kLargestHelper = 256;

/// The parameter that an expression inside an assertion is computed from.
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
std::optional<ir::Value> parameter_behind(ir::Node node, int depth) {
  constexpr std::size_t kMostOperands = 4;
  for (std::size_t i = 0; i < std::min(node.operand_count(), kMostOperands); ++i) {
    const ir::Value operand = node.operand(i);
    if (operand.is<ir::Parameter>() && !operand.is_this()) return operand;
    if (depth == kDeepestOperand || !operand.is_in_assertion()) continue;
    if (const std::optional<ir::Value> found = parameter_behind(operand, depth + 1)) return found;
  }
  return std::nullopt;
}

void check_condition(ir::Branch branch, Context& context) {
  if (!branch.is_in_assertion() || !context.method().is_public()) return;
  if (const std::optional<ir::Value> parameter = parameter_behind(branch, 0)) {
    context.report(kChecksArgument, branch).with("parameter", *parameter);
  }
}

/// Is the field there only for assertions to keep their books in?
bool serves_assertions(const Field* field, const Facts& facts) {
  if (field == nullptr) return false;
  const std::span<const ir::FieldAccess> accesses = facts.accesses(*field);
  return !accesses.empty() && accesses.size() <= kMostAccesses &&
         std::all_of(accesses.begin(), accesses.end(),
                     [](ir::FieldAccess access) { return access.is_write() || access.is_in_assertion(); });
}

/// Does more become of the object outside assertions than that it is made and filled?
bool is_used_outside(ir::Value value) {
  const auto only_fills = [&](ir::Call call) {
    const bool takes_first = call.operand(0) == value && call.is_unused();
    return value.is<ir::New>() && takes_first && (call.is_constructor() || call.has(kFills));
  };
  return are_too_many(value.uses()) || value.uses().any([&](ir::Use use) {
    return !use.is_in_assertion() && !(use.is<ir::Call>() && only_fills(*use.as<ir::Call>()));
  });
}

bool feeds_only_assertions(ir::Node reader) {
  if (!reader.is<ir::Phi>()) return reader.is_in_assertion();
  const std::vector<ir::Node> uses = ir::few_uses_behind_phis(reader).value_or(std::vector<ir::Node>());
  return std::all_of(uses.begin(), uses.end(), [](ir::Node use) { return use.is_in_assertion(); });
}

/// `assert enabled = true` is how to ask whether assertions run. The `true` may come from a helper.
bool asks_if_enabled(ir::Value stored, const Type& type) {
  if (type.is_known() && type.primitive() != 'Z') return false;
  const Method* helper = stored.is<ir::Call>() ? stored.as<ir::Call>()->exact_target() : nullptr;
  if (helper == nullptr || !helper->is_input() || helper->body() == nullptr) return stored.integer() == 1;
  return helper->body()->nodes<ir::Return>().all(
      [](ir::Return exit) { return exit.returned() && exit.returned()->integer() == 1; });
}

void check_store(ir::Store store, Context& context) {
  if (!store.is_in_assertion()) return;
  // A pattern's variable lives only in the assertion.
  const std::vector<ir::Node> readers = store.direct_users();
  if (asks_if_enabled(store.stored(), store.variable().type) ||
      std::all_of(readers.begin(), readers.end(), feeds_only_assertions))
    return;
  context.report(kAssigns, store).with("target", store.variable());
}

void check_field_write(ir::PutField write, Context& context) {
  if (!write.is_in_assertion() || serves_assertions(write.target(), context.facts())) return;
  if (asks_if_enabled(write.stored(), write.field().type())) return;
  context.report(kAssigns, write).with("target", write.field());
}

void check_array_store(ir::ArrayStore store, Context& context) {
  if (!store.is_in_assertion() || (store.array().is<ir::NewArray>() && store.array().is_in_assertion())) return;
  context.report(kAssigns, store).with("target", store.array());
}

/// Does anything but assertions see the object that `call` changes?
bool changes_program_state(ir::Call call, const Facts& facts) {
  if (!call.has(kChangesState)) return false;
  if (call.is_static() || call.callee().owner().is("java.io.File")) return true;
  const ir::Value receiver = call.operand(0);
  if (receiver.field() != nullptr) return !serves_assertions(receiver.field()->target(), facts);
  return receiver.is<ir::Parameter>() || is_used_outside(receiver);
}

/// A helper that only assertions call is part of them.
bool is_mutator(const Method& helper, const Facts& facts) {
  const ir::Graph* body = helper.is_input() && !helper.is_constructor() ? helper.body() : nullptr;
  if (body == nullptr || body->node_count() > kLargestHelper) return false;
  const bool changes_something = body->nodes<ir::Call>().any([&](ir::Call call) {
    return call.has(kChangesState) && !call.is_static() && call.operand(0).field() != nullptr &&
           ir::runs_before_every_return(call);
  }) || body->nodes<ir::PutField>().any([](ir::PutField write) {
    return (write.is_static() || write.is_on_this()) && ir::runs_before_every_return(write);
  });
  const std::span<const ir::Node> callers =
      facts.callers(helper).first(std::min(facts.callers(helper).size(), kMostAccesses));
  return changes_something &&
         (helper.is_exported() ||
          !std::all_of(callers.begin(), callers.end(), [](ir::Node caller) { return caller.is_in_assertion(); }));
}

/// If only assertions change the object in a field, they may be keeping books that a test reads. Then they take out
/// only what they have put in.
bool may_keep_books(ir::Call call, const Facts& facts) {
  const FieldRef* field = call.is_static() ? nullptr : call.operand(0).field();
  if (field == nullptr || field->target() == nullptr) return false;
  const std::span<const ir::FieldAccess> accesses = facts.accesses(*field->target());
  const auto has_call = [&](Trait trait, bool is_in_assertion) {
    return std::ranges::any_of(accesses, [&](ir::FieldAccess access) {
      return access.is_in_assertion() == is_in_assertion &&
             access.uses().any([&](ir::Use use) { return use.is<ir::Call>() && use.as<ir::Call>()->has(trait); });
    });
  };
  return accesses.size() <= kMostAccesses && !has_call(kChangesState, false) &&
         (!call.has(kEmpties) || has_call(kFills, true));
}

/// `assert !names.remove(name)` holds only if the call changes nothing.
bool denies_change(ir::Call call) {
  const auto use = call.has(kEmpties) || call.has(kFills) ? call.uses().only() : std::nullopt;
  const auto test = use ? use->as<ir::Branch>() : std::nullopt;
  const auto last = test && test->right().integer() == 0 ? test->when_different().to().last() : std::nullopt;
  return last && last->is<ir::Throw>();
}

void check_call(ir::Call call, Context& context) {
  if (!call.is_in_assertion()) return;
  if (changes_program_state(call, context.facts())) {
    const Report finding = context.report(kCallsMutator, call).with("callee", call.callee());
    // The message is built only when the assertion has failed.
    const bool is_in_message = call.block().last()->is<ir::Throw>();
    if (is_in_message || denies_change(call) || may_keep_books(call, context.facts()))
      finding.confidence(Confidence::kLow);
  } else if (!call.has(kChangesState) && call.target() != nullptr && is_mutator(*call.target(), context.facts())) {
    context.report(kCallsMutator, call).with("callee", call.callee()).confidence(Confidence::kLow);
  }
}

}  // namespace

void register_misused_assertion(Registry& registry) {
  registry.detector({kChecksArgument}).on(check_condition);
  registry.detector({kAssigns}).on(check_store).on(check_field_write).on(check_array_store);
  registry.detector({kCallsMutator}).on(check_call);
}

}  // namespace jscan::detectors
