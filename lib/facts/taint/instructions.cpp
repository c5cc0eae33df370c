// What each kind of node does to values and objects.
#include <bit>
#include <cmath>

#include <jscan/ir/arithmetic.hpp>

#include "facts/taint/confinement.hpp"
#include "facts/taint/frame.hpp"
#include "facts/taint/recent_writes.hpp"
#include "facts/taint/screening.hpp"
#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kParses{"data-parses"};
constexpr Trait kQuotesInput{"quotes-input"};
constexpr Trait kTakesCharacter{"takes-character"};
constexpr Trait kKeepsCommand{"keeps-command"};
constexpr std::int64_t kMostRows = 8;
constexpr Trait kKeepsOrder{"keeps-order"};
constexpr std::size_t kMostObjects = 400;
constexpr std::size_t kMostThrown = 8;
constexpr double kLargestReal = 2e9;  // It still fits an `int`.
constexpr std::size_t kLongestString = 512;
constexpr std::string_view kRedirectView = "redirect:";

/// An `int` literal may stand for a `char`, so only other numbers are known as text.
std::optional<std::string> text_of(ir::Value operand, const Constant& constant) {
  if (constant.is_string()) return std::string(constant.text);
  if (!constant.is_integer()) return std::nullopt;
  const std::optional<ir::Variable> variable = operand.variable();
  const char type = variable                     ? variable->type.primitive()
                    : operand.is<ir::Constant>() ? '\0'
                                                 : operand.type().primitive();
  if (type == 'I' || type == 'J') return std::to_string(constant.integer);
  if (type == 'C' && constant.integer < 128) return std::string(1, static_cast<char>(constant.integer));
  return std::nullopt;
}

Constant compute_real(ir::Node node, const Constant& left, const Constant& right) {
  if (left.form != right.form || (!left.is_integer() && left.form != Constant::Form::kReal)) return {};
  const double first = left.is_integer() ? static_cast<double>(left.integer) : std::bit_cast<double>(left.integer);
  const auto second = std::bit_cast<double>(right.integer);
  if (!node.is<ir::Binary>()) return real_constant(node.is<ir::Negate>() ? -first : first, node.kind());
  if (node.is<ir::Add>()) return real_constant(first + second, node.kind());
  if (node.is<ir::Subtract>()) return real_constant(first - second, node.kind());
  if (node.is<ir::Multiply>()) return real_constant(first * second, node.kind());
  return node.is<ir::Divide>() && second != 0 ? real_constant(first / second, node.kind()) : Constant{};
}

Constant compute(ir::Node node, const Constant& left, const Constant& right) {
  if (left.form == Constant::Form::kReal || node.kind() > ir::Kind::kLong) return compute_real(node, left, right);
  if (!left.is_integer() || !right.is_integer()) return {};
  if (const auto conversion = node.as<ir::Convert>())
    return Constant::of(ir::convert(left.integer, conversion->target()));
  const auto binary = node.as<ir::Binary>();
  const auto result = binary ? ir::compute(left.integer, binary->operation(), right.integer, node.kind())
                             : ir::compute(0, ir::Operator::kSubtract, left.integer, node.kind());
  return result ? Constant::of(*result) : Constant{};
}

bool is_character(char type) { return type == 'C' || type == 'B'; }

bool has_followed_elements(ir::Value array, ir::Kind element) {
  const char type = array.type().element().primitive();
  return element == ir::Kind::kReference || type == 'B' || type == 'C' || type == 'I';
}

}  // namespace

Constant real_constant(double number, ir::Kind kind) {
  if (!(std::abs(number) < kLargestReal)) return {};
  if (kind <= ir::Kind::kLong) return Constant::of(static_cast<std::int64_t>(number));
  return {Constant::Form::kReal,
          std::bit_cast<std::int64_t>(kind == ir::Kind::kFloat ? static_cast<float>(number) : number)};
}

Constant constant_of(ir::Value value) {
  if (const auto integer = value.integer()) return Constant::of(*integer);
  if (const auto real = value.real()) return real_constant(*real, value.kind());
  if (const auto text = value.string()) return Constant::of(*text);
  if (const auto type = value.class_literal()) return Constant::of(Constant::Form::kClass, type->resolved());
  return {.form = value.is_null() ? Constant::Form::kNull : Constant::Form::kNone};
}

