// Calls whose code is followed. A summary is the outcome of a method for one context: all that its operands lead to,
// with objects renumbered and traces cut off, so that every caller with data of the same shape shares it.
#include "facts/taint/frame.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kReadsCharacter{"reads-character"};
constexpr std::size_t kDeepestStack = 24;
constexpr int kDeepestNesting = 6;
constexpr std::ptrdiff_t kDeepestInDependencies = 4;
constexpr std::int64_t kReserve = 2000;  // The fuel that dependencies leave to the inputs.
constexpr int kFuelPerObject = 4;
constexpr int kMostIdleCalls = 3;
constexpr std::size_t kMostTargets = 8;
constexpr std::size_t kSmallMethod = 400;  // Bytes of code.
constexpr int kMostContexts = 64;

template <class Translate>
Object translated(Object object, Translate translate) {
  object.rest = translate(object.rest);
  for (Slot& slot : object.slots) slot.value = translate(slot.value);
  return object;
}

/// A call's operands as the callee sees them.
class CallContext {
 public:
  CallContext(const Invocation& call, const Heap& caller, bool keeps_constants)
      : originals(caller.telling(call.operands)), call_(call), caller_(caller), keeps_constants_(keeps_constants) {
    for (const Value& operand : call.operands) spell(renumbered(operand));
    for (const ObjectId id : originals) {
      const Object& object = caller[id];
      key.add(object.type, object.home, object.settings, object.lambda ? &object.lambda->data() : nullptr);
      key.add(object.length, object.is_many | object.is_open << 1U | object.is_shared << 2U);
      if (object.home != nullptr) key.add((object.home->whole != nullptr ? object.home->whole : object.home)->version);
      key.add_text(object.text);
      spell(renumbered(object.rest));
      for (const Slot& slot : object.slots) {
        if (is_left_out(slot)) continue;
        spell(slot.key);
        spell(renumbered(slot.value));
      }
      key.add(-1);
    }
  }

  /// Makes `operands` and `heap`, which only a context without a summary needs.
  void fill(Traces& traces) {
    std::size_t position = 0;
    const auto translate = [&](const Value& value) {
      Value copy = renumbered(value);
      if (copy.taint.trace != nullptr) copy.taint.trace = traces.input(call_.place, position++);
      return copy;
    };
    for (const Value& operand : call_.operands) operands.push_back(translate(operand));
    for (const ObjectId id : originals) {
      Object object = caller_[id];
      std::erase_if(object.slots, [&](const Slot& slot) { return is_left_out(slot); });
      heap.set(static_cast<ObjectId>(heap.size()), translated(std::move(object), translate));
    }
  }

  Vector<ObjectId> originals;  ///< The caller's ID for each object.
  Vector<const Trace*> inputs;
  Vector<Value> operands;
  Heap heap;
  ContextKey key;

 private:
  Value renumbered(const Value& value) const {
    Value copy{value.taint, keeps_constants_ ? value.constant : Constant{}, {}, value.exists};
    for (const ObjectId id : value.objects) {
      const auto found = std::find(originals.begin(), originals.end(), id);
      if (found != originals.end()) copy.objects.add(static_cast<ObjectId>(found - originals.begin()));
    }
    if (copy.objects.size() < value.objects.size()) copy.taint = caller_.content(value);
    return copy;
  }
  bool is_left_out(const Slot& slot) const {
    const auto is_passed = [&](ObjectId id) { return std::ranges::find(originals, id) != originals.end(); };
    return slot.is_cached && std::ranges::none_of(slot.value.objects, is_passed);
  }
  void spell(const Constant& constant) {
    key.add(constant.form);
    if (!constant.is_known()) return;
    key.add(constant.integer, constant.declaration);
    key.add_text(constant.text);
  }
  void spell(const Value& value) {
    const Taint& taint = value.taint;
    const bool has_data = taint.trace != nullptr;
    key.add(value.objects.size() << 20U | taint.unknown << 4U | taint.is_page << 3U | taint.is_process << 2U |
            has_data << 1U | value.exists);
    if (has_data) {
      key.add(taint.untrusted, taint.is_requested, taint.local, taint.spliced);
      inputs.push_back(taint.trace);
    }
    spell(value.constant);
    for (const ObjectId id : value.objects) key.add(id);
  }

