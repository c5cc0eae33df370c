#include "link/examiner.hpp"

#include <jscan/error.hpp>

#include "link/definition.hpp"
#include "link/shadowing.hpp"
#include "link/uses.hpp"
#include "link/verification.hpp"

namespace jscan::linkage {

void Examiner::examine(ClassNode& node) {
  const Deployment& deployment = graph_.deployment();
  deployment.check_stop();
  if (!std::exchange(node.is_defined, true)) {
    node.differing_copies = differing_copies(deployment, node.type);
    node.is_sound = !node.entry.is_jdk && check_definition(deployment, node.type, node.definition_faults);
  }
  if (!node.is_sound || !(node.initialised.is_set() || node.entry.is_application)) return;
  settled_.assign(node.type.file().pool.size(), classfile::Opcode::kNop);
  const bool verifies = !std::exchange(node.is_verified, true);
  for (const Method& method : node.type.methods()) {
    try {
      examine(node, method, verifies);
    } catch (const InputError& error) {
      std::erase_if(node.code_faults, [](const Fault& fault) { return fault.method == nullptr; });
      deployment.state().add_problem(node.type.location(), method.display() + ": " + error.what());
    }
  }
}

void Examiner::examine(ClassNode& node, const Method& method, bool verifies) {
  MethodNode& state = node[method];
  const bool scans = (state.is_wanted || node.entry.is_application) && !std::exchange(state.is_scanned, true);
  if (method.file().code.empty() || (!verifies && !scans)) return;
  classfile::decode(node.type.file().pool, method.file().code, code_);
  if (verifies) verify(graph_, node, method, code_, values_);
  if (!scans) return;

  const std::span<const Escapes> escapes = guards_.of(method, code_, !node.entry.is_application);
  node.failed_probes.insert(node.failed_probes.end(), guards_.failed_probes().begin(), guards_.failed_probes().end());
  uses_.clear();
  find_uses(graph_, node, {method, code_, escapes, settled_}, values_, uses_);
  state.uses = graph_.arena().copy(uses_);
  // javac gives an abstract class bridges that call an abstract method, and each concrete subclass overrides them.
  if (method.is_bridge()) {
    std::erase_if(node.code_faults,
                  [&](const Fault& fault) { return fault.method == &method && fault.rule == kUnimplemented; });
  }
  for (Fault& fault : node.code_faults) {
    if (fault.method == &method) fault.escapes = escapes[fault.instruction];
  }
}

}  // namespace jscan::linkage
