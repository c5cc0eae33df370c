#include <algorithm>
#include <map>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kUsesSubclass{"IC_SUPERCLASS_USES_SUBCLASS_DURING_INITIALIZATION"};
constexpr RuleId kCircularity{"IC_INIT_CIRCULARITY"};
constexpr MethodPattern kStaticInitialiser{"*#<clinit>()"};

using ActiveUse = ir::View<ir::Op::kGetField, ir::Op::kPutField, ir::Op::kCall, ir::Op::kNew>;

// The class that must be initialised before `node` can run, by JVMS 5.5. Null if there is none.
const Class* initialised_by(ir::Node node) {
  if (const auto made = node.as<ir::New>()) return made->type().resolved();
  const Member* member = nullptr;
  if (const auto call = node.as<ir::Call>()) member = call->target();
  if (const auto access = node.as<ir::FieldAccess>()) member = access->target();
  return member != nullptr && member->is_static() && !member->is_generated() ? &member->owner() : nullptr;
}

const ir::Graph* initialiser_of(const Class& type) {
  const Method* method = type.is_input() ? type.method("<clinit>") : nullptr;
  return method != nullptr && !method->is_generated() ? method->body() : nullptr;
}

void check_subclasses(const Method& method, Context& context) {
  const Class& owner = method.owner();
  if (method.body() == nullptr || context.facts().subtypes(owner).empty() || owner.is_enum()) return;
  // A class does not initialise its interfaces, unless they have default methods.
  const auto is_default = [](const Method& one) { return !one.is_static() && !one.is_abstract(); };
  if (owner.is_interface() && std::none_of(owner.methods().begin(), owner.methods().end(), is_default)) return;

  for (const ir::Node node : method.body()->nodes<ActiveUse>()) {
    const Class* used = initialised_by(node);
    if (used == nullptr || used == &owner || !used->inherits_from(owner) || initialiser_of(*used) == nullptr) continue;
    // Code elsewhere cannot name a private class, and so cannot start with its initialiser.
    const bool is_read = !node.is<ir::New>();
    if (used->is_anonymous() || (used->is_private() && !is_read)) continue;
    context.report(kUsesSubclass, node)
        .with("class", owner)
        .with("subclass", *used)
        .confidence(is_read && !used->is_private() ? Confidence::kMedium : Confidence::kLow);
  }
}

void check_circularity(const Program& program, Context& context) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, ir::Node> first_uses;
  for (const Class* type : program.classes()) {
    const ir::Graph* body = initialiser_of(*type);
    if (body == nullptr) continue;
    for (const ir::Node node : body->nodes<ActiveUse>()) {
      const Class* used = initialised_by(node);
      if (used == nullptr || used == type || !used->is_input() || node.is_generated()) continue;
      first_uses.try_emplace({type->index(), used->index()}, node);
    }
  }
  for (const auto& [pair, use] : first_uses) {
    const auto back = first_uses.find({pair.second, pair.first});
    if (pair.first > pair.second || back == first_uses.end()) continue;
    context.report(kCircularity, use)
        .with("class", use.method().owner())
        .with("other", back->second.method().owner())
        .note(back->second, "this leads back")
        .confidence(use.is<ir::GetField>() || back->second.is<ir::GetField>() ? Confidence::kMedium : Confidence::kLow);
  }
}

}  // namespace

void register_initialisation_order(Registry& registry) {
  registry.detector({kUsesSubclass}).on(kStaticInitialiser, check_subclasses);
  registry.detector({kCircularity}).on(check_circularity);
}

}  // namespace jscan::detectors
