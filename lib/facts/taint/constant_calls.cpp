// Calls that are carried out on constants: operations on strings, reflection, and reading `.properties` resources.
#include <bit>
#include <charconv>
#include <cmath>

#include <jscan/error.hpp>

#include "facts/taint/frame.hpp"
#include "filter/name_pattern.hpp"

namespace jscan::taint {
namespace {

using Form = Constant::Form;

constexpr MethodPattern kForName{"java.lang.Class#forName"};
constexpr MethodPattern kLoadClass{"java.lang.ClassLoader+#loadClass(*)"};
constexpr MethodPattern kFindMethod{"java.lang.Class#getMethod|getDeclaredMethod"};
constexpr MethodPattern kFindConstructor{"java.lang.Class#getConstructor|getDeclaredConstructor"};
constexpr MethodPattern kInstantiate{"java.lang.Class#newInstance"};
constexpr MethodPattern kConstruct{"java.lang.reflect.Constructor#newInstance"};
constexpr MethodPattern kInvoke{"java.lang.reflect.Method#invoke"};
constexpr MethodPattern kGetClass{"java.lang.Object+#getClass()"};
constexpr MethodPattern kGetName{"java.lang.Class#getName"};
constexpr MethodPattern kSameClass{"java.lang.Class#asSubclass"};
constexpr MethodPattern kFindField{"java.lang.Class#getField|getDeclaredField"};
constexpr MethodPattern kGetField{"java.lang.reflect.Field#get"};
constexpr MethodPattern kSetField{"java.lang.reflect.Field#set"};
constexpr MethodPattern kReadBundle{"java.util.ResourceBundle#getString"};
constexpr MethodPattern kLoad{"java.util.Properties#load"};
constexpr MethodPattern kReadProperty{"java.util.Properties#getProperty|get|getOrDefault"};
constexpr MethodPattern kParse{"java.lang.Number+#parseInt|parseLong|valueOf(java.lang.String)"};
constexpr MethodPattern kArithmetic{"java.lang.Math#abs|min|max"};
constexpr MethodPattern kRealArithmetic{"java.lang.Math#pow|sqrt|floor|ceil|round"};
constexpr MethodPattern kAskCharacter{"java.lang.Character#*(char)"};
constexpr MethodPattern kCompare{"java.lang.Integer#compare"};
constexpr MethodPattern kAreEqual{"java.util.Objects#equals"};
constexpr MethodPattern kSpell{"*#valueOf|toString(int)"};
constexpr MethodPattern kAppend{"*#append(*)"};
constexpr MethodPattern kReadText{"*#toString|length|isEmpty|charAt|substring|indexOf|lastIndexOf"};
constexpr MethodPattern kCharacters{"java.lang.String#toCharArray"};
constexpr MethodPattern kSplit{"java.lang.String#split(*)"};
constexpr MethodPattern kFormat{"java.lang.String#format|formatted"};
constexpr MethodPattern kJoin{"java.lang.String#join"};
constexpr MethodPattern kParseTruth{"java.lang.Boolean#parseBoolean|valueOf(java.lang.String)"};
constexpr MethodPattern kParseEnum{"java.lang.Enum+#valueOf(java.lang.String)"};
constexpr MethodPattern kNameEnum{"java.lang.Enum+#name()"};
constexpr MethodPattern kPlaceEnum{"java.lang.Enum+#ordinal()"};
constexpr MethodPattern kEquals{"java.lang.Object+#equals(java.lang.Object)"};
constexpr MethodPattern kMatchText{"java.lang.String#matches"};
constexpr MethodPattern kMatchPattern{"java.util.regex.Pattern#matches"};
constexpr Trait kKeepsConstant{"keeps-constant"};
constexpr std::string_view kRegexSyntax = "\\.[]{}()*+?^$|";
constexpr std::size_t kLongestString = 512;
constexpr std::size_t kLongestMatch = 64;
constexpr std::size_t kMostCandidates = 4;

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
}

std::string in_case(std::string_view text, char from, char to) {
  std::string changed(text);
  for (char& letter : changed)
    letter = letter >= from && letter < from + 26 ? static_cast<char>(letter - from + to) : letter;
  return changed;
}

std::int32_t hash_code(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char letter : text) hash = 31 * hash + static_cast<std::uint32_t>(letter);
  return static_cast<std::int32_t>(hash);
}