Object fresh_object(const Class* type) {
  return {.type = type, .length = type != nullptr && type->has(kKeepsOrder) ? 0 : Object::kNoLength};
}

Value Frame::evaluate(ir::Node node) {
  const auto constant = [&](std::size_t position) { return values_[node.operand(position).id()].constant; };
  switch (node.op()) {
    case ir::Op::kConstant:
      return {.constant = constant_of(node.value())};
    case ir::Op::kCaught:
      return catch_thrown(*node.as<ir::Caught>());
    case ir::Op::kThrow: {
      const Value exception = read(node.operand(0));
      if (exception.objects.size() == 1) raise(class_of(exception), state_.heap.held_by({&exception, 1}));
      return {};
    }
    case ir::Op::kDynamicCall: {
      if (node.kind() != ir::Kind::kReference) return {};
      Value result{Taint::of_unknown_origin()};
      for (const ir::Value operand : node.operands()) result.taint.add(state_.heap.content(read(operand)));
      return result;
    }
    case ir::Op::kBinary:
      // A mask leaves a byte the byte that it was.
      return {node.is<ir::And>() || node.is<ir::Xor>() ? read(node.operand(0)).taint : Taint{},
              compute(node, constant(0), constant(1))};
    case ir::Op::kNegate:
      return {.constant = compute(node, constant(0), constant(0))};
    case ir::Op::kConvert:
      return {is_character(node.as<ir::Convert>()->target()) ? read(node.operand(0)).taint : Taint{},
              compute(node, constant(0), constant(0))};
    case ir::Op::kInstanceOf: {
      const Value tested = read(node.operand(0));
      if (tested.constant.is_string() && node.as<ir::InstanceOf>()->type().is("java.lang.String"))
        return {.constant = Constant::of(1)};
      const Class* type = class_of(tested);
      const bool is_other =
          type != nullptr && type->type().is_subtype_of(node.as<ir::InstanceOf>()->type()) == Answer::kNo;
      return {.constant = is_other ? Constant::of(0) : Constant{}};
    }
    case ir::Op::kConcat:
      return concatenate(node);
    case ir::Op::kNew:
      return allocate(node, fresh_object(node.as<ir::New>()->type().resolved()));
    case ir::Op::kNewArray:
      return new_array(*node.as<ir::NewArray>());
    case ir::Op::kArrayLength: {
      const std::optional<int> length = length_of(read(node.operand(0)));
      return {.constant = length ? Constant::of(*length) : Constant{}};
    }
    case ir::Op::kLambda: {
      Object function{.lambda = node.as<ir::Lambda>()};
      for (const ir::Value captured : node.operands()) {
        function.put(Constant::of(std::ssize(function.slots)), read(captured), true);
      }
      return allocate(node, std::move(function));
    }
    case ir::Op::kGetField:
      return get_field(*node.as<ir::GetField>());
    case ir::Op::kPutField:
      put_field(*node.as<ir::PutField>());
      return {};
    case ir::Op::kArrayLoad: {
      if (!has_followed_elements(node.operand(0), node.kind())) return {};
      const Value element = state_.heap.element(read(node.operand(0)), constant(1));
      const Type type = node.value().type();
      return can_pass_data(type) || type.primitive() == 'B' ? element : Value{.constant = element.constant};
    }
    case ir::Op::kArrayStore:
      if (has_followed_elements(node.operand(0), node.operand(2).kind())) {
        put(node, read(node.operand(0)), constant(1), read(node.operand(2)));
      }
      return {};
    case ir::Op::kCall:
      return evaluate_call(*node.as<ir::Call>());
    default:
      return {};
  }
}

