// Calls whose code is not followed: what their models say, or else a guess from their class.
#include "facts/taint/frame.hpp"
#include "facts/taint/screening.hpp"
#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kMakesAddress{"makes-address"};
constexpr Trait kFollowsHost{"follows-host"};
constexpr Trait kTakesOutput{"takes-output"};
constexpr Trait kBuildsText{"builds-text"};
constexpr MethodPattern kForEach{"*#forEach|forEachOrdered|forEachRemaining"};
constexpr Trait kFormats{"data-formats"};

std::string text_of(const Constant& constant) {
  return constant.is_integer() ? std::string(1, static_cast<char>(constant.integer)) : std::string(constant.text);
}

/// The system properties that the JVM sets itself.
bool describes_platform(std::string_view key) {
  return key.starts_with("java.") || key.starts_with("os.") || key.ends_with(".separator") || key == "user.dir";
}

/// The one method that an object of this interface is passed for, or null.
const Method* function_of(const Type& type, const Class& passed) {
  const Class* declared = type.resolved();
  if (declared != nullptr ? !declared->is_interface() : passed.enclosing_method() == nullptr) return nullptr;
  const Method* found = nullptr;
  // Where the interface is missing, an anonymous class shows its method.
  for (const Method& method : (declared != nullptr ? *declared : passed).methods()) {
    const bool is_called = declared != nullptr ? method.is_abstract() : method.is_public() && !method.is_bridge();
    if (is_called && std::exchange(found, &method) != nullptr) return nullptr;
  }
  return found;
}

}  // namespace

// An object of the inputs shows what its `toString` gives.
Taint Frame::shown(ir::Node place, const Value& value) {
  const Class* type = class_of(value);
  const Method* method =
      type != nullptr && type->is_input() ? type->find_method("toString", "()Ljava/lang/String;") : nullptr;
  if (method == nullptr || !method->is_input() || state_.heap.held_by({&value, 1}).trace == nullptr)
    return state_.heap.content(value);
  return invoke({place, method->reference(), {value}, true}).taint;
}

Taint Frame::shown(ir::Node place, std::span<const Value> values) {
  Taint all;
  for (const Value& value : values) all.add(shown(place, value));
  return all;
}

Value Frame::result_with(const Invocation& call, const Taint& taint) {
  if (call.callee.is_constructor()) {
    if (taint != Taint{}) put(call.place, call.receiver(), {}, {taint});
    return {};
  }
  const Type& type = call.callee.result();
  if (!can_hold_data(type)) return {taint};
  Value result = type.is("java.lang.String") ? Value{} : allocate(call.place, {.is_open = true}, &call.callee);
  result.taint = taint;
  return result;
}

// Runs the functions among the arguments on the receiver's elements, and gives what they return.
Value Frame::call_back(const Invocation& call) {
  Value results = Value::nothing();
  for (std::size_t i = 0; i < std::min(call.arguments().size(), call.callee.parameter_count()); ++i) {
    for (const ObjectId id : call.arguments()[i].objects) {
      const Class* type = state_.heap[id].type;
      const Method* function =
          type != nullptr && type->is_input() ? function_of(call.callee.parameter(i), *type) : nullptr;
      if (!state_.heap[id].lambda && function == nullptr) continue;
      Value element = state_.heap.element(call.receiver());
      element.exists = true;
      Value first = element;
      if (call.callee.owner().is_a("java.util.Map"))
        first = i == 0 ? Value{state_.heap.keys(call.receiver())} : call.operand(0);
      if (function == nullptr) {
        // A function that is run for its effects may run any number of times.
        const Heap before = call.callee.matches(kForEach) ? state_.heap : Heap();
        results.add(invoke_lambda(call.place, id, std::array{first, element}));
        state_.heap.add(before);
        continue;
      }
      Vector<Value> operands{Value::of(id), first, element};
      operands.resize(function->parameter_count() + 1);
      results.add(invoke({call.place, function->reference(), std::move(operands), true, true}));
    }
  }
  return results;
}

