#include <algorithm>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNoConstructor{"SE_NO_SUITABLE_CONSTRUCTOR"};
constexpr RuleId kNoExternalConstructor{"SE_NO_SUITABLE_CONSTRUCTOR_FOR_EXTERNALIZATION"};
constexpr RuleId kUnguardedReadExternal{"SE_PREVENT_EXT_OBJ_OVERWRITE"};

constexpr MethodPattern kReadExternal{"java.io.Externalizable+#readExternal(java.io.ObjectInput)"};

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

bool is_own_state(ir::Value value) {
  if (const auto read = value.as<ir::GetField>()) return read->is_on_this();
  const auto call = value.as<ir::Call>();
  if (!call || call->is_static()) return false;
  const auto read = call->receiver()->as<ir::GetField>();
  return call->is_on_this() || (read && read->is_on_this());
}

bool is_guarded_by_state(ir::Node node) {
  return std::ranges::any_of(ir::guards(node.block()), [](ir::Edge edge) {
    const auto condition = edge.condition();
    return condition && (is_own_state(condition->left) || is_own_state(condition->right));
  });
}

void check_read_external(const Method& method, Context& context) {
  if (method.body() == nullptr) return;
  for (const ir::PutField write : method.body()->nodes<ir::PutField>()) {
    if (!write.is_on_this() || write.is_dead() || is_guarded_by_state(write)) continue;
    context.report(kUnguardedReadExternal, write).with("field", write.field());
    return;
  }
}

}  // namespace

void register_faulty_read_back(Registry& registry) {
  registry.detector({kNoConstructor, kNoExternalConstructor}).on(check_constructor);
  registry.detector({kUnguardedReadExternal}).on(kReadExternal, check_read_external);
}

}  // namespace jscan::detectors
