// The models of collections, maps, builders and streams. `rules/models/taint_flow.toml` explains each action.
#include <algorithm>

#include "facts/taint/frame.hpp"
#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr Constant kKeys{.form = Constant::Form::kKeys};
constexpr Constant kTarget{.form = Constant::Form::kTarget};
constexpr Trait kBuildsText{"builds-text"};
constexpr std::size_t kLongestText = 200;
constexpr Trait kFilters{"data-filters"};
constexpr MethodPattern kLength{"java.lang.CharSequence+#length()"};
constexpr MethodPattern kCopyRange{"java.lang.System#arraycopy"};
constexpr MethodPattern kReverse{"java.util.Collections#reverse"};
constexpr MethodPattern kSubList{"java.util.List+#subList(int, int)"};
constexpr MethodPattern kReadList{"java.util.List+#get|getFirst|getLast|size|isEmpty|contains"};
constexpr MethodPattern kCopyList{"java.util.Collection+#new|addAll(java.util.Collection)"};
constexpr MethodPattern kJoinList{"java.lang.String#join"};
constexpr MethodPattern kClearList{"java.util.List+#clear()"};
constexpr Trait kCollects{"data-collects"};
constexpr int kMostWrappers = 3;

Constant key_at(std::optional<std::int64_t> position) { return position ? Constant::of(*position) : Constant{}; }

bool only_reads(ir::Node use, ir::Value list) {
  const auto call = use.as<ir::Call>();
  if (!call) return false;
  if (call->matches(kCopyList)) return !call->operand(0).same_as(list);
  return call->matches(kJoinList) || call->matches(kReadList);
}

/// Does nothing but reading happen between `view` and its last use? Then a copy does as well as the view.
bool is_as_good_as_copy(ir::Node view) {
  std::size_t left = view.value().uses().size();
  for (const ir::Node node : view.block().nodes()) {
    if (left == 0) break;
    if (node.id() <= view.id() || !node.is<ir::Call>()) continue;
    if (!only_reads(node, view.value())) return false;
    if (node.operands().any([&](ir::Value operand) { return operand.same_as(view.value()); })) --left;
  }
  return left == 0;
}

bool is_only_cleared(ir::Node view) {
  return view.value().uses().size() == 1 && view.value().uses().all([&](ir::Node use) {
    return use.is<ir::Call>() && use.as<ir::Call>()->matches(kClearList) && use.id() == view.id() + 1;
  });
}

}  // namespace

std::optional<int> Frame::length_of(const Value& list) const {
  if (list.objects.size() != 1) return std::nullopt;
  const Object& object = state_.heap[*list.objects.begin()];
  return object.is_many || object.is_open || object.length == Object::kNoLength ? std::nullopt
                                                                                : std::optional(object.length);
}

void Frame::shuffle(const Value& container) {
  for (const ObjectId id : container.objects) {
    const Object& object = state_.heap[id];
    if (!object.lambda && (object.length != Object::kNoLength || !object.slots.empty())) state_.heap.edit(id).shuffle();
  }
}

void Frame::insert(const Invocation& call, std::optional<std::int64_t> position) {
  const Value list = call.receiver();
  if (position && *position >= 0 && *position <= length_of(list).value_or(-1)) {
    state_.heap.edit(*list.objects.begin()).shift(*position, 1);
  } else {
    shuffle(list);
    position.reset();
  }
  if (!call.arguments().empty()) put(call.place, list, key_at(position), call.operands.back());
}

void Frame::put_entry(ir::Node place, const Value& map, const Value& key, const Value& value) {
  put(place, map, key.constant, value);
  Value keys{state_.heap.content(key)};
  if (keys.taint == Taint{}) return;
  keys.taint.add(state_.heap.keys({.objects = map.objects}));
  put(place, map, kKeys, keys);
}

