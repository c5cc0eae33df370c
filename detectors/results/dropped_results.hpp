// What the rules about dropped results and dropped exceptions both ask.
#pragma once

#include <jscan/facts.hpp>

namespace jscan::detectors {
inline namespace results {

inline constexpr ClassName kThrowable{"java.lang.Throwable"};

/// Is it a method reference that serves as a procedure, as in `names.forEach(String::trim)`, and not to be seen to
/// fail?
inline bool drops_result(ir::Lambda reference) {
  constexpr Trait kExpectsException{"expects-exception"};
  const Class* type = reference.body() == nullptr ? reference.interface_type().resolved() : nullptr;
  const Method* implemented = type != nullptr ? type->find_method(reference.interface_method()) : nullptr;
  return implemented != nullptr && implemented->result().is_void() && !type->has(kExpectsException);
}

/// An exception's constructor, or a helper that only builds one. One that also logs or stores it may be called for
/// that.
inline bool makes_exception(const Method& method, const Facts& facts) {
  if (method.is_constructor()) return method.owner().is_a(kThrowable);
  const ir::Graph* body = method.is_input() && method.result().is_a(kThrowable) ? method.body() : nullptr;
  if (body == nullptr || body->has<ir::PutField>() || body->has<ir::Throw>() || !body->has<ir::New>()) return false;
  return facts.overriders(method).empty() && body->nodes<ir::Call>().all([&](ir::Call call) {
    return call.is_constructor() || facts.likely_summary(call).has(Behaviour::kPure);
  });
}

}  // namespace results
}  // namespace jscan::detectors
