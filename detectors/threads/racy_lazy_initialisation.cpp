#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kDoubleCheck{"DC_DOUBLECHECK"};
constexpr RuleId kPartlyConstructed{"DC_PARTIALLY_CONSTRUCTED"};
constexpr RuleId kLazyStatic{"LI_LAZY_INIT_STATIC"};
constexpr RuleId kLazyStaticUpdate{"LI_LAZY_INIT_UPDATE_STATIC"};
constexpr ClassName kObject{"java.lang.Object"};
constexpr Trait kOnUiThread{"on-ui-thread"};
constexpr Trait kSafeToRace{"safe-to-race"};
constexpr Trait kStartsBlank{"starts-blank"};
constexpr Trait kStartsThread{"starts-thread"};

/// The tests that a field is not yet set, on the way to a write of it.
struct Tests {
  std::optional<ir::Value> locked;
  std::optional<ir::Value> unlocked;
  std::optional<ir::Edge> nearest;

  Tests(ir::PutField write, const Locks& locks) {
    for (const ir::Edge guard : ir::guards(write.block(), 8)) {
      const auto tested = found_unset(guard);
      if (!tested || !is_read_of(*tested, *write.as<ir::FieldAccess>())) continue;
      (locks.is_locked(*tested) ? locked : unlocked) = tested;
      if (!nearest) nearest = guard;
    }
  }
};

// A step that goes on building the object after `write` has published it, still within the test.
std::optional<ir::Node> later_change(ir::PutField write, ir::Edge test, const Facts& facts) {
  for (const ir::Node node : ir::List<ir::Node>(write.graph(), write.id() + 1, write.graph().node_count())) {
    if (!test.dominates(node.block())) break;
    if (node.operand_count() == 0 || !write.dominates(node)) continue;
    const ir::Value object = node.operand(0);
    const bool is_published = object.same_as(write.stored()) || is_read_of(object, *write.as<ir::FieldAccess>());
    const bool is_started = node.is<ir::Call>() && node.as<ir::Call>()->has(kStartsThread);
    if (is_published && !is_started && changes(node, object, facts)) return node;
  }
  return std::nullopt;
}

/// Is `method` a constructor that making `object` does not run?
bool is_other_constructor(const Method& method, ir::Value object, const Facts& facts) {
  const Method* called = object.is<ir::New>() && object.call() ? object.call()->target() : nullptr;
  if (called == nullptr || called == &method || !method.is_constructor()) return false;
  const auto callers = facts.callers(method);
  return callers.size() <= kMostCallers &&
         std::ranges::none_of(callers, [](ir::Node site) { return site.method().is_constructor(); });
}

// Final fields are seen whole by every thread, however their object was published, and so are default values.
bool needs_setting_up(const Field& field, ir::Value object, const Facts& facts) {
  if (field.is_static() || field.is_final()) return false;
  const auto accesses = facts.accesses(field);
  return !field.is_input() || accesses.size() > kMostAccesses ||
         std::any_of(accesses.begin(), accesses.end(), [&](ir::FieldAccess access) {
           const auto write = access.as<ir::PutField>();
           if (!write || write->stored().is_null() || write->stored().integer() == 0) return false;
           return !access.is_on_this() ||
                  (is_unshared(access, facts) && !is_other_constructor(access.method(), object, facts));
         });
}

bool has_state(const Class& type) {
  return std::any_of(type.fields().begin(), type.fields().end(), [](const Field& field) { return !field.is_static(); });
}

bool is_safe_to_race(ir::PutField write, const Facts& facts) {
  constexpr int kMostSuperclasses = 16;
  const ir::Value value = write.stored();
  if (write.field().type().has(kSafeToRace) || value.is<ir::Lambda>() || value.is_result_of(kSafeToRace)) return true;
  const Class* type = value.type().resolved();
  if (type == nullptr || !type->is_complete() || !value.type().is_class()) return false;
  const auto is_set_up = [&](ir::Node use) { return use.id() < write.id() && changes(use, value, facts); };
  if (value.uses().any(is_set_up)) return false;
  if (value.is<ir::New>() && type->has(kStartsBlank)) return value.call() && value.call()->argument_count() == 0;
  if (!value.is<ir::New>() && !type->is_final() && (type->is_abstract() || !has_state(*type))) return false;
  for (int depth = 0; type != nullptr; ++depth, type = type->superclass()) {
    const auto is_open = [&](const Field& field) { return needs_setting_up(field, value, facts); };
    if (depth == kMostSuperclasses || std::any_of(type->fields().begin(), type->fields().end(), is_open)) return false;
  }
  return true;
}

