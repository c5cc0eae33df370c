#include <algorithm>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kUnguardedReadExternal{"SE_PREVENT_EXT_OBJ_OVERWRITE"};
constexpr MethodPattern kReadExternal{"java.io.Externalizable+#readExternal(java.io.ObjectInput)"};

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

void register_unguarded_read_external(Registry& registry) {
  registry.detector({kUnguardedReadExternal}).on(kReadExternal, check_read_external);
}

}  // namespace jscan::detectors
