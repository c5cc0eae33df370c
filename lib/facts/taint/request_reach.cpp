#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <jscan/analysis/request_reach.hpp>
#include <jscan/ir.hpp>

#include "facts/taint/models.hpp"

namespace jscan {
namespace {

constexpr Trait kIsRequest{"is-request"};

bool touches_request(const Method& method) {
  if (taint::takes_request(method) || taint::handles_requests(method) || taint::bound_operands(method) != 0)
    return true;
  return method.body() != nullptr &&
         method.body()->nodes<ir::Call>().any([](ir::Call call) { return call.callee().owner().has(kIsRequest); });
}

bool is_web_class(const Class& type) {
  for (const Class* owner = &type; owner != nullptr; owner = owner->superclass()) {
    if (std::ranges::any_of(owner->methods(), owner->is_input() ? touches_request : taint::takes_request)) return true;
  }
  return false;
}

/// The classes that handle requests, and every method that they may run.
class RequestReach {
 public:
  explicit RequestReach(const Facts& facts) {
    std::unordered_set<const Class*> handlers;
    for (const Class* type : facts.program().classes()) {
      if (is_web_class(*type)) handlers.insert(&type->top_level());
    }
    if (handlers.empty()) return;
    for (const Class* type : facts.program().classes()) {
      named_.emplace(type->dotted_name(), type);
      if (handlers.contains(&type->top_level())) add_all(*type);
    }
    while (!pending_.empty()) {
      const Method& method = *pending_.back();
      pending_.pop_back();
      follow(method, facts);
    }
  }

  bool has(const Method& method) const { return reached_.contains(&method); }

 private:
  void add(const Method* method) {
    if (method != nullptr && method->is_input() && reached_.insert(method).second) pending_.push_back(method);
  }

  void add_all(const Class& type) {
    for (const Method& method : type.methods()) add(&method);
  }

  // Whoever made the object, its initialisers ran, and a library may call back what it overrides.
  void use(const Class& type, const Facts& facts) {
    if (!type.is_input() || !used_.insert(&type).second) return;
    const auto is_outside = [](const Method* method) { return !method->is_input(); };
    for (const Method& method : type.methods()) {
      const bool is_called_back = std::ranges::any_of(facts.overridden(method), is_outside);
      if (method.is_initialiser() || is_called_back || !method.annotations().empty()) add(&method);
    }
  }

  void follow(const Method& method, const Facts& facts) {
    use(method.owner(), facts);
    for (const Method* overrider : facts.overriders(method)) add(overrider);
    const ir::Graph* graph = method.body();
    if (graph == nullptr) return;
    for (const ir::Call call : graph->nodes<ir::Call>()) add(call.target());
    for (const ir::Lambda lambda : graph->nodes<ir::Lambda>()) add(lambda.implementation().target());
    for (const ir::Constant literal : graph->nodes<ir::Constant>()) {
      const auto found = named_.find(std::string(literal.value().string().value_or("")));
      if (found != named_.end()) add_all(*found->second);
    }
    for (const ir::GetField read : graph->nodes<ir::GetField>()) {
      if (read.target() != nullptr) use(read.target()->owner(), facts);
    }
  }

  std::unordered_map<std::string, const Class*> named_;  // For reflection.
  std::unordered_set<const Method*> reached_;
  std::unordered_set<const Class*> used_;
  std::vector<const Method*> pending_;
};

bool is_built_on(const Class& type, const Facts& facts) {
  const auto is_other = [&](const Method* other) { return other->is_input() && &other->owner().top_level() != &type; };
  return std::ranges::any_of(type.methods(), [&](const Method& method) {
    return std::ranges::any_of(facts.overridden(method), is_other) ||
           std::ranges::any_of(facts.callers(method), [&](ir::Node call) { return is_other(&call.method()); });
  });
}

}  // namespace

bool is_library_code(const Method& method, const Facts& facts) {
  return is_built_on(method.owner().top_level(), facts) && !facts.get<RequestReach>().has(method);
}

}  // namespace jscan
