#include <deque>
#include <map>
#include <vector>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kInstanceTooEarly{"SI_INSTANCE_BEFORE_FINALS_ASSIGNED"};
constexpr MethodPattern kStaticInitialiser{"*#<clinit>()"};

/// Follows constructors into the methods of their class, each once, to the static fields that they read.
class EarlyReads {
 public:
  explicit EarlyReads(const ir::Graph& initialiser) : owner_(initialiser.method().owner()) {
    for (const ir::PutField write : initialiser.nodes<ir::PutField>()) {
      const Field* field = write.target();
      if (field != nullptr && field->is_static() && field->is_final() && !field->is_generated()) {
        writes_.try_emplace(field, write);
      }
    }
  }

  void check(ir::Call construction, Context& context) {
    // The methods that are sure to run come first.
    std::deque<Step> pending{{construction.target(), true}};
    while (!pending.empty()) {
      const Step step = pending.front();
      pending.pop_front();
      if (!visit(step.method)) continue;
      const ir::Graph& body = *step.method->body();
      for (const ir::Call call : body.nodes<ir::Call>()) {
        if (!(call.is_static() || call.is_on_this()) || !is_own(call.target())) continue;
        const bool is_sure = step.is_sure && ir::runs_before_every_return(call);
        pending.insert(is_sure ? pending.begin() : pending.end(), {call.target(), is_sure});
      }
      for (const ir::GetField read : body.nodes<ir::GetField>()) {
        const auto write = writes_.find(read.target());
        if (write == writes_.end() || read.is_dead() || !construction.dominates(write->second)) continue;
        // A test of the field shows that the code expects to run before it is set.
        if (read.value().uses_of_equals().any(
                [](ir::Node use) { return use.is<ir::Branch>() && use.operand(0).kind() == ir::Kind::kReference; }))
          continue;
        // A sentinel that stands for "none" in the fields of other instances has no use for its own.
        const bool is_sentinel = write->second.stored().same_as(construction.operand(0)) &&
                                 read.uses().all([](ir::Node use) { return use.is<ir::PutField>(); });
        const bool is_likely = step.is_sure && !is_sentinel && ir::runs_before_every_return(read);
        context.report(kInstanceTooEarly, construction)
            .with("field", *read.target())
            .note(read, "it is read here")
            .note(write->second, "and set only here")
            .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
        return;
      }
    }
  }

 private:
  struct Step {
    const Method* method;
    bool is_sure;
  };

  bool is_own(const Method* method) const {
    return method != nullptr && &method->owner() == &owner_ && method->body() != nullptr;
  }

  /// Is it a method of the class that has not been read yet?
  bool visit(const Method* method) {
    if (!is_own(method)) return false;
    if (is_seen_.empty()) is_seen_.resize(owner_.methods().size());
    const auto position = static_cast<std::size_t>(method - owner_.methods().data());
    if (is_seen_[position]) return false;
    is_seen_[position] = true;
    return true;
  }

  const Class& owner_;
  std::map<const Field*, ir::PutField> writes_;
  std::vector<bool> is_seen_;
};

void check_instances(const Method& method, Context& context) {
  if (method.body() == nullptr) return;
  std::optional<EarlyReads> reads;
  for (const ir::Call call : method.body()->nodes<ir::Call>()) {
    if (!call.is_constructor() || &call.callee().owner() != &method.owner()) continue;
    if (!reads) reads.emplace(*method.body());
    reads->check(call, context);
  }
}

}  // namespace

void register_early_instance(Registry& registry) {
  registry.detector({kInstanceTooEarly}).on(kStaticInitialiser, check_instances);
}

}  // namespace jscan::detectors