Value Frame::evaluate_call(ir::Call call) {
  Invocation invocation{call, call.callee(), {}, !call.is_static(), call.exact_target() == nullptr, true};
  invocation.operands.reserve(call.operand_count());
  for (const ir::Value operand : call.operands()) invocation.operands.push_back(read(operand));
  const std::span<Value> arguments = std::span(invocation.operands).subspan(call.is_static() ? 0 : 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char type = call.callee().parameter(i).primitive();
    if (type != '\0' && !is_character(type) && !call.has(kTakesCharacter)) arguments[i].taint = {};
  }
  const std::vector<SinkOperand>& sinks = solver_.models.of(call.callee()).sinks;
  if (!sinks.empty() && sinks.front().sink->hazard == Hazard::kPath &&
      state_.heap.held_by(arguments).trace != nullptr && is_confined(call, solver_.facts)) {
    for (Value& argument : arguments) {
      argument = {state_.heap.content(argument)};
      argument.taint.remove(kPathHazards);
    }
  }
  Value result = invoke(invocation);
  if (result.taint.trace != nullptr) result.taint.remove(cut_off_by(call, solver_.facts));
  // What is added to the list later still becomes part of the command.
  if (!sinks.empty() && call.has(kKeepsCommand) && !call.block().loop())
    values_[call.argument(0).id()].taint.is_process = true;
  note_required(call, invocation.operands);
  if (call.has(kParses)) note(invocation.check_of(call.is_static() ? 0 : 1, kAllHazards));
  if (call.is_constructor() && call.operand(0).is<ir::New>()) {
    Value& made = values_[call.operand(0).id()];
    // A string never changes, so it needs no object.
    if (call.callee().owner().is("java.lang.String")) made = {state_.heap.content(made)};
    made.constant = result.constant;
  }
  return result;
}

Value Frame::concatenate(ir::Node node) {
  Value joined;
  std::string prefix;
  bool is_constant = true;
  for (const ir::Value operand : node.operands()) {
    const Value part = read(operand);
    Taint taint = can_pass_data(operand.type()) ? shown(node, part) : Taint{};
    place_after(std::string_view(prefix).substr(prefix.starts_with(kRedirectView) ? kRedirectView.size() : 0), taint);
    // A setting that comes first is the folder or the host that the rest belongs to.
    if (prefix.empty() && node.operand_count() > 1) taint.local &= ~kPlaceHazards;
    joined.taint.add(taint);
    const std::optional<std::string> text =
        prefix.size() < kLongestString ? text_of(operand, part.constant) : std::nullopt;
    is_constant &= text.has_value();
    prefix += text.value_or(std::string(1, kUnknownPiece));
  }
  if (is_constant) joined.constant = Constant::of(solver_.keep(prefix));
  joined.taint.trace = solver_.traces.extend(joined.taint.trace, node, FlowStep::Kind::kJoined);
  if (prefix.starts_with(kRedirectView)) reach(sink_of("SPRING_UNVALIDATED_REDIRECT"), node, joined.taint);
  return joined;
}

// Of what a caller wrote, only constants are known.
std::optional<Value> Frame::recently_stored(ir::Node reader) {
  Value value = Value::nothing();
  for (const ir::Value stored : recent_writes(reader, solver_.facts)) {
    const bool is_own = &stored.graph() == &graph_;
    if (!is_own && !stored.is_constant()) return std::nullopt;
    value.add(is_own ? read(stored) : Value{.constant = constant_of(stored)});
  }
  // An object is still shared with whoever else reads the place.
  return value.exists && value.objects.empty() ? std::optional(value) : std::nullopt;
}

Value Frame::new_array(ir::NewArray node) {
  const std::int64_t length = node.length().integer().value_or(Object::kNoLength);
  const Value array = allocate(node, {.length = length >= 0 ? static_cast<int>(length) : Object::kNoLength});
  if (node.operand_count() == 2 && length >= 0 && length <= kMostRows) {
    for (ObjectId row = 0; row < length; ++row) {
      const std::optional<ObjectId> id = object_at(node, &graph_, row);
      if (!id) break;
      place_object(*id, node, {});
      put(node, array, Constant::of(row), Value::of(*id));
    }
  } else if (node.operand_count() > 1) {
    const Value rows = allocate(node, {.is_many = true}, &graph_);
    put(node, array, {}, rows);
    if (node.operand_count() > 2) put(node, rows, {}, rows);
  }
  return array;
}