std::int64_t compared(std::string_view one, std::string_view other) {
  const auto [mine, theirs] = std::ranges::mismatch(one, other);
  return mine != one.end() && theirs != other.end() ? *mine - *theirs : std::ssize(one) - std::ssize(other);
}

Constant replaced(std::string_view text, std::string_view part, const Constant& replacement, Solver& solver) {
  if (part.empty() || !replacement.is_known() || replacement.integer >= 128) return {};
  std::string result;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    result.append(text.substr(0, at)).append(replacement.text);
    if (replacement.is_integer()) result += static_cast<char>(replacement.integer);
    text.remove_prefix(at + part.size());
  }
  return Constant::of(solver.keep(result.append(text)));
}

// Dialects differ over line ends and letters beyond ASCII, so those stay unknown, as does a pattern that is refused.
Constant matched(const Invocation& call) {
  const bool is_on_text = call.callee.matches(kMatchText);
  if (!is_on_text && !call.callee.matches(kMatchPattern)) return {};
  const Constant text = call.operands[is_on_text ? 0 : 1].constant;
  const Constant regex = call.operands[is_on_text ? 1 : 0].constant;
  const auto is_plain = [](const Constant& one) {
    return one.is_string() && one.text.size() <= kLongestMatch &&
           std::ranges::all_of(one.text, [](char letter) { return letter >= ' ' && letter <= '~'; });
  };
  if (!is_plain(text) || !is_plain(regex)) return {};
  try {
    return Constant::of(NamePattern::regex(regex.text).matches(text.text));
  } catch (const InputError&) {
    return {};
  }
}

Constant string_operation(const Invocation& call, std::string_view text, Solver& solver) {
  const std::string_view name = call.callee.name();
  const Constant first = call.operand(0).constant;
  const std::size_t count = call.arguments().size();
  if (!is_ascii(text) || text.size() > kLongestString) return {};
  if (name == "length") return Constant::of(std::ssize(text));
  if (name == "isEmpty") return Constant::of(text.empty());
  if (name == "isBlank") return Constant::of(text.find_first_not_of(" \t\n\r\f") == std::string_view::npos);
  if (name == "hashCode") return Constant::of(hash_code(text));
  if (name == "toString" || name == "intern") return Constant::of(text);
  if (name == "toLowerCase") return Constant::of(solver.keep(in_case(text, 'A', 'a')));
  if (name == "toUpperCase") return Constant::of(solver.keep(in_case(text, 'a', 'A')));
  if (name == "trim" || name == "strip") {
    std::string_view rest = text;
    while (!rest.empty() && rest.front() <= ' ') rest.remove_prefix(1);
    while (!rest.empty() && rest.back() <= ' ') rest.remove_suffix(1);
    return Constant::of(rest);
  }
  const std::string part =
      first.is_integer() ? std::string(1, static_cast<char>(first.integer)) : std::string(first.text);
  const bool has_part = (first.is_string() && is_ascii(part)) || (first.is_integer() && first.integer < 128);
  if (has_part && count == 1 && name == "indexOf") return Constant::of(static_cast<std::int64_t>(text.find(part)));
  if (has_part && count == 1 && name == "lastIndexOf") return Constant::of(static_cast<std::int64_t>(text.rfind(part)));
  if (has_part && count == 2 && name == "replace") return replaced(text, part, call.operand(1).constant, solver);
  const bool is_literal = has_part && part.find_first_of(kRegexSyntax) == std::string::npos;
  if (is_literal && name == "replaceAll" &&
      call.operand(1).constant.text.find_first_of("$\\") == std::string_view::npos)
    return replaced(text, part, call.operand(1).constant, solver);
  if (first.is_string() && count == 1 && is_ascii(first.text)) {
    const std::size_t at = text.find(first.text);
    if (name == "equals") return Constant::of(text == first.text);
    if (name == "equalsIgnoreCase") return Constant::of(in_case(text, 'A', 'a') == in_case(first.text, 'A', 'a'));
    if (name == "compareTo") return Constant::of(compared(text, first.text));
    if (name == "startsWith") return Constant::of(at == 0);
    if (name == "endsWith") return Constant::of(text.ends_with(first.text));
    if (name == "contains") return Constant::of(at != std::string_view::npos);
    if (name == "concat") return Constant::of(solver.keep(std::string(text) + part));
  }
  if (!first.is_integer() || first.integer < 0 || first.integer >= std::ssize(text)) return {};
  if (name == "charAt") return Constant::of(text[first.integer]);
  const Constant end = count == 1 ? Constant::of(std::ssize(text)) : call.operand(1).constant;
  if (name != "substring" || !end.is_integer() || end.integer < first.integer) return {};
  return Constant::of(text.substr(first.integer, end.integer - first.integer));
}