// Does a thread that sees `write` count on other writes, which it may not see yet?
bool publishes_state(ir::PutField write, ir::Edge test, const Facts& facts) {
  if (write.field().type().primitive() == 'Z') {
    const ir::List<ir::PutField> earlier(write.graph(), test.to().data().first_node, write.id());
    return earlier.any([](ir::PutField other) { return !other.stored().is_constant(); });
  }
  if (write.field().type().is_primitive() || later_change(write, test, facts)) return true;
  // What the constructor of a class without fields sets up lies elsewhere.
  const Class* made = write.stored().is<ir::New>() ? write.stored().type().resolved() : nullptr;
  if (made != nullptr && !has_state(*made) && (made->superclass() == nullptr || made->superclass()->is(kObject)))
    return true;
  return !is_safe_to_race(write, facts);
}

void check_double_check(ir::PutField write, const Tests& tests, Context& context) {
  const Field& field = *write.target();
  if (field.is_volatile()) {
    if (const auto change = later_change(write, *tests.nearest, context.facts())) {
      // What the author has put after the lock is no part of the set-up.
      context.report(kPartlyConstructed, *change)
          .with("field", field)
          .note(write, "it is published here")
          .confidence(locks_of(context).is_locked(*change) ? Confidence::kMedium : Confidence::kLow);
    }
    return;
  }
  // A number that fits one word is read whole.
  const char primitive = field.type().primitive();
  if (primitive != 0 && primitive != 'J' && primitive != 'D' && primitive != 'Z') return;
  const bool is_likely = publishes_state(write, *tests.nearest, context.facts());
  context.report(kDoubleCheck, *tests.unlocked)
      .with("field", field)
      .note(write, "it is set here, under the lock")
      .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
}

/// Can any thread get here, through a public method of its class?
bool is_open_to_all(const Method& method, const Facts& facts, int depth) {
  if (method.is_public()) return true;
  const auto callers = facts.callers(method);
  return depth > 0 && callers.size() <= kMostCallers && std::any_of(callers.begin(), callers.end(), [&](ir::Node site) {
           return &site.method().owner() == &method.owner() && is_open_to_all(site.method(), facts, depth - 1);
         });
}

void check_unlocked(ir::PutField write, const Tests& tests, Context& context) {
  const Field& field = *write.target();
  if (write.stored().is_null() || !field.type().is_reference()) return;
  const auto change = later_change(write, *tests.nearest, context.facts());
  const bool is_setter = write.stored().is<ir::Parameter>();
  if (!change && (field.is_volatile() || field.type().has(kSafeToRace) || write.stored().is_constant() || is_setter))
    return;
  const Method& method = context.method();
  if (change) {
    const bool is_likely = !is_setter && is_open_to_all(method, context.facts(), 2) && !may_run_alone(method, context);
    context.report(kLazyStaticUpdate, *tests.unlocked)
        .with("field", field)
        .note(*change, "it is still being set up here")
        .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
    return;
  }
  if (method.owner().has(kOnUiThread)) return;
  const bool is_likely = write.stored().is<ir::New>() && !is_safe_to_race(write, context.facts()) &&
                         !method.is_private() && !may_run_alone(method, context);
  context.report(kLazyStatic, *tests.unlocked)
      .with("field", field)
      .note(write, "it is set here")
      .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
}

void check_write(ir::PutField write, Context& context) {
  if (write.block().id() == 0 || write.target() == nullptr || write.target()->is_final()) return;
  const Locks& locks = locks_of(context);
  const bool is_locked = locks.is_locked(write);
  if (!is_locked && !write.is_static()) return;
  const Tests tests(write, locks);
  if (!tests.unlocked || !is_shared(*write.as<ir::FieldAccess>(), context.facts())) return;
  if (!is_locked) return check_unlocked(write, tests, context);
  if (tests.locked) check_double_check(write, tests, context);
}

}  // namespace

void register_racy_lazy_initialisation(Registry& registry) {
  registry.detector({kDoubleCheck, kPartlyConstructed, kLazyStatic, kLazyStaticUpdate}).on(check_write);
}

}  // namespace jscan::detectors