// What a long-lived map was given under other keys does not come out under this one.
Value Frame::look_up(const Invocation& call) {
  const Value map = call.receiver();
  const Constant key = call.operand(0).constant;
  Cell* home = map.objects.size() == 1 ? state_.heap[*map.objects.begin()].home : nullptr;
  const bool is_elsewhere = home != nullptr && key.is_string() && call.is_written &&
                            call.place.operand(0).is<ir::GetField>() && !home->keys.empty() &&
                            !home->keys.contains(key.text) && !home->keys.contains(Cell::kAnyKey);
  if (!is_elsewhere) return state_.heap.element(map, key);
  Value found = object_in(*home, call.place, true);
  found.taint = {.is_page = map.taint.is_page, .unknown = map.taint.unknown};
  if (const Value* own = state_.heap[*map.objects.begin()].find(key)) found.add(*own);
  return found;
}

Value Frame::remove(const Value& container, const Constant& key, bool is_list) {
  const Value removed = state_.heap.element(container, key);
  const bool is_one = container.objects.size() == 1 && !state_.heap[*container.objects.begin()].is_many;
  if (is_list ? key.is_integer() && length_of(container).value_or(0) > key.integer : is_one) {
    Object& object = state_.heap.edit(*container.objects.begin());
    std::erase_if(object.slots, [&](const Slot& slot) { return slot.key == key; });
    if (is_list) object.shift(key.integer, -1);
  } else if (is_list) {
    shuffle(container);
  }
  return removed;
}

void Frame::copy_elements(ir::Node place, const Value& from, const Value& to, bool is_map) {
  const std::optional<int> count = length_of(from);
  const std::optional<int> start = length_of(to);
  if (from.objects.size() != 1 || (!is_map && (!count || !start))) {
    if (!is_map) shuffle(to);
    return put_entry(place, to, {is_map ? state_.heap.keys(from) : Taint{}}, state_.heap.element(from));
  }
  const Object source = state_.heap[*from.objects.begin()];
  for (Slot slot : source.slots) {
    if (!is_map && slot.key.is_integer()) slot.key.integer += *start;
    if (Object::is_element(slot)) put(place, to, slot.key, slot.value);
  }
  if (!is_map) state_.heap.edit(*to.objects.begin()).length += *count;
  Value rest{from.taint};
  rest.add(source.rest);
  const Value keys{is_map ? state_.heap.keys(from) : Taint{}};
  if (rest != Value{} || keys != Value{} || source.is_open) put_entry(place, to, keys, rest);
}

// `System.arraycopy` with known positions.
bool Frame::copy_range(const Invocation& call) {
  if (!call.callee.matches(kCopyRange)) return false;
  const Constant from = call.operand(1).constant;
  const Constant to = call.operand(3).constant;
  const Constant count = call.operand(4).constant;
  if (!from.is_integer() || !to.is_integer() || !count.is_integer() ||
      std::cmp_greater(count.integer, Object::kMostSlots))
    return false;
  const Heap before = state_.heap;
  for (std::int64_t i = 0; i < count.integer; ++i) {
    put(call.place, call.operand(2), Constant::of(to.integer + i),
        before.element(call.operand(0), Constant::of(from.integer + i)));
  }
  return true;
}

// `subList` with known bounds, where the view is only read or only cleared.
std::optional<Value> Frame::take_range(const Invocation& call) {
  if (!call.is_written || !call.callee.matches(kSubList)) return std::nullopt;
  const Constant from = call.operand(0).constant;
  const Constant to = call.operand(1).constant;
  const Value list = call.receiver();
  if (!from.is_integer() || !to.is_integer() || from.integer < 0 || from.integer > to.integer ||
      to.integer > length_of(list).value_or(-1))
    return std::nullopt;
  Object part{.length = 0};
  if (is_only_cleared(call.place)) {
    for (std::int64_t i = from.integer; i < to.integer; ++i) remove(list, from, true);
  } else if (is_as_good_as_copy(call.place)) {
    for (std::int64_t i = from.integer; i < to.integer; ++i)
      part.put(Constant::of(part.length++), state_.heap.element(list, Constant::of(i)), true);
  } else {
    return std::nullopt;
  }
  return allocate(call.place, std::move(part), &call.callee);
}

