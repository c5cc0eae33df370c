#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kClassOfClass{"GET_CLASS_ON_CLASS"};
constexpr RuleId kClassOfAnnotation{"GET_CLASS_ON_ANNOTATION"};

constexpr MethodPattern kFindMethod{"java.lang.Class#getMethod|getDeclaredMethod"};
constexpr MethodPattern kGetClass{"*#getClass()"};

// The proxy's class serves as well as any for finding the elements' methods or the loader, or to compare two proxies.
void check_class_of_annotation(ir::Call call, Context& context) {
  const auto needs_real_type = [](ir::Node use) {
    const auto question = use.as<ir::Call>();
    const bool is_compared =
        use.is<ir::Branch>() && use.operands().any([](ir::Value side) { return side.class_literal().has_value(); });
    return is_compared ||
           (question && question->matches("java.lang.Class#getName|getSimpleName|getAnnotation*|isAnnotationPresent"));
  };
  const auto is_asked = [](ir::Node use) {
    return use.is<ir::Branch>() || (use.is<ir::Call>() && use.as<ir::Call>()->callee().owner().is("java.lang.Class"));
  };
  const bool is_sure = call.uses().any(needs_real_type);
  if (!is_sure && call.uses().all(is_asked)) return;
  context.report(kClassOfAnnotation, call)
      .with("value", call.operand(0))
      .confidence(is_sure ? Confidence::kMedium : Confidence::kLow);
}

void check_get_class(ir::Call call, Context& context) {
  // Without a use of the result, the call is a test for null.
  if (call.is_static() || call.is_result_ignored() || call.is_on_this()) return;
  const ir::Value object = call.operand(0);
  // Through a variable of a wider type, the code asks what kind of object it has been given.
  if (const auto variable = object.variable(); variable && variable->type.is("java.lang.Object")) return;
  const Class* type = object.type().resolved();
  if (type == nullptr) return;
  if (type->is("java.lang.Class")) {
    // Code finds the methods that `Class` has in later releases by reflection.
    const auto finds_own_method = [&](ir::Node use) {
      const auto search = use.as<ir::Call>();
      const auto name = search && search->matches(kFindMethod) ? search->argument(0).string() : std::nullopt;
      return name && type->method(*name) != nullptr;
    };
    // `getClass().getClass()` in a comparison is a way to write `Class.class`.
    const bool is_literal = object.is_inline() && object.is_result_of(kGetClass) &&
                            call.uses().all([](ir::Node use) { return use.is<ir::Branch>(); });
    if (!is_literal && !call.uses().any(finds_own_method)) context.report(kClassOfClass, call).with("value", object);
  } else if (type->is_annotation() || type->is("java.lang.annotation.Annotation")) {
    check_class_of_annotation(call, context);
  }
}

}  // namespace

void register_misleading_get_class(Registry& registry) {
  registry.detector({kClassOfClass, kClassOfAnnotation}).on(kGetClass, check_get_class);
}

}  // namespace jscan::detectors