Value Frame::load(Cell& cell, ir::Node place) {
  Value value = cell.value;
  value.taint.trace = solver_.traces.extend(value.taint.trace, place, FlowStep::Kind::kLoaded);
  return value;
}

// The object also stands for its elements, so that their fields are looked up among the cell's parts.
Value Frame::object_in(Cell& cell, ir::Node place, bool is_home) {
  Object object = cell.shape;
  object.home = is_home ? &cell : nullptr;
  const std::optional<ObjectId> id = object_at(place);
  if (!id) return {};
  if (is_home && (cell.whole != nullptr ? cell.whole : &cell)->version != 0) object.rest = Value::of(*id);
  place_object(*id, place, std::move(object));
  return Value::of(*id);
}

Value Frame::get_field(ir::GetField access) {
  const Field* field = access.target();
  if (field == nullptr) return {can_hold_data(access.field().type()) ? Taint::of_unknown_origin() : Taint{}};
  if (field->is_enum_constant()) return {.constant = {Constant::Form::kEnum, 0, field->name(), field}};
  if (is_console(&access.field())) return {Taint::from_surroundings(solver_.traces.source(access))};
  const Constant key = Constant::of(Constant::Form::kField, field);
  for (const Slot& slot : outcome_.statics) {
    if (slot.key == key) return slot.value;
  }
  if (access.is_static() && !field->is_final() && field->is_input()) {
    if (const std::optional<Value> recent = recently_stored(access)) return *recent;
  }
  const Value owner = access.object() ? read(*access.object()) : Value{};
  Value value = Value::nothing();
  bool is_open = owner.objects.empty();
  bool is_shared = access.is_static();
  Cell* part = nullptr;
  for (const ObjectId id : owner.objects) {
    const Object& object = state_.heap[id];
    const Value* known = object.find(key);
    if (known != nullptr) value.add(*known);
    is_open |= object.is_open && known == nullptr;
    is_shared |= object.is_shared;
    if (object.home != nullptr && known == nullptr && can_hold_data(field->type()))
      part = &solver_.part_of(*object.home, *field);
  }
  Cell* cell = is_open ? &solver_.cell_of(*field) : nullptr;
  if (cell != nullptr && cell->value.taint.trace != nullptr && access.is_on_this() && graph_.method().is_private()) {
    if (const std::optional<Value> recent = recently_stored(access)) return *recent;
  }
  if (cell != nullptr) value.add(load(*cell, access));
  if (part != nullptr) value.taint.add(load(*part, access).taint);
  value.exists = true;
  if (!can_hold_data(field->type())) return {.constant = value.constant};
  if (cell != nullptr && value.objects.empty() && !field->type().is("java.lang.String")) {
    const bool is_known_whole = part == nullptr || cell->version != 0 || cell->shape.type != nullptr;
    value.objects =
        object_in(is_known_whole ? *cell : *part, access, field->is_input() && (is_shared || part != nullptr)).objects;
    if (owner.objects.size() == 1) state_.heap.edit(*owner.objects.begin()).slots.push_back({key, value, true});
  }
  // The fields of a library's object, such as a tokenizer, show what it was given.
  if (!field->is_input() && field->is_public() && access.object())
    value.taint.add(state_.heap.element(owner).taint.known());
  // The parts of an untrusted object, such as a bound form, are untrusted.
  value.taint.add(owner.taint.known());
  return value;
}

void Frame::put_field(ir::PutField access) {
  const Field* field = access.target();
  if (field == nullptr) return;
  const Constant key = Constant::of(Constant::Form::kField, field);
  const Value stored = read(access.stored());
  if (access.object()) return put(access, read(*access.object()), key, stored);
  if (!field->is_input()) return;
  if (graph_.method().is_static_initialiser() && &field->owner() == &graph_.method().owner()) {
    const auto known = std::ranges::find(outcome_.statics, key, &Slot::key);
    (known != outcome_.statics.end() ? *known : outcome_.statics.emplace_back(Slot{key, stored})).value.add(stored);
  }
  if (stored.taint != Taint{} || !stored.objects.empty())
    solver_.store(solver_.cell_of(*field), access, stored, state_.heap);
}

