#include <algorithm>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNoConstructor{"SE_NO_SUITABLE_CONSTRUCTOR"};
constexpr RuleId kNoExternalConstructor{"SE_NO_SUITABLE_CONSTRUCTOR_FOR_EXTERNALIZATION"};

void check_base_constructor(const Class& type, Context& context) {
  const Superclasses superclasses(type);
  const auto* const base =
      std::ranges::find_if(superclasses, [](const Class* above) { return !above->is_a(kSerializable); });
  if (base == superclasses.end() || !(*base)->is_complete()) return;
  const Method* constructor = (*base)->method("<init>", "()V");
  if (constructor != nullptr && is_inherited_by(*constructor, type)) return;

  // Further down the fault is the superclass's, and the subclasses of an abstract class may write a proxy.
  const bool is_plain = *base == type.superclass() && !type.is_abstract() && means_to_be_serializable(type);
  if (*base != type.superclass() && type.is_abstract()) return;
  context.report(kNoConstructor, type)
      .with("class", type)
      .with("base", **base)
      .confidence(is_plain ? Confidence::kHigh : Confidence::kLow);
}

void check_constructor(const Class& type, Context& context) {
  if (type.is_record() || !is_written_itself(type)) return;
  if (!type.is_a(kExternalizable)) {
    check_base_constructor(type, context);
    return;
  }
  const Method* constructor = type.method("<init>", "()V");
  if (type.is_abstract() || (constructor != nullptr && constructor->is_public())) return;
  // An owner that calls `readExternal` itself has made the object already.
  const Method* reader = type.method("readExternal", "(Ljava/io/ObjectInput;)V");
  const bool is_read_directly =
      reader != nullptr && std::ranges::any_of(context.facts().callers(*reader), [](ir::Node call) {
        return call.is<ir::Call>() && !call.as<ir::Call>()->is_on_this();
      });
  context.report(kNoExternalConstructor, type)
      .with("class", type)
      .confidence(means_to_be_serializable(type) && !is_read_directly ? Confidence::kHigh : Confidence::kLow);
}

}  // namespace

void register_missing_serial_constructor(Registry& registry) {
  registry.detector({kNoConstructor, kNoExternalConstructor}).on(check_constructor);
}

}  // namespace jscan::detectors
