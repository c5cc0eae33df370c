#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kInvisibleAnnotation{"DMI_ANNOTATION_IS_NOT_VISIBLE_TO_REFLECTION"};
constexpr MethodPattern kAskForAnnotation{
    "java.lang.reflect.AnnotatedElement+#isAnnotationPresent|getAnnotation*|getDeclaredAnnotation*(java.lang.Class)"};

bool is_kept_at_run_time(const Class& annotation) {
  const Annotation* retention = annotation.annotation("java.lang.annotation.Retention");
  const auto* policy = retention != nullptr ? retention->element("value") : nullptr;
  return policy != nullptr && policy->text == "RUNTIME";
}

void check_retention(ir::Call call, Context& context) {
  // Other implementations of the interface may read class files or make annotations up.
  if (call.callee().owner().origin() != Class::Origin::kJdk) return;
  const auto literal = initial_value(call.argument(0), context.facts()).class_literal();
  const Class* type = literal ? literal->resolved() : nullptr;
  if (type == nullptr || !type->is_annotation() || is_kept_at_run_time(*type)) return;
  context.report(kInvisibleAnnotation, call).with("annotation", *type).with("callee", call.callee());
}

}  // namespace

void register_invisible_annotation(Registry& registry) {
  registry.detector({kInvisibleAnnotation}).on(kAskForAnnotation, check_retention);
}

}  // namespace jscan::detectors