void Frame::put(ir::Node place, const Value& container, const Constant& key, const Value& value) {
  const Value stored{value.taint, value.constant, value.objects};
  if (container.taint.is_process) reach(sink_of("COMMAND_INJECTION"), place, state_.heap.content(stored).known());
  const auto* field = key.form == Constant::Form::kField ? static_cast<const Field*>(key.declaration) : nullptr;
  for (const ObjectId id : container.objects) {
    Object& object = state_.heap.edit(id);
    object.put(key, stored, container.objects.size() == 1 && !object.is_many);
    if (stored.taint.trace == nullptr && !stored.taint.is_page && stored.objects.empty()) continue;
    if (key.form == Constant::Form::kKeys) continue;
    Cell* cell = object.home;
    if (field != nullptr && cell != nullptr) cell = &solver_.part_of(*cell, *field);
    if (field != nullptr && object.is_shared && field->is_input()) cell = &solver_.cell_of(*field);
    // The maps inside a long-lived map share its cell, so only the keys of the field's own map are told apart.
    const bool is_keyed = key.is_string() && place.is<ir::Call>() && place.operand(0).is<ir::GetField>();
    if (cell != nullptr) solver_.store(*cell, place, stored, state_.heap, is_keyed ? key.text : Cell::kAnyKey);
  }
}

void Frame::raise(const Class* type, const Taint& taint) {
  if (type == nullptr || taint.untrusted == 0) return;
  for (auto& [known, carried] : outcome_.thrown) {
    if (known == type) return carried.add(taint.known());
  }
  if (outcome_.thrown.size() < kMostThrown) outcome_.thrown.emplace_back(type, taint.known());
}

Value Frame::catch_thrown(ir::Caught handler) const {
  Value exception{Taint::of_unknown_origin()};
  for (const auto& [type, taint] : outcome_.thrown) {
    for (const Type& caught : handler.types()) {
      if (type->type().is_subtype_of(caught) == Answer::kYes) exception.taint.add(taint);
    }
  }
  // The message of a failed parse quotes the text.
  if (std::ranges::none_of(handler.types(), [](const Type& caught) { return caught.has(kQuotesInput); }))
    return exception;
  for (const ir::Edge edge : handler.block().in()) {
    for (const ir::Call call : edge.from().nodes<ir::Call>()) {
      if (call.has(kQuotesInput)) exception.taint.add(values_[call.argument(0).id()].taint.known());
    }
  }
  return exception;
}

std::optional<ObjectId> Frame::object_at(ir::Node place, const void* maker, ObjectId serial) {
  if (last_sites_.empty()) last_sites_.resize(graph_.node_count());
  ObjectId& last = last_sites_[place.id()];
  for (ObjectId at = last; at != 0; at = sites_[at - 1].earlier) {
    if (sites_[at - 1].maker == maker && sites_[at - 1].serial == serial) return sites_[at - 1].id;
  }
  if (object_count_ >= kMostObjects) return std::nullopt;
  sites_.push_back({maker, serial, static_cast<ObjectId>(object_count_++), last});
  last = static_cast<ObjectId>(sites_.size());
  return sites_.back().id;
}

bool Frame::survives_a_turn(ObjectId id, ir::Node place) const {
  for (std::optional<ir::Block> head = place.block().loop(); head; head = head->outer_loop()) {
    if (head->nodes<ir::Phi>().any([&](ir::Phi phi) { return values_[phi.id()].objects.has(id); })) return true;
  }
  return state_.heap.refers_to(id);
}

void Frame::place_object(ObjectId id, ir::Node place, Object object) {
  // On a later turn of a loop it also stands for the objects of the turns before.
  if (place.block().loop() && state_.heap.has(id) && survives_a_turn(id, place)) {
    object.add(state_.heap[id]);
    object.is_many = true;
  }
  state_.heap.set(id, std::move(object));
}

Value Frame::allocate(ir::Node place, Object object, const void* maker) {
  const std::optional<ObjectId> id = object_at(place, maker);
  if (!id) return {};
  place_object(*id, place, std::move(object));
  return Value::of(*id);
}

}  // namespace jscan::taint
