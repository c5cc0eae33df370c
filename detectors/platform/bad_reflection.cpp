#include <algorithm>
#include <array>
#include <string>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kMissingMember{"MISSING_REFLECTED_MEMBER"};

constexpr MethodPattern kFindField{"java.lang.Class#getField|getDeclaredField(java.lang.String)"};
constexpr MethodPattern kFindMethod{
    "java.lang.Class#getMethod|getDeclaredMethod|getConstructor|getDeclaredConstructor"};
constexpr MethodPattern kFindHandle{"java.lang.invoke.MethodHandles$Lookup#findVirtual|findStatic|findSpecial"};
constexpr Trait kFieldHolder{"holds-named-field"};
constexpr Trait kFieldName{"names-field"};
constexpr std::size_t kMostMethods = 4000;

// Does the code count on the look-up? Nothing that the scan sees catches its failure or tests the release first.
bool is_taken_for_granted(ir::Call call, const Facts& facts) {
  const Method& method = call.method();
  const bool is_reached =
      method.is_static_initialiser() || !facts.callers(method).empty() || !facts.overridden(method).empty();
  return !is_reached && !call.has_handlers() && ir::guards(call.block(), 1).empty();
}

// Code asks for the members of other people's classes to learn which release it runs with.
const Class* judged_class(std::optional<ir::Value> value, ir::Call call, const Context& context) {
  const auto literal = value ? value->class_literal() : std::nullopt;
  const Class* type = literal ? literal->resolved() : nullptr;
  if (type == nullptr || !type->is_complete()) return nullptr;
  if (type->source() == context.current_class().source()) return type;
  // What is not public changes from one release to the next.
  const bool wants_public = call.matches("java.lang.Class#getField|getMethod|getConstructor");
  return wants_public && is_taken_for_granted(call, context.facts()) ? type : nullptr;
}

void report_missing(const Class& type, std::string_view member, ir::Call call, Context& context) {
  // With no use for the member, the code only asks whether it is there.
  if (!is_expected_to_fail(call, context.facts()) && !(call.is_result_ignored() && call.has_handlers()))
    context.report(kMissingMember, call).with("class", type).with("member", member).with("callee", call.callee());
}

void check_field(ir::Call call, Context& context) {
  const Class* type = judged_class(call.receiver(), call, context);
  const auto name = call.argument(0).string();
  if (type == nullptr || !name) return;
  const bool is_declared = call.callee().name() == "getDeclaredField";
  const Field* field = is_declared ? type->field(*name) : type->find_field(*name);
  // A field that is not public may hide one that is.
  const Class* parent = field != nullptr ? field->owner().superclass() : nullptr;
  const bool is_found = field != nullptr && (is_declared || field->is_public() ||
                                             (parent != nullptr && parent->find_field(*name) != nullptr));
  if (!is_found) report_missing(*type, *name, call, context);
}

void check_field_handle(ir::Call call, Context& context) {
  const Class* type = judged_class(argument_with(call, kFieldHolder), call, context);
  const auto value = argument_with(call, kFieldName);
  const auto name = value ? value->string() : std::nullopt;
  if (type != nullptr && name && type->find_field(*name) == nullptr) report_missing(*type, *name, call, context);
}

void check_method_handle(ir::Call call, Context& context) {
  const Class* type = judged_class(call.argument(0), call, context);
  const auto name = call.argument(1).string();
  if (type == nullptr || !name || type->find_method(*name) != nullptr) return;
  const auto declares = [&](const Class* other) { return other->method(*name) != nullptr; };
  if (std::none_of(type->all_interfaces().begin(), type->all_interfaces().end(), declares))
    report_missing(*type, *name, call, context);
}

// `int.class` is compiled as `Integer.TYPE`.
std::string descriptor_of(ir::Value type) {
  struct Box {
    ClassName name;
    char letter;
  };
  constexpr std::array<Box, 8> kBoxes{{
      {"java.lang.Boolean", 'Z'},
      {"java.lang.Byte", 'B'},
      {"java.lang.Character", 'C'},
      {"java.lang.Short", 'S'},
      {"java.lang.Integer", 'I'},
      {"java.lang.Long", 'J'},
      {"java.lang.Float", 'F'},
      {"java.lang.Double", 'D'},
  }};
  if (const auto literal = type.class_literal()) return literal->descriptor();
  for (const auto& [box, letter] : kBoxes) {
    if (type.field() != nullptr && type.field()->is(box, "TYPE")) return {letter};
  }
  return {};
}

// `(ILjava/lang/String;)`, or as much of its start as is known.
std::string known_parameters(ir::Call call) {
  const auto types = variable_arguments(call);
  if (!types) return "(";
  std::string known = "(";
  for (const ir::Value type : *types) {
    const std::string descriptor = descriptor_of(type);
    if (descriptor.empty()) return known;
    known += descriptor;
  }
  return known + ")";
}

void check_method(ir::Call call, Context& context) {
  const Class* type = judged_class(call.receiver(), call, context);
  if (type == nullptr || call.argument_count() == 0) return;
  const bool is_constructor = call.argument_count() == 1;
  const auto name = is_constructor ? "<init>" : call.argument(0).string();
  if (!name) return;

  const bool is_declared = call.callee().name().starts_with("getDeclared");
  const std::string parameters = known_parameters(call);
  std::size_t searched = 0;
  const auto may_declare = [&](const Class* owner) {
    searched += owner->methods().size() + 1;
    return searched > kMostMethods ||
           std::any_of(owner->methods().begin(), owner->methods().end(), [&](const Method& method) {
             return method.name() == *name && method.descriptor().starts_with(parameters) &&
                    (is_declared || method.is_public());
           });
  };
  const bool looks_upwards = !is_declared && !is_constructor;
  for (const Class* owner = type; owner != nullptr; owner = looks_upwards ? owner->superclass() : nullptr) {
    if (may_declare(owner)) return;
  }
  if (looks_upwards && std::any_of(type->all_interfaces().begin(), type->all_interfaces().end(), may_declare)) return;
  report_missing(*type, is_constructor ? type->simple_name() : *name, call, context);
}

}  // namespace

void register_bad_reflection(Registry& registry) {
  registry.detector({kMissingMember})
      .on(kFindField, check_field)
      .on(kFindMethod, check_method)
      .on(kFindHandle, check_method_handle)
      .on(kFieldName, check_field_handle);
}

}  // namespace jscan::detectors
