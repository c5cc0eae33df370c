#include <algorithm>
#include <unordered_set>

#include <jscan/analysis/comparisons.hpp>
#include <jscan/analysis/inheritance.hpp>

namespace jscan {
namespace {

constexpr Trait kComparesOrHashes{"compares-or-hashes"};
constexpr Trait kComparesArguments{"compares-arguments"};
constexpr Trait kLooksUpKey{"looks-up-key"};
constexpr Trait kSeeksElement{"seeks-element"};

/// The classes of the values that the inputs compare, with their superclasses.
class ComparedClasses {
 public:
  explicit ComparedClasses(const Facts& facts) {
    for (const Class* type : facts.program().classes()) {
      for (const Method& method : type->methods()) {
        if (method.body() == nullptr || method.is_generated()) continue;
        for (const ir::Call call : method.body()->nodes<ir::Call>()) add_compared_by(call);
      }
    }
  }

  bool include(const Class& type) const { return classes_.contains(&type); }

 private:
  void add_compared_by(ir::Call call) {
    if (call.has(kComparesOrHashes) || call.has(kComparesArguments)) {
      for (const ir::Value operand : call.operands()) add(operand.type().resolved());
    } else if (call.argument_count() != 0 && (call.has(kLooksUpKey) || call.has(kSeeksElement))) {
      add(call.argument(0).type().resolved());
    }
  }

  void add(const Class* type) {
    if (type == nullptr || !type->is_input() || !classes_.insert(type).second) return;
    for (const Class* above : Superclasses(*type)) classes_.insert(above);
  }

  std::unordered_set<const Class*> classes_;
};

}  // namespace

bool is_made_but_never_compared(const Class& type, const Facts& facts) {
  const auto is_called = [&](const Method& method) {
    return method.is_constructor() && !facts.callers(method).empty();
  };
  return std::ranges::any_of(type.methods(), is_called) && !facts.get<ComparedClasses>().include(type);
}

}  // namespace jscan