Constant character_operation(std::string_view name, std::int64_t code) {
  const bool is_digit = code >= '0' && code <= '9';
  const bool is_upper = code >= 'A' && code <= 'Z';
  const bool is_lower = code >= 'a' && code <= 'z';
  if (code >= 128) return {};
  if (name == "isDigit") return Constant::of(is_digit);
  if (name == "isUpperCase") return Constant::of(is_upper);
  if (name == "isLowerCase") return Constant::of(is_lower);
  if (name == "isLetter") return Constant::of(is_upper || is_lower);
  if (name == "isLetterOrDigit") return Constant::of(is_upper || is_lower || is_digit);
  if (name == "toUpperCase") return Constant::of(is_lower ? code - 'a' + 'A' : code);
  return name == "toLowerCase" ? Constant::of(is_upper ? code - 'A' + 'a' : code) : Constant{};
}

Constant real_operation(std::string_view name, double first, double last) {
  if (name == "round") return real_constant(std::floor(first + 0.5), ir::Kind::kLong);
  if (name == "pow") return real_constant(std::pow(first, last), ir::Kind::kDouble);
  if (name == "sqrt") return real_constant(std::sqrt(first), ir::Kind::kDouble);
  return real_constant(name == "floor" ? std::floor(first) : std::ceil(first), ir::Kind::kDouble);
}

Constant number_operation(const Invocation& call, Solver& solver) {
  const Constant first = call.operands.front().constant;
  const Constant last = call.operands.back().constant;
  if (first.is_integer() && last.is_integer() && call.callee.matches(kArithmetic)) {
    const std::string_view name = call.callee.name();
    if (name == "abs") return first.integer > INT32_MIN ? Constant::of(std::abs(first.integer)) : Constant{};
    return Constant::of(name == "min" ? std::min(first.integer, last.integer) : std::max(first.integer, last.integer));
  }
  if (first.form == Form::kReal && last.form == Form::kReal && call.callee.matches(kRealArithmetic))
    return real_operation(call.callee.name(), std::bit_cast<double>(first.integer),
                          std::bit_cast<double>(last.integer));
  if (first.is_integer() && call.callee.matches(kAskCharacter))
    return character_operation(call.callee.name(), first.integer);
  if (first.is_integer() && call.callee.matches(kSpell) && call.callee.owner().origin() == Class::Origin::kJdk &&
      call.callee.result().is("java.lang.String") && !call.has_receiver) {
    return Constant::of(solver.keep(std::to_string(first.integer)));
  }
  if (first.is_integer() && last.is_integer() && call.callee.matches(kEquals) &&
      call.callee.owner().is("java.lang.Integer"))
    return Constant::of(first == last);
  if (first.is_integer() && last.is_integer() && call.callee.matches(kCompare))
    return Constant::of(first.integer < last.integer ? -1 : first.integer > last.integer ? 1 : 0);
  if (first.is_string() && last.is_string() && call.callee.matches(kAreEqual)) return Constant::of(first == last);
  if (first.is_string() && call.callee.matches(kParseTruth))
    return Constant::of(in_case(first.text, 'A', 'a') == "true");
  if (!call.callee.matches(kParse) || !first.is_string()) return {};
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(first.text.begin(), first.text.end(), number);
  return error == std::errc() && end == first.text.end() ? Constant::of(number) : Constant{};
}