void Frame::clear(const Invocation& call) {
  const ObjectSet cleared = call.receiver().objects;
  const bool has_start = call.callee.parameter_count() != 0 && call.callee.parameter(0).is_primitive();
  const bool has_end = has_start && call.callee.parameter_count() == 2;
  if (has_start && !call.operand(0).is_false()) return;
  if (has_end && !(call.is_written && call.place.operand(2).is_result_of(kLength))) return;
  if (cleared.size() != 1 || state_.heap[*cleared.begin()].is_many) return;
  Object& object = state_.heap.edit(*cleared.begin());
  object.slots.clear();
  object.text = {};
  object.rest = Value::nothing();
  object.length = fresh_object(object.type).length;
}

// What is written to a stream arrives in the streams that it wraps.
void Frame::absorb(ir::Node place, const Value& container, const Taint& taint, int depth) {
  shuffle(container);
  if (taint != Taint{}) put(place, container, {}, {taint});
  for (const ObjectId id : container.objects) {
    const Value* target = state_.heap[id].find(kTarget);
    if (target != nullptr && depth < kMostWrappers) absorb(place, Value(*target), taint, depth + 1);
  }
}

std::optional<std::string_view> Frame::whole_text(const Value& builder) const {
  const Class* type = class_of(builder);
  if (type == nullptr || builder.taint != Taint{} || !length_of(builder) || !type->has(kBuildsText))
    return std::nullopt;
  const Object& object = state_.heap[*builder.objects.begin()];
  return std::cmp_equal(object.length, object.text.size()) ? std::optional(object.text) : std::nullopt;
}

// Is all of the builder's text still known?
bool Frame::extend_text(const Invocation& call, Taint& appended) {
  const ObjectSet builders = call.receiver().objects;
  if (builders.size() != 1 || call.arguments().size() > 1) return false;
  const std::string_view before = state_.heap[*builders.begin()].text;
  place_after(before, appended);
  if (before.size() > kLongestText) return false;
  const Constant piece = call.operand(0).constant;
  const char type = call.arguments().empty() ? 'I' : call.callee.parameter(0).primitive();
  bool is_whole = call.callee.is_constructor() || whole_text(call.receiver());
  std::string after(before);
  if (piece.is_string()) {
    after += piece.text;
  } else if (piece.is_integer() && type == 'C' && piece.integer < 128) {
    after += static_cast<char>(piece.integer);
  } else if (type != 'I' || !call.callee.is_constructor()) {
    is_whole = false;
    if (!before.ends_with(kUnknownPiece)) after += kUnknownPiece;
  }
  Object& builder = state_.heap.edit(*builders.begin());
  builder.text = solver_.keep(std::move(after));
  builder.length = is_whole ? static_cast<int>(builder.text.size()) : Object::kNoLength;
  return is_whole;
}

Value Frame::wrap(const Invocation& call) {
  Object wrapper = fresh_object(call.has_receiver ? nullptr : call.callee.result().resolved());
  wrapper.type = nullptr;
  wrapper.rest = state_.heap.element(call.receiver());
  for (std::size_t i = 0; !call.has_receiver && i < call.callee.parameter_count(); ++i) {
    const Value argument = call.operand(static_cast<int>(i));
    const Type& type = call.callee.parameter(i);
    if (type.is_array() || type.is_a("java.lang.Iterable") || type.is_a("java.util.Enumeration") ||
        type.is("java.util.stream.Stream")) {
      wrapper.shuffle();
      wrapper.put({}, state_.heap.element(argument), false);
    } else {
      wrapper.put(wrapper.length != Object::kNoLength ? Constant::of(wrapper.length++) : Constant{}, argument, true);
    }
  }
  return allocate(call.place, std::move(wrapper), &call.callee);
}