Value Frame::apply_model(const Invocation& call, const Model& model) {
  const Constant first = call.operand(0).constant;
  const std::string_view own_attributes = graph_.method().owner().name();
  switch (model.action) {
    case Action::kSource: {
      Taint taint = Taint::from_request(solver_.traces.source(call.place));
      taint.remove(model.escapes);
      return result_with(call, taint);
    }
    case Action::kNetworkSource:
      return result_with(call, {solver_.traces.source(call.place), kAllHazards});
    case Action::kLocalSource:
      if (describes_platform(first.text)) return result_with(call, {});
      return result_with(call, Taint::from_surroundings(solver_.traces.source(call.place)));
    case Action::kOpensPage:
      return result_with(call, {.is_page = !declares_no_markup(call.place)});
    case Action::kOpensProcess:
      return result_with(call, {.is_process = true});
    case Action::kCleans:
      return result_with(call, {});
    case Action::kEscapes:
    case Action::kReplaces:
    case Action::kReplacesPattern: {
      Taint taint = shown(call.place, call.operands);
      const Constant replacement = call.operand(1).constant;
      const auto disarmed = model.action == Action::kReplaces ? disarmed_by_replacing : disarmed_by_replacing_matches;
      const bool are_known = model.action != Action::kEscapes && first.is_known() && replacement.is_known();
      taint.remove(are_known ? disarmed(text_of(first), text_of(replacement)) : model.escapes | kRooted);
      return result_with(call, taint);
    }
    case Action::kDecodes: {
      Taint taint = shown(call.place, call.operands);
      if (taint.is_requested || taint.untrusted != 0) taint.untrusted = kAllHazards;
      return result_with(call, taint);
    }
    case Action::kKeeps:
      if (first.is_string()) solver_.store(solver_.attribute(first.text), call.place, call.operand(1), state_.heap);
      solver_.store(solver_.attribute(own_attributes), call.place, call.operand(1), state_.heap);
      return {};
    case Action::kRuns:
      if (const Class* type = class_of(call.receiver()); type != nullptr && type->is_input()) {
        if (const Method* run = type->find_method("run", "()V"))
          invoke({call.place, run->reference(), {call.receiver()}, true});
      }
      return {};
    case Action::kRecalls: {
      if (const std::optional<Value> recent = call.is_written ? recently_stored(call.place) : std::nullopt)
        return *recent;
      Cell& cell = solver_.attribute(first.is_string() ? first.text : own_attributes);
      Value value = load(cell, call.place);
      value.taint.unknown = kAllHazards;
      value.objects = object_in(cell, call.place, true).objects;
      return value;
    }
    default:
      return is_test(model.action) ? apply_test(call, model) : apply_to_container(call, model);
  }
}

Value Frame::apply_default(const Invocation& call) {
  const Class& owner = call.callee.owner();
  const bool is_carrier = solver_.models.carries_data(owner);
  Taint taint = state_.heap.content(call_back(call));
  const bool takes_arguments = is_carrier || !call.has_receiver || call.callee.is_constructor();
  if (takes_arguments && !solver_.models.hides_arguments(owner)) taint.add(shown(call.place, call.arguments()));
  if (call.callee.has(kFormats) && taint.trace != nullptr && call.operands[0].constant.is_string()) {
    const std::string_view format = call.operands[0].constant.text;
    place_after(format.substr(0, format.find_first_of("%{")), taint);
  }

  // Where the call puts its arguments in the result is not known.
  if (call.operands.size() > 1 && !call.callee.is_constructor()) taint.remove(kPositional);

  if (owner.origin() != Class::Origin::kJdk && !is_carrier) {
    // The code that was skipped may have changed its operands.
    const auto is_constant = [](const Slot& slot) { return slot.value.constant.is_known(); };
    for (const ObjectId id : state_.heap.reachable(call.operands)) {
      const Object& known = state_.heap[id];
      if (known.lambda ||
          (known.is_open && known.length == Object::kNoLength && std::ranges::none_of(known.slots, is_constant)))
        continue;
      Object& object = state_.heap.edit(id);
      object.is_open = true;
      if (object.length != Object::kNoLength) object.shuffle();
      for (Slot& slot : object.slots) slot.value.constant = {};
    }
  }
  // A path is reported where it is made, and not again for each path made from it.
  const std::vector<SinkOperand>& sinks = solver_.models.of(call.callee).sinks;
  if (!sinks.empty() && sinks.front().sink->hazard == Hazard::kPath) taint.remove(kPathHazards);
  if (taint.trace != nullptr && call.callee.has(kMakesAddress)) {
    taint.spliced |= bit_of(Hazard::kUrl);
    const auto names_host = [&](const Value& part) { return state_.heap.content(part).trace != nullptr; };
    if (call.callee.has(kFollowsHost) && std::none_of(call.operands.begin(), call.operands.end() - 1, names_host))
      taint.remove(bit_of(Hazard::kUrl));
  }
  if (call.callee.is_constructor()) {
    // Which of its fields got the data is not known, and to take all would spread it too far.
    if (owner.is_input() && !owner.is_a("java.lang.Throwable")) return {};
    if (owner.has(kBuildsText)) extend_text(call, taint);
    if (call.callee.parameter_count() != 0 && call.callee.parameter(0).has(kTakesOutput)) {
      put(call.place, call.receiver(), {.form = Constant::Form::kTarget}, call.operand(0));
    }
    return result_with(call, taint);
  }
  // As above, which of its fields it reads is not known.
  const bool is_opaque = owner.is_input() && !is_carrier && call.callee.name() != "toString";
  taint.add(is_opaque ? state_.heap.element(call.receiver()).taint : state_.heap.content(call.receiver()));
  taint.is_process = false;
  if (taint.trace != nullptr && call.callee.has(kMakesAddress)) taint.spliced |= bit_of(Hazard::kUrl);
  if (!is_carrier) taint.unknown = kAllHazards;
  return result_with(call, taint);
}

}  // namespace jscan::taint