Constant enum_operation(const Invocation& call) {
  const Constant first = call.operands.front().constant;
  if (first.is_string() && call.callee.matches(kParseEnum)) {
    const Field* field = call.callee.owner().find_field(first.text);
    return field != nullptr && field->is_enum_constant() ? Constant{Form::kEnum, 0, field->name(), field} : Constant{};
  }
  if (first.form != Form::kEnum) return {};
  if (call.callee.matches(kNameEnum)) return Constant::of(first.text);
  if (call.callee.matches(kEquals) && call.operand(0).constant.form == Form::kEnum)
    return Constant::of(first == call.operand(0).constant);
  if (!call.callee.matches(kPlaceEnum)) return {};
  const Field& field = *static_cast<const Field*>(first.declaration);
  const auto is_earlier = [&](const Field& other) { return other.is_enum_constant() && &other < &field; };
  return Constant::of(std::ranges::count_if(field.owner().fields(), is_earlier));
}

/// The nearest method of that name that takes what `types` is known to list. Null if there are several.
const Method* method_named(const Class& type, std::string_view name, const Value& types, std::optional<int> count,
                           const Heap& heap) {
  const auto fits = [&](const Method& method) {
    if (method.name() != name || method.is_bridge() || (count && std::cmp_not_equal(*count, method.parameter_count())))
      return false;
    for (std::size_t i = 0; i < method.parameter_count(); ++i) {
      const Constant wanted = heap.element(types, Constant::of(static_cast<std::int64_t>(i))).constant;
      if (wanted.form == Form::kClass && method.parameter(i).resolved() != wanted.declaration) return false;
    }
    return true;
  };
  for (const Class* owner = &type; owner != nullptr; owner = name != "<init>" ? owner->superclass() : nullptr) {
    const auto fitting = std::ranges::count_if(owner->methods(), fits);
    if (fitting != 0) return fitting == 1 ? &*std::ranges::find_if(owner->methods(), fits) : nullptr;
  }
  return nullptr;
}

std::string slashed(std::string_view dotted) {
  std::string name(dotted);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

}  // namespace

const Class* Frame::class_of(const Value& value) const {
  return value.objects.size() == 1 ? state_.heap[*value.objects.begin()].type : nullptr;
}

std::optional<Value> Frame::compute_constant(const Invocation& call) {
  if (call.operands.empty()) return std::nullopt;
  if (call.callee.matches(kInvoke) || call.callee.matches(kConstruct)) return invoke_reflectively(call);
  if (call.callee.matches(kGetClass)) {
    const bool is_own =
        call.is_written && call.place.operand(0).is_this() && solver_.facts.subtypes(graph_.method().owner()).empty();
    return Value{.constant = Constant::of(Form::kClass, is_own ? &graph_.method().owner() : class_of(call.receiver()))};
  }
  if (const auto text = whole_text(call.receiver()); text && !call.callee.matches(kAppend)) {
    const Constant result = call.callee.matches(kReadText) ? string_operation(call, *text, solver_) : Constant{};
    if (result.is_known()) return Value{.constant = result};
    shuffle(call.receiver());
  }
  const auto is_known = [](const Value& operand) { return operand.constant.is_known(); };
  if (std::none_of(call.operands.begin(), call.operands.end(), is_known)) return std::nullopt;
  if (call.callee.has(kKeepsConstant)) {
    const Constant kept = call.callee.is_constructor() ? call.operand(0).constant : call.operands.front().constant;
    const bool is_text = call.callee.owner().is("java.lang.String");
    if (is_text ? kept.is_string() : kept.is_integer() || kept.form == Form::kResource) return Value{.constant = kept};
  }
  const Constant result = call.receiver().constant.is_string()
                              ? string_operation(call, call.receiver().constant.text, solver_)
                              : number_operation(call, solver_);
  if (result.is_known()) return Value{.constant = result};
  if (const Constant answer = matched(call); answer.is_known()) return Value{.constant = answer};
  if (const Constant named = enum_operation(call); named.is_known()) return Value{.constant = named};
  if (const Constant joined = join_constants(call); joined.is_known()) return Value{.constant = joined};
  if (const auto pieces = split_constant(call)) return pieces;
  if (const auto reflected = reflect(call)) return reflected;
  return read_properties(call);
}