  const Invocation& call_;
  const Heap& caller_;
  bool keeps_constants_;
};

/// Keeps the objects that a caller can see to have changed.
Outcome trimmed(Outcome outcome, const CallContext& context) {
  Vector<Value> roots{outcome.result};
  for (ObjectId id = 0; id < context.heap.size() && outcome.heap.has(id); ++id) {
    if (&outcome.heap[id] == &context.heap[id] || outcome.heap[id] == context.heap[id]) continue;
    outcome.written.push_back(id);
    roots.emplace_back().objects.add(id);
  }
  for (const ObjectId id : outcome.heap.reachable(roots)) {
    if (id >= context.heap.size()) outcome.written.push_back(id);
  }
  outcome.statics.clear();
  Heap kept;
  for (const ObjectId id : outcome.written) kept.share(id, outcome.heap);
  outcome.heap = std::move(kept);
  return outcome;
}

/// `call` with only those receivers that may run `target`.
Invocation narrowed(Invocation call, const Method& target, const Heap& heap) {
  ObjectSet receivers;
  for (const ObjectId id : call.receiver().objects) {
    if (heap[id].type == nullptr || heap[id].type->find_method(target.name(), target.descriptor()) == &target)
      receivers.add(id);
  }
  if (call.has_receiver) call.operands[0].objects = receivers;
  return call;
}

bool is_followed(const Method& method, Models& models) {
  const Class& owner = method.owner();
  return !method.file().code.empty() && owner.origin() != Class::Origin::kJdk &&
         (owner.is_input() || !models.carries_data(owner));
}

bool wraps_source(const Method& method, Models& models) {
  const auto is_source = [&](ir::Call call) { return models.of(call.callee()).action == Action::kSource; };
  return method.is_input() && method.body() != nullptr && method.body()->nodes<ir::Call>().any(is_source);
}

}  // namespace

Value Frame::invoke(const Invocation& call) {
  if (nesting_ >= kDeepestNesting) return {};
  ++nesting_;
  const Model& model = solver_.models.of(call.callee);
  check_sinks(call, model);
  std::optional<Value> result = invoke_function(call);
  if (!result) result = compute_constant(call);
  if (!result && is_of_containers(model.action)) {
    // The inputs' own containers keep their elements where their code says.
    const Vector<const Method*> targets = exact_targets_of(call);
    if (std::ranges::all_of(targets, &Method::is_input)) result = follow(call, targets);
  }
  if (!result && model.action == Action::kSource) {
    // A wrapper of the request may clean what it hands on.
    const Vector<const Method*> targets = exact_targets_of(call);
    if (targets.size() == 1 && wraps_source(*targets[0], solver_.models)) result = follow(call, targets);
  }
  if (!result && model.action != Action::kNone) result = apply_model(call, model);
  if (!result && model.sinks.empty()) result = follow(call, targets_of(call));
  if (!result) result = apply_default(call);
  if (!can_pass_data(call.callee.result()) && !call.callee.has(kReadsCharacter)) result->taint = {};
  --nesting_;
  return *result;
}

// None unless the receiver is a lambda, or is composed of functions.
std::optional<Value> Frame::invoke_function(const Invocation& call) {
  std::optional<Value> result;
  for (const ObjectId id : call.receiver().objects) {
    const Object& function = state_.heap[id];
    const Value* first = function.find({Constant::Form::kStage, 0});
    const Value* second = function.find({Constant::Form::kStage, 1});
    Value returned;
    if (function.lambda && function.lambda->interface_method() == call.callee.name()) {
      returned = invoke_lambda(call.place, id, call.arguments());
    } else if (first != nullptr && second != nullptr && call.callee.name() == "apply") {
      Invocation earlier{call.place, call.callee, call.operands, true, true};
      Invocation later{call.place, call.callee, {*second}, true, true};
      earlier.operands[0] = *first;
      later.operands.push_back(invoke(earlier));
      later.operands.resize(call.operands.size());
      returned = invoke(later);
    } else {
      continue;
    }
    if (!result) result = Value::nothing();
    result->add(returned);
    result->exists = true;
  }
  return result;
}

