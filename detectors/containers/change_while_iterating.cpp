#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/field_values.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kChangedInLoop{"FOREACH_MODIFIES_COLLECTION"};
constexpr RuleId kChangedInCompute{"MAP_COMPUTE_REENTERED"};
constexpr RuleId kSkipsElement{"FORWARD_LOOP_SKIPS_AFTER_REMOVE"};

constexpr Trait kResizes{"resizes"};
constexpr Trait kFailsFast{"fails-fast"};
constexpr Trait kToleratesChanges{"tolerates-changes"};
constexpr Trait kComputesInPlace{"computes-in-place"};
constexpr MethodPattern kView{"java.util.Map+#keySet|values|entrySet()"};
constexpr MethodPattern kForEach{"*#forEach(*)"};
constexpr MethodPattern kCompute{"java.util.Map+#compute|computeIfAbsent|computeIfPresent|merge"};
constexpr MethodPattern kRemoveAt{"java.util.List+#remove(int)"};
constexpr int kDeepestLoop = 8;

ir::Value behind_view(ir::Value collection) { return receiver_behind(collection, kView).value_or(collection); }

// None for a class that is made for it. Where only an interface is known, such a class may be behind it.
std::optional<Confidence> harm_for(const Type& type) {
  if (type.has(kFailsFast)) return Confidence::kHigh;
  const Class* known = type.resolved();
  if (known == nullptr || !known->is_interface() || type.has(kToleratesChanges)) return std::nullopt;
  return Confidence::kLow;
}

// A method that takes a plain `List` has to work with the ordinary ones, unless its callers show that it gets others.
std::optional<Confidence> harm_for_parameter(ir::Value parameter, const Facts& facts) {
  constexpr std::size_t kMostCallers = 64;
  const auto declared = harm_for(parameter.type());
  const auto callers = facts.callers(parameter.method());
  if (declared != Confidence::kLow || callers.size() > kMostCallers) return declared;
  const Class* type = parameter.type().resolved();
  if (type->origin() != Class::Origin::kJdk) return declared;
  const auto passes_ordinary = [&](ir::Node site) {
    if (!site.is<ir::Call>() || parameter.id() >= site.operand_count()) return false;
    return harm_for(initial_value(site.operand(parameter.id()), facts).type()) == Confidence::kHigh;
  };
  return callers.empty() || std::any_of(callers.begin(), callers.end(), passes_ordinary) ? Confidence::kMedium
                                                                                         : declared;
}

// A field holds what the inputs store in it.
std::optional<Confidence> harm_of_change(ir::Value collection, const Facts& facts) {
  if (collection.is<ir::Parameter>() && !collection.is_this()) return harm_for_parameter(collection, facts);
  const Field* field = field_behind(collection);
  if (field == nullptr) return harm_for(collection.type());
  std::optional<Confidence> least;
  for (const ir::Value stored : stored_values(*field, facts)) {
    const auto harm = harm_for(stored.type());
    if (!harm) return std::nullopt;
    least = std::max(*harm, least.value_or(Confidence::kHigh));
  }
  return least ? least : harm_for(collection.type());
}

// In a `try`, code that ends with `break` belongs to the loop for its exceptions alone.
bool is_followed_by_exit(ir::Call change, ir::Block head) {
  return change.block().out().all([&](ir::Edge edge) { return edge.is_exception() || !edge.to().is_in_loop(head); });
}

// `found = true` after `change`, in a loop that tests `found` before it comes to `step` again.
bool sets_loop_flag(ir::Call change, ir::Block loop, ir::Node step) {
  const auto is_tested = [&](ir::Node phi) {
    return phi.is<ir::Phi>() && phi.block() == loop &&
           phi.uses().any([&](ir::Use use) { return use.is<ir::Branch>() && use.dominates(step); });
  };
  const auto feeds_test = [&](ir::Use use) {
    return is_tested(use) || (use.is<ir::Phi>() && use.uses().any(is_tested));
  };
  return change.graph().nodes<ir::Store>().any([&](ir::Store store) {
    const bool goes_with_change = change.dominates(store) || store.block() == change.block();
    return goes_with_change && store.stored().integer() && store.stored().uses().any(feeds_test) &&
           store.block().loop() == loop;
  });
}

// `hasNext` does not throw, so a flag may still end the loop before `next` does.
bool ends_loop_by_flag(ir::Call change, ir::Block head) {
  const ir::Value iterator = head.nodes<ir::Call>().front().operand(0);
  return iterator.uses().any([&](ir::Node use) {
    return use.value().is_result_of("java.util.Iterator+#next()") && sets_loop_flag(change, head, use);
  });
}

// The collection whose iterator decides whether the loop goes on.
std::optional<ir::Value> iterated_by(ir::Block head) {
  const auto calls = head.nodes<ir::Call>();
  if (calls.empty() || !calls.front().matches("java.util.Iterator+#hasNext()") || calls.front().is_static())
    return std::nullopt;
  const ir::Value iterator = calls.front().operand(0);
  // `hasNext` alone does not notice a change.
  const auto may_advance = [&](ir::Node use) { return use != calls.front() && use.block().is_in_loop(head); };
  if (iterator.block().is_in_loop(head) || !iterator.uses().any(may_advance)) return std::nullopt;
  return receiver_behind(iterator, "java.lang.Iterable+#iterator()");
}