// Of a format, only `%s` is understood.
Constant Frame::join_constants(const Invocation& call) {
  std::string_view first = call.operands.front().constant.text;
  const bool is_format = call.callee.matches(kFormat);
  if ((!is_format && !call.callee.matches(kJoin)) || !call.operands.front().constant.is_string()) return {};
  const std::optional<int> count = length_of(call.operands.back());
  if (!count) return {};
  std::string text;
  for (std::int64_t i = 0; i < *count; ++i) {
    const Constant piece = state_.heap.element(call.operands.back(), Constant::of(i)).constant;
    const std::size_t gap = first.find('%');
    if (!piece.is_string() || (is_format && (gap == std::string_view::npos || first.substr(gap, 2) != "%s"))) return {};
    text.append(is_format ? first.substr(0, gap) : i > 0 ? first : "").append(piece.text);
    if (is_format) first.remove_prefix(gap + 2);
  }
  if (is_format && first.find('%') != std::string_view::npos) return {};
  return Constant::of(solver_.keep(text.append(is_format ? first : "")));
}

std::optional<Value> Frame::split_constant(const Invocation& call) {
  std::string_view text = call.receiver().constant.text;
  if (!call.receiver().constant.is_string() || text.empty() || text.size() > Object::kMostSlots || !is_ascii(text))
    return std::nullopt;
  const std::string_view separator = call.operand(0).constant.text;
  std::vector<Constant> pieces;
  if (call.callee.matches(kCharacters)) {
    for (const char letter : text) pieces.push_back(Constant::of(letter));
  } else if (call.callee.matches(kSplit) && !separator.empty() &&
             separator.find_first_of(kRegexSyntax) == std::string_view::npos) {
    while (!text.empty()) {
      pieces.push_back(Constant::of(text.substr(0, text.find(separator))));
      text.remove_prefix(std::min(text.size(), pieces.back().text.size() + separator.size()));
    }
    while (!pieces.empty() && pieces.back().text.empty()) pieces.pop_back();
  } else {
    return std::nullopt;
  }
  Object array{.length = 0};
  for (const Constant& piece : pieces) array.put(Constant::of(array.length++), {.constant = piece}, true);
  return allocate(call.place, std::move(array), &call.callee);
}

std::optional<Value> Frame::reflect(const Invocation& call) {
  const MethodRef& callee = call.callee;
  const Constant subject = call.receiver().constant;
  const Constant name = call.operand(0).constant;
  if (name.is_string() && (callee.matches(kForName) || callee.matches(kLoadClass))) {
    return Value{.constant =
                     Constant::of(Form::kClass, solver_.facts.program().find(solver_.keep(slashed(name.text))))};
  }
  if (subject.form == Form::kField && (callee.matches(kGetField) || callee.matches(kSetField))) {
    const Field& field = *static_cast<const Field*>(subject.declaration);
    if (callee.matches(kSetField)) {
      if (field.is_static()) solver_.store(solver_.cell_of(field), call.place, call.operand(1), state_.heap);
      put(call.place, call.operand(0), subject, call.operand(1));
      return Value{};
    }
    Value value = load(solver_.cell_of(field), call.place);
    for (const ObjectId id : call.operand(0).objects) {
      if (const Value* known = state_.heap[id].find(subject)) value.add(*known);
    }
    return value;
  }
  if (subject.form != Form::kClass) return std::nullopt;
  const Class& type = *static_cast<const Class*>(subject.declaration);
  if (callee.matches(kSameClass)) return call.receiver();
  if (callee.matches(kGetName)) return Value{.constant = Constant::of(solver_.keep(type.dotted_name()))};
  if (callee.matches(kFindField) && name.is_string())
    return Value{.constant = Constant::of(Form::kField, type.find_field(name.text))};
  if (callee.matches(kFindConstructor) || (callee.matches(kFindMethod) && name.is_string())) {
    const Value& types = call.operands.back();
    const std::optional<int> count = types.constant.form == Form::kNull ? 0 : length_of(types);
    const Method* found = method_named(type, name.is_string() ? name.text : "<init>", types, count, state_.heap);
    return Value{.constant = Constant::of(Form::kMethod, found)};
  }
  const Method* constructor = callee.matches(kInstantiate) ? type.method("<init>", "()V") : nullptr;
  return constructor != nullptr ? std::optional(construct(call.place, constructor->reference(), {})) : std::nullopt;
}