Value Frame::invoke_lambda(ir::Node place, ObjectId function, std::span<const Value> arguments) {
  const MethodRef& implementation = state_.heap[function].lambda->implementation();
  Vector<Value> operands;
  for (const Slot& captured : state_.heap[function].slots) operands.push_back(captured.value);
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  if (implementation.is_constructor()) return construct(place, implementation, operands);
  const Method* target = implementation.target();
  const bool has_receiver =
      target != nullptr ? !target->is_static() : operands.size() > implementation.parameter_count();
  operands.resize(implementation.parameter_count() + (has_receiver ? 1 : 0));
  return invoke(
      {place, implementation, std::move(operands), has_receiver, target == nullptr || target->is_overridable()});
}

Value Frame::construct(ir::Node place, const MethodRef& constructor, std::span<const Value> arguments) {
  const Value made = allocate(place, fresh_object(&constructor.owner()), &constructor);
  Invocation call{place, constructor, {made}, true};
  call.operands.insert(call.operands.end(), arguments.begin(), arguments.end());
  call.operands.resize(constructor.parameter_count() + 1);
  invoke(call);
  return made;
}

// None unless the class of each receiver is known.
Vector<const Method*> Frame::exact_targets_of(const Invocation& call) const {
  if (call.is_written && !call.is_virtual) return {call.place.as<ir::Call>()->exact_target()};
  Vector<const Method*> targets;
  if (const Constant receiver = call.receiver().constant; receiver.form == Constant::Form::kEnum && call.is_virtual) {
    const Class* type = solver_.cell_of(*static_cast<const Field*>(receiver.declaration)).shape.type;
    const Method* target = type != nullptr ? type->find_method(call.callee.name(), call.callee.descriptor()) : nullptr;
    if (target != nullptr) return {target};
  }
  for (const ObjectId id : call.is_virtual ? call.receiver().objects : ObjectSet{}) {
    const Class* type = state_.heap[id].type;
    const Method* target = type != nullptr ? type->find_method(call.callee.name(), call.callee.descriptor()) : nullptr;
    if (target == nullptr) return {};
    if (std::find(targets.begin(), targets.end(), target) == targets.end()) targets.push_back(target);
  }
  return targets;
}

Vector<const Method*> Frame::targets_of(const Invocation& call) const {
  const Method* declared = call.callee.target();
  const bool is_of_jdk = declared != nullptr && declared->owner().origin() == Class::Origin::kJdk;
  Vector<const Method*> targets = exact_targets_of(call);
  // The inputs' few implementations of an interface of the JDK say little about what runs.
  if (targets.empty() && declared != nullptr && !is_of_jdk) {
    if (call.is_written) {
      std::ranges::copy(solver_.facts.targets(*call.place.as<ir::Call>()), std::back_inserter(targets));
    } else {
      targets.push_back(declared);
      if (call.is_virtual) std::ranges::copy(solver_.facts.overriders(*declared), std::back_inserter(targets));
    }
    std::erase_if(targets, [](const Method* target) { return target->is_abstract(); });
  }
  const bool are_followed =
      std::all_of(targets.begin(), targets.end(), [&](auto* one) { return is_followed(*one, solver_.models); });
  return are_followed && targets.size() <= kMostTargets ? targets : Vector<const Method*>{};
}

std::optional<Value> Frame::follow(const Invocation& call, std::span<const Method* const> targets) {
  if (targets.empty() || solver_.fuel <= 0 || solver_.stack.size() >= kDeepestStack) return std::nullopt;
  const Taint held = state_.heap.held_by(call.operands);
  if (!std::ranges::all_of(targets, &Method::is_input)) {
    const auto depth =
        std::ranges::count_if(solver_.stack, [](const Activation& active) { return !active.method->is_input(); });
    if (!held.is_requested || depth >= kDeepestInDependencies || solver_.fuel < kReserve) return std::nullopt;
  }
  const bool matters =
      held.is_requested || held.is_page || std::ranges::any_of(targets, [&](const Method* target) {
        return solver_.is_wanted(*target, held.sought()) || (solver_.watched && target == &solver_.watched->method());
      });
  const auto is_new = [&](const Value& operand) {
    return std::ranges::any_of(operand.objects, [&](ObjectId id) { return !state_.heap[id].is_open; });
  };
  const bool may_tell =
      held.trace != nullptr || std::ranges::any_of(call.operands, is_new) ||
      (!call.callee.result().is_void() && (targets.size() == 1 || call.callee.result().is("java.lang.String")));
  // Without untrusted data, small methods are still followed a little way, for the constants and objects they give.
  for (const Method* target : targets) {
    const bool is_cheap =
        idleness_ < kMostIdleCalls && may_tell && target->is_input() && target->file().code.size() <= kSmallMethod;
    if ((!matters && !is_cheap) || target->body() == nullptr) return std::nullopt;
  }
  const int idleness = matters ? 0 : idleness_ + 1;
  if (targets.size() == 1) return apply_summary(call, *targets[0], idleness);

  const State before = state_;
  Heap after;
  Value result = Value::nothing();
  for (const Method* target : targets) {
    result.add(apply_summary(narrowed(call, *target, state_.heap), *target, idleness));
    after.add(state_.heap);
    state_ = before;
  }
  state_.heap = std::move(after);
  result.exists = true;
  return result;
}