Value Frame::apply_to_container(const Invocation& call, const Model& model) {
  const Heap& heap = state_.heap;
  const Value receiver = call.receiver();
  const Value first = call.operand(0);
  const std::optional<int> length = length_of(receiver);
  const Constant front = length ? Constant::of(0) : Constant{};
  const Constant back = length ? Constant::of(*length - 1) : Constant{};
  Value result = Value::nothing();
  switch (model.action) {
    case Action::kAppends:
      insert(call, length);
      break;
    case Action::kPrepends:
      insert(call, 0);
      break;
    case Action::kInserts:
      insert(call, call.arguments().size() > 1 && first.constant.is_integer() ? std::optional(first.constant.integer)
                                                                              : std::nullopt);
      break;
    case Action::kSets:
      result = heap.element(receiver);
      put(call.place, receiver, Constant::of(0), first);
      break;
    case Action::kPuts:
      result = heap.element(receiver, first.constant);
      put_entry(call.place, receiver, first, call.operand(1));
      break;
    case Action::kComputes:
      result = heap.element(receiver, first.constant);
      result.add(call.callee.parameter_count() > 1 && call.callee.parameter(1).is("java.lang.Object")
                     ? call.operand(1)
                     : Value::nothing());
      result.add(call_back(call));
      result.exists = true;
      put_entry(call.place, receiver, first, result);
      break;
    case Action::kGets:
      result = look_up(call);
      // The second argument is a default, which counts unless the key is certainly there.
      if (call.arguments().size() > 1 && !result.constant.is_known()) result.add(call.operand(1));
      // What is found in a map is one of its keys.
      if (first.taint.trace != nullptr && call.arguments().size() == 1 && has_trusted_keys(receiver)) {
        result.exists = true;
        result.if_true = call.check_of(1, kAllHazards);
      }
      break;
    case Action::kGetsFirst:
    case Action::kGetsLast:
      result = heap.element(receiver, model.action == Action::kGetsFirst ? front : back);
      break;
    case Action::kGetsAny:
      result = heap.element(receiver);
      result.add(call_back(call));
      if (call.callee.parameter_count() != 0 && call.callee.parameter(0).is("java.lang.Object")) result.add(first);
      result.constant = {};
      break;
    case Action::kGetsKey:
      return {heap.keys(receiver)};
    case Action::kRemoves:
      result = remove(receiver, first.constant,
                      call.callee.parameter_count() == 1 && call.callee.parameter(0).is_primitive());
      break;
    case Action::kRemovesFirst:
    case Action::kRemovesLast:
      result = remove(receiver, model.action == Action::kRemovesFirst ? front : back, true);
      break;
    case Action::kClears:
      clear(call);
      result = receiver;
      break;
    case Action::kCounts:
      // An empty one may have been filled by a library.
      if (length.value_or(0) == 0) return {};
      return {.constant = Constant::of(call.callee.result().primitive() == 'Z' ? 0 : *length)};
    case Action::kCopies:
      if (call.arguments().size() > 1) shuffle(receiver);
      if (!call.arguments().empty())
        copy_elements(call.place, call.operands.back(), receiver, call.callee.owner().is_a("java.util.Map"));
      break;
    case Action::kAbsorbs: {
      result = receiver;
      if (heap.content(receiver).is_page) break;
      Taint taint = shown(call.place, call.arguments());
      const bool stays_constant = call.callee.owner().has(kBuildsText) && extend_text(call, taint);
      if (stays_constant) break;
      taint.trace = solver_.traces.extend(taint.trace, call.place, FlowStep::Kind::kJoined);
      absorb(call.place, receiver, taint);
      if (receiver.objects.empty()) result.taint.add(taint);
      break;
    }
    case Action::kFills: {
      if (copy_range(call)) break;
      const Taint taint = shown(call.place, call.operands);
      const Value target = call.subject(model);
      if (heap.content(target).is_page) {
        reach(sink_of("XSS_SERVLET"), call.place, taint);
      } else {
        absorb(call.place, target, taint);
      }
      break;
    }
    case Action::kReorders:
      if (const std::optional<int> count = length_of(first); count && call.callee.matches(kReverse)) {
        for (Slot& slot : state_.heap.edit(*first.objects.begin()).slots) {
          if (slot.key.is_integer()) slot.key.integer = *count - 1 - slot.key.integer;
        }
        break;
      }
      if (const Value replaced = call_back(call); replaced.taint.trace != nullptr)
        put(call.place, call.subject(model), {}, replaced);
      shuffle(call.subject(model));
      // An iterator does not know its list.
      for (ObjectId id = 0; call.callee.owner().is_a("java.util.Iterator") && id < heap.size(); ++id) {
        if (heap[id].type != nullptr && heap[id].length != Object::kNoLength) shuffle(Value::of(id));
      }
      break;
    case Action::kViews: {
      const Value returned = call_back(call);
      const Check passed = returned.if_true;
      result = call.subject(model);
      if (call.callee.has(kCollects)) result.taint.add(heap.content(returned).known());
      if (call.has_receiver && model.argument == MethodTrait::kWhole) result.taint.add(first.taint.known());
      if (passed.number != Invocation::kLastOperand || !call.callee.has(kFilters)) break;
      Value kept = heap.element(result);
      kept.taint.remove(passed.hazards);
      return allocate(call.place, {.rest = kept}, &call.callee);
    }
    case Action::kShares:
      if (const auto part = take_range(call)) return *part;
      shuffle(receiver);
      return receiver;
    case Action::kClones: {
      const Value original = call.subject(model);
      if (call.has_receiver && !call.arguments().empty() && call.callee.parameter(0).is_array())
        absorb(call.place, first, heap.content(original));
      if (original.objects.size() != 1) return original;
      Object copy = heap[*original.objects.begin()];
      copy.home = nullptr;
      copy.is_shared = false;
      if (call.operands.size() > 1) copy.length = Object::kNoLength;
      result = allocate(call.place, std::move(copy), &call.callee);
      result.taint = original.taint;
      break;
    }
    case Action::kIterates: {
      if (!length) return wrap(call);
      const Object& list = heap[*receiver.objects.begin()];
      result = allocate(call.place, {.slots = list.slots, .rest = list.rest, .length = *length}, &call.callee);
      result.taint = receiver.taint;
      break;
    }
    case Action::kWraps:
      return wrap(call);
    case Action::kPairs:
      result = allocate(call.place, {}, &call.callee);
      for (std::size_t i = 1; i < call.operands.size(); i += 2)
        put_entry(call.place, result, call.operands[i - 1], call.operands[i]);
      break;
    case Action::kListsKeys:
      return allocate(call.place, {.rest = {heap.keys(receiver)}}, &call.callee);
    case Action::kListsEntries: {
      const Value entry =
          allocate(call.place, {.slots = {{kKeys, {heap.keys(receiver)}}, {kTarget, {.objects = receiver.objects}}},
                                .rest = heap.element(receiver),
                                .is_many = true});
      return allocate(call.place, {.rest = entry}, &call.callee);
    }
    case Action::kMaps: {
      Value mapped = call_back(call);
      if (!mapped.exists) return result_with(call, shown(call.place, call.operands));
      if (model.argument != MethodTrait::kWhole) mapped = heap.element(mapped);
      mapped.constant = {};
      return allocate(call.place, {.rest = mapped}, &call.callee);
    }
    case Action::kComposes: {
      const std::int64_t stage = model.argument == MethodTrait::kWhole ? 1 : 0;
      const Slot own{{Constant::Form::kStage, 1 - stage}, receiver};
      return allocate(call.place, {.slots = {own, {{Constant::Form::kStage, stage}, first}}}, &call.callee);
    }
    default:
      break;
  }
  result.exists = true;
  return result;
}

}  // namespace jscan::taint
