#include <jscan/analysis/sharing.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kOffEventThread{"SW_SWING_METHODS_INVOKED_IN_SWING_THREAD"};
constexpr Trait kRealisesComponent{"realises-component"};

void check_call(ir::Call call, Context& context) {
  constexpr int kMostSuperclasses = 32;
  if (!is_main(context.method()) || call.is_static()) return;
  const Class* type = call.operand(0).type().resolved();
  for (int depth = 0; type != nullptr && depth < kMostSuperclasses; ++depth, type = type->superclass()) {
    if (type->package() != "javax/swing") continue;
    context.report(kOffEventThread, call).with("callee", call.callee());
    return;
  }
}

}  // namespace

void register_swing_in_main(Registry& registry) {
  registry.detector({kOffEventThread}).on(kRealisesComponent, check_call);
}

}  // namespace jscan::detectors
