#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kObjectWritten{"DMI_NONSERIALIZABLE_OBJECT_WRITTEN"};
constexpr RuleId kStoredInSession{"J2EE_STORE_OF_NON_SERIALIZABLE_OBJECT_INTO_SESSION"};

constexpr MethodPattern kWriteObject{"java.io.ObjectOutput+#writeObject|writeUnshared(java.lang.Object)"};
constexpr Trait kStoresInSession{"stores-in-session"};

void check_written_value(const RuleId& rule, ir::Call call, Context& context) {
  if (call.argument_count() == 0) return;
  const ir::Value value = call.argument(call.argument_count() - 1);
  const Writable verdict = writable(value, context.facts());
  if (verdict < Writable::kUnlikely) return;
  const bool is_certain = value.has_exact_type() || value.is<ir::Lambda>();
  context.report(rule, call)
      .with("value", value)
      .with("type", value.type())
      .confidence(is_certain                 ? Confidence::kHigh
                  : verdict == Writable::kNo ? Confidence::kMedium
                                             : Confidence::kLow);
}

void check_write_object(ir::Call call, Context& context) {
  // A stream that a library made may have a format of its own, which takes any object.
  const auto maker = call.is_static() ? std::nullopt : call.operand(0).as<ir::Call>();
  if (!maker || maker->callee().owner().origin() == Class::Origin::kJdk)
    check_written_value(kObjectWritten, call, context);
}

void check_session_store(ir::Call call, Context& context) { check_written_value(kStoredInSession, call, context); }

}  // namespace

void register_unserializable_value(Registry& registry) {
  registry.detector({kObjectWritten}).on(kWriteObject, check_write_object);
  registry.detector({kStoredInSession}).on(kStoresInSession, check_session_store);
}

}  // namespace jscan::detectors