Value Frame::apply_summary(const Invocation& call, const Method& target, int idleness) {
  const bool is_recursive = std::any_of(solver_.stack.begin(), solver_.stack.end(),
                                        [&](const Activation& active) { return active.method == &target; });
  int& context_count = solver_.context_counts[&target];
  const bool is_specialised =
      !is_recursive && (context_count < kMostContexts || target.file().code.size() <= kSmallMethod);
  CallContext context(call, state_.heap, is_specialised);
  context.key.add(&target, idleness, solver_.revision(target));
  solver_.fuel -= kFuelPerObject * (1 + std::ssize(context.originals));

  // A recursive call in the same context finds this stand-in, which adds nothing to what the other paths give.
  const auto [entry, is_new] = solver_.summaries.try_emplace(context.key);
  Outcome& outcome = entry->second;
  if (is_new) {
    outcome.result = {};
    context.fill(solver_.traces);
    ++context_count;
    solver_.stack.push_back({&target, call.place, context.inputs});
    outcome = trimmed(Frame(solver_, *target.body(), idleness).run(context.operands, context.heap), context);
    solver_.stack.pop_back();
  }

  const auto in_caller = [&](ObjectId id) -> std::optional<ObjectId> {
    if (id < context.originals.size()) return context.originals[id];
    return outcome.heap.has(id) ? object_at(call.place, &target, id) : std::nullopt;
  };
  const auto translate = [&](const Value& value) {
    Value copy{value.taint, value.constant, {}, value.exists};
    const Trace* trace = value.taint.trace;
    const bool is_untouched = trace != nullptr && trace->input != Trace::kNoInput;
    copy.taint.trace =
        is_untouched ? context.inputs[trace->input] : solver_.traces.rebase(trace, call.place, context.inputs);
    for (const ObjectId id : value.objects) {
      if (const auto mine = in_caller(id)) copy.objects.add(*mine);
    }
    return copy;
  };
  for (const ObjectId id : outcome.written) {
    if (id < context.originals.size()) {
      Object changed = translated(outcome.heap[id], translate);
      for (const Slot& slot : state_.heap[context.originals[id]].slots) {
        if (slot.is_cached && changed.find(slot.key) == nullptr) changed.slots.push_back(slot);
      }
      state_.heap.set(context.originals[id], std::move(changed));
    } else if (const auto mine = in_caller(id)) {
      place_object(*mine, call.place, translated(outcome.heap[id], translate));
    }
  }
  has_written_ |= !outcome.written.empty() && !context.inputs.empty();
  for (const auto& [sink, taint] : outcome.sinks) reach(*sink, call.place, translate({taint}).taint);
  for (const auto& [type, taint] : outcome.thrown) raise(type, translate({taint}).taint);
  for (const Check& check : outcome.checked) note(call.check_of(check.number, check.hazards));
  Value result = translate(outcome.result);
  result.if_true = call.check_of(outcome.result.if_true.number, outcome.result.if_true.hazards);
  result.if_false = call.check_of(outcome.result.if_false.number, outcome.result.if_false.hazards);
  result.taint.trace = solver_.traces.extend(result.taint.trace, call.place, FlowStep::Kind::kReturned);
  // A method that only throws may be a stand-in for an override that is not among the inputs.
  result.exists |= call.is_virtual;
  return result;
}

}  // namespace jscan::taint