std::optional<Value> Frame::invoke_reflectively(const Invocation& call) {
  const auto run = [&](const Method& method) {
    const bool has_receiver = !method.is_static() && !method.is_constructor();
    Vector<Value> operands;
    if (has_receiver) operands.push_back(call.operand(0));
    for (std::int64_t i = 0; std::cmp_less(i, method.parameter_count()); ++i) {
      operands.push_back(state_.heap.element(call.operands.back(), Constant::of(i)));
      operands.back().exists = true;
    }
    if (method.is_constructor()) return construct(call.place, method.reference(), operands);
    return invoke({call.place, method.reference(), std::move(operands), has_receiver, method.is_overridable()});
  };
  const Constant subject = call.receiver().constant;
  if (subject.form == Form::kMethod) return run(*static_cast<const Method*>(subject.declaration));

  // A method that was searched for is one of the few in the receiver's class that take so many arguments.
  const bool is_on_this = call.is_written && call.place.operand(1).is_this();
  const Class* type = is_on_this ? &graph_.method().owner() : class_of(call.operand(0));
  const std::optional<int> count = length_of(call.operands.back());
  if (type == nullptr || !type->is_input() || !count) return std::nullopt;
  Vector<const Method*> candidates;
  for (const Method& method : type->methods()) {
    const bool is_other = !method.is_initialiser() && !method.is_synthetic() && &method != &graph_.method();
    if (is_other && std::cmp_equal(method.parameter_count(), *count)) candidates.push_back(&method);
  }
  if (candidates.empty() || candidates.size() > kMostCandidates) return std::nullopt;
  Value result;
  for (const Method* method : candidates) result.add(run(*method));
  return result;
}

std::optional<Value> Frame::read_properties(const Invocation& call) {
  const Constant argument = call.operand(0).constant;
  const Class& reader = graph_.method().owner();
  const auto file_of = [&](const Constant& resource) {
    return solver_.resources.find(std::string(resource.text), *static_cast<const Class*>(resource.declaration));
  };
  if (argument.form == Form::kResource && call.callee.matches(kLoad)) {
    for (const ObjectId id : call.receiver().objects) state_.heap.edit(id).settings = file_of(argument);
    return Value{};
  }
  if (!argument.is_string()) return std::nullopt;
  const Value receiver = call.receiver();
  const Class& anchor =
      receiver.constant.form == Form::kClass ? *static_cast<const Class*>(receiver.constant.declaration) : reader;
  if (auto path = resource_named(call.callee, argument.text, anchor); path && path->ends_with(".properties")) {
    const Constant resource{Form::kResource, 0, solver_.keep(std::move(*path)), &reader};
    return file_of(resource) != nullptr ? std::optional(Value{.constant = resource}) : std::nullopt;
  }

  const Properties* file = nullptr;
  if (call.callee.matches(kReadBundle) && receiver.constant.form == Form::kResource) file = file_of(receiver.constant);
  if (call.callee.matches(kReadProperty) && receiver.objects.size() == 1) {
    const Object& object = state_.heap[*receiver.objects.begin()];
    if (object.find(argument) == nullptr && state_.heap.content(receiver).trace == nullptr) file = object.settings;
  }
  if (file == nullptr) return std::nullopt;
  const auto found = file->find(argument.text);
  return found != file->end() ? Value{.constant = Constant::of(std::string_view(found->second))} : call.operand(1);
}

}  // namespace jscan::taint