void check_change_in_loop(ir::Call change, Context& context) {
  if (change.is_static()) return;
  auto loop = change.block().loop();
  for (int depth = 0; loop && depth < kDeepestLoop; ++depth, loop = loop->outer_loop()) {
    const auto iterated = iterated_by(*loop);
    if (!iterated || !is_same_place(behind_view(*iterated), behind_view(change.operand(0)))) continue;
    // `if (map.remove(key) != null) break;` goes on only if nothing changed.
    const auto may_end_loop = [&](ir::Node use) {
      return use.is<ir::Branch>() && use.block().out().any([&](ir::Edge edge) { return !edge.to().is_in_loop(*loop); });
    };
    if (change.uses().any(may_end_loop) || is_followed_by_exit(change, *loop) || ends_loop_by_flag(change, *loop))
      return;
    if (const auto harm = harm_of_change(behind_view(*iterated), context.facts())) {
      context.report(kChangedInLoop, change)
          .with("collection", behind_view(*iterated))
          .with("callee", change.callee())
          .confidence(*harm);
    }
    return;
  }
}

// Is `inner`, in the body of `lambda`, the object that `outer` is where the lambda is made?
bool is_captured(ir::Value outer, ir::Lambda lambda, ir::Value inner) {
  if (inner.is<ir::Parameter>())
    return inner.id() < lambda.operand_count() && lambda.operand(inner.id()).same_as(outer);
  const auto read = inner.as<ir::GetField>();
  const auto outer_read = outer.as<ir::GetField>();
  if (!read || !outer_read || &read->field() != &outer_read->field()) return false;
  return read->is_static() || (read->is_on_this() && outer_read->is_on_this());
}

// The place where the last argument of `call` changes the size of `collection`.
std::optional<ir::Call> change_in_callback(ir::Call call, ir::Value collection, bool counts_put) {
  const auto lambda = call.argument(call.argument_count() - 1).as<ir::Lambda>();
  if (!lambda || lambda->body() == nullptr || lambda->body()->body() == nullptr) return std::nullopt;
  for (const ir::Call inner : lambda->body()->body()->nodes<ir::Call>()) {
    const bool changes =
        inner.has(kResizes) || (counts_put && (inner.matches("java.util.Map+#put*") || inner.matches(kCompute)));
    if (changes && !inner.is_static() && is_captured(collection, *lambda, inner.operand(0))) return inner;
  }
  return std::nullopt;
}

void check_for_each(ir::Call call, Context& context) {
  if (call.is_static()) return;
  const ir::Value collection = behind_view(call.operand(0));
  const auto report = [&](ir::Node place, const MethodRef& callee) {
    if (const auto harm = harm_of_change(collection, context.facts()))
      context.report(kChangedInLoop, place).with("collection", collection).with("callee", callee).confidence(*harm);
  };
  if (const auto change = change_in_callback(call, collection, false)) report(*change, change->callee());
  const auto reference = call.argument(0).as<ir::Lambda>();
  if (reference && reference->operand_count() == 1 && reference->implementation().has(kResizes) &&
      is_same_place(behind_view(reference->operand(0)), collection)) {
    report(call, reference->implementation());
  }
}

void check_compute(ir::Call call, Context& context) {
  if (call.is_static() || call.argument_count() < 2) return;
  // Other maps call the function between a `get` and a `put`.
  const Class* type = initial_value(call.operand(0), context.facts()).type().resolved();
  if (type != nullptr && !type->is_abstract() && !type->has(kComputesInPlace)) return;
  if (const auto change = change_in_callback(call, call.operand(0), true)) {
    context.report(kChangedInCompute, *change)
        .with("map", call.operand(0))
        .with("outer", call.callee())
        .note(call, "the function runs inside this call");
  }
}

void check_removal_by_index(ir::Call removal, Context& context) {
  const auto counter = removal.argument(0).as<ir::Phi>();
  if (!counter || removal.is_static() || removal.block().loop() != counter->block() ||
      is_followed_by_exit(removal, counter->block()))
    return;
  const auto always_steps_on = [&](ir::Edge edge) {
    const auto step = counter->along(edge).as<ir::Add>();
    return !edge.is_back() || (step && step->left() == *counter && step->right().integer() == 1);
  };
  const auto reads_element = [&](ir::Node use) {
    const auto read = use.as<ir::Call>();
    return read && read->matches("java.util.List+#get(int)") && read->dominates(removal) &&
           is_same_place(read->operand(0), removal.operand(0));
  };
  // An insertion may move the later elements back to where they were.
  const auto inserts = [&](ir::Call call) {
    return call.matches("java.util.List+#add|addAll(int, *)") && !call.is_static() &&
           call.block().is_in_loop(counter->block()) && is_same_place(call.operand(0), removal.operand(0));
  };
  if (!counter->block().in().all(always_steps_on) || !counter->uses().any(reads_element) ||
      removal.graph().nodes<ir::Call>().any(inserts) || sets_loop_flag(removal, counter->block(), removal))
    return;
  context.report(kSkipsElement, removal).with("list", removal.operand(0)).with("index", removal.argument(0));
}

}  // namespace

void register_change_while_iterating(Registry& registry) {
  registry.detector({kChangedInLoop}).on(kResizes, check_change_in_loop).on(kForEach, check_for_each);
  registry.detector({kChangedInCompute}).on(kCompute, check_compute);
  registry.detector({kSkipsElement}).on(kRemoveAt, check_removal_by_index);
}

}  // namespace jscan::detectors
