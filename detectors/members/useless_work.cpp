#include <algorithm>

#include <jscan/analysis/member_use.hpp>
#include <jscan/detector.hpp>

#include "../control/assignments.hpp"
#include "../control/compiled_out.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kUselessObject{"UC_USELESS_OBJECT"};
constexpr RuleId kUselessTemporary{"UC_USELESS_OBJECT_STACK"};
constexpr RuleId kUselessMethod{"UC_USELESS_VOID_METHOD"};

constexpr ClassName kText{"java.lang.CharSequence"};
constexpr Trait kContainer{"container"};
constexpr Trait kChanges{"changes"};
constexpr Trait kUsesArgument{"changes-through-argument"};
constexpr Trait kForcesCollection{"forces-collection"};
constexpr Trait kIterates{"iterates"};

/// A constructor or a setter that does nothing but store into fields of its own object.
bool only_sets_fields(const Method* method) {
  const ir::Graph* body = method != nullptr && method->is_input() ? method->body() : nullptr;
  return body != nullptr && body->nodes().all([](ir::Node node) {
    if (const auto write = node.as<ir::PutField>()) return write->is_on_this();
    if (const auto call = node.as<ir::Call>()) return call->matches("java.lang.Object#new");
    return node.is<ir::Parameter>() || node.is<ir::Constant>() || node.is<ir::Return>();
  });
}

bool is_container(ir::Value object) { return object.is<ir::New>() && object.as<ir::New>()->type().has(kContainer); }

/// Does the call put something into the container that it is called on, and no more?
bool fills_container(ir::Call call) { return call.has(kChanges, MethodTrait::kReceiver) && !call.has(kUsesArgument); }

/// How often the object is changed, or -1 if anything else is done with it. `view` is the object or, in a chain of
/// calls, the result of the call before.
int count_changes(ir::Value object, ir::Value view, int depth) {
  constexpr int kLongestChain = 32;
  int changes = 0;
  for (const ir::Node use : view.uses()) {
    if (use.operand_count() == 0 || use.operand(0) != view) return -1;
    if (use.is<ir::ArrayStore>() || (use.is<ir::PutField>() && use.operand_count() == 2)) {
      ++changes;
      continue;
    }
    const auto call = use.as<ir::Call>();
    if (!call || call->is_static()) return -1;
    if (call->is_constructor()) continue;
    // Inside a `try`, the point may be to see whether the call fails.
    if (call->has_handlers() || depth == kLongestChain) return -1;
    if (is_container(object) ? !fills_container(*call) : !only_sets_fields(call->exact_target())) return -1;
    const bool is_chained = call->callee().result() == object.type();
    const int further = is_chained ? count_changes(object, call->value(), depth + 1) : call->uses().empty() ? 0 : -1;
    if (further < 0) return -1;
    changes += 1 + further;
  }
  return changes;
}

/// Does the method ask for one, itself or through helpers of its class?
bool asks_for_collection(const ir::Graph& graph, int depth) {
  return graph.nodes<ir::Call>().any([&](ir::Call call) {
    const Method* helper = call.target();
    const bool is_near = depth > 0 && helper != nullptr && &helper->owner() == &graph.method().owner();
    return call.has(kForcesCollection) ||
           (is_near && helper->body() != nullptr && asks_for_collection(*helper->body(), depth - 1));
  });
}

struct GarbageCollection {
  GarbageCollection(const ir::Graph& graph, const Facts& /*facts*/) : is_forced(asks_for_collection(graph, 2)) {}
  bool is_forced;
};

/// A parser keeps what it reads, if only to say what it skips.
bool is_filled_from_input(ir::Value object) {
  const auto is_read = [](ir::Value part) {
    if (part.is<ir::Convert>()) part = part.operand(0);
    const Method* reader = part.is<ir::Call>() ? part.as<ir::Call>()->target() : nullptr;
    return reader != nullptr &&
           std::ranges::any_of(reader->exceptions(), [](const Type& type) { return type.is("java.io.IOException"); });
  };
  return object.uses().any([&](ir::Node use) { return use.operands().any(is_read); });
}

/// In a long method such an object is mostly left over from code that was switched off. It was meant to be used if it
/// is what the method is about, if the method returns something else in its place, or if it replaces another object.
bool was_meant_to_be_used(ir::Value object, ir::Store store) {
  constexpr ir::Id kLargestShortMethod = 64;
  const bool is_unfinished = !object.graph().has<ir::Return>();
  if (is_filled_from_input(object) || is_unfinished || is_named_as_unused(store.variable().name)) return false;
  const Type result = object.method().result();
  const Class* wanted = result.resolved();
  const Class* made = object.type().resolved();
  const bool fits_result = result == object.type() || (result.is("java.lang.String") && object.type().is_a(kText)) ||
                           (wanted != nullptr && made != nullptr && made->is_subtype_of(*wanted) == Answer::kYes);
  return object.graph().node_count() <= kLargestShortMethod || fits_result || !variable_before(store).name.empty();
}

void check_object(ir::Node creation, Context& context) {
  const ir::Value object = creation.value();
  if (count_changes(object, object, 0) <= 0) return;
  if (const auto made = creation.as<ir::New>(); made && !is_container(object)) {
    const auto constructor = made->constructor();
    if (!constructor || !only_sets_fields(constructor->target())) return;
  }
  // Tests of weak references hold objects only to keep them from being collected.
  if (context.analysis<GarbageCollection>().is_forced) return;
  for (const ir::Node user : creation.direct_users()) {
    if (const auto store = user.as<ir::Store>()) {
      if (is_woven(*store)) return;
      const Report report = context.report(kUselessObject, *store).with("variable", store->variable());
      if (!was_meant_to_be_used(object, *store) || context.class_analysis<CompiledOutCode>().is_likely())
        report.confidence(Confidence::kLow);
      return;
    }
  }
  // Tests pass a lambda to see whether it throws.
  if (!context.method().is_lambda_body()) context.report(kUselessTemporary, creation).with("type", object.type());
}

void check_new(ir::New creation, Context& context) { check_object(creation, context); }
void check_new_array(ir::NewArray creation, Context& context) { check_object(creation, context); }

bool has_effect(ir::Call call, const Facts& facts) {
  if (call.is_generated() && call.has(kIterates)) return false;
  if (!call.is_static() && is_container(call.operand(0)) && (call.is_constructor() || fills_container(call)))
    return false;
  // A call that has no result is made for an effect, even if it has none at present.
  if (call.callee().result().is_void() && !call.is_constructor()) return true;
  const Summary summary = facts.summary(call);
  return !summary.has(Behaviour::kPure) || summary.has(Behaviour::kMayThrow) || call.is_result_ignored();
}

bool has_effect(ir::Node node, const Facts& facts) {
  if (const auto call = node.as<ir::Call>()) return has_effect(*call, facts);
  if (node.is<ir::ArrayStore>()) return !node.operand(0).is<ir::NewArray>();
  // Reading a static field may be meant to initialise its class, and reading a volatile one to wait.
  if (const auto read = node.as<ir::GetField>()) {
    const Field* field = read->target();
    return field == nullptr || field->is_volatile() ||
           (field->is_static() && &field->owner() != &node.method().owner());
  }
  return node.is<ir::PutField>() || node.is<ir::Throw>() || node.is<ir::MonitorEnter>() || node.is<ir::DynamicCall>() ||
         node.is<ir::Caught>();
}

void check_method(const ir::Graph& graph, Context& context) {
  const Method& method = graph.method();
  if (!method.descriptor().ends_with('V') || graph.has<ir::PutField>() || graph.has<ir::Throw>()) return;
  if (method.is_initialiser() || method.is_lambda_body() || method.is_synchronized()) return;
  bool does_work = false;
  bool loops = false;
  for (const ir::Node node : graph.nodes()) {
    if (has_effect(node, context.facts())) return;
    does_work = does_work || node.is<ir::Store>() || node.is<ir::Call>() || node.is<ir::Branch>() ||
                node.is<ir::Switch>() || node.is<ir::ArrayStore>();
    loops = loops || node.block().loop();
  }
  // A framework may rewrite the method or copy its code elsewhere.
  if (!does_work || has_framework_annotation(method)) return;
  context.report(kUselessMethod, method)
      .with("method", method)
      .confidence(loops || graph.has<ir::Call>() ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_useless_work(Registry& registry) {
  registry.detector({kUselessObject, kUselessTemporary}).on(check_new).on(check_new_array);
  registry.detector({kUselessMethod}).on(check_method);
}

}  // namespace jscan::detectors
