#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kMutableField{"MSF_MUTABLE_SERVLET_FIELD"};
constexpr RuleId kServletField{"MTIA_SUSPECT_SERVLET_INSTANCE_FIELD"};
constexpr RuleId kActionField{"MTIA_SUSPECT_STRUTS_INSTANCE_FIELD"};
constexpr Trait kServlet{"shared-servlet"};
constexpr Trait kSingleThreaded{"single-threaded-servlet"};
constexpr Trait kAction{"shared-action"};
constexpr Trait kRequest{"web-request"};

bool handles_request(const Method& method) {
  for (std::size_t i = 0; i < method.parameter_count(); ++i) {
    if (method.parameter(i).has(kRequest)) return true;
  }
  return false;
}

// Requests that race to fill a field on first use, or to set a flag for good, mostly store the same.
bool is_set_once(ir::FieldAccess write) {
  const std::vector<ir::Edge> guards = ir::guards(write.block(), 4);
  return std::any_of(guards.begin(), guards.end(), [&](ir::Edge guard) {
    const auto tested = found_unset(guard);
    return tested && is_read_of(*tested, write);
  });
}

void check_field(const Field& field, bool is_servlet, Context& context) {
  FirstAccess anywhere;
  FirstAccess for_request;
  for (const ir::FieldAccess access : context.facts().accesses(field)) {
    if (!access.is_write() || !is_shared(access, context.facts()) || locks_of(context).is_locked(access)) continue;
    anywhere.offer(access);
    if (handles_request(access.method().source_method()) && !is_set_once(access)) for_request.offer(access);
  }
  if (!anywhere) return;
  // Other writes are mostly setters, which the container calls before the first request.
  const ir::FieldAccess write = for_request ? *for_request : *anywhere;
  const Confidence confidence = for_request ? Confidence::kMedium : Confidence::kLow;
  context.report(is_servlet ? kServletField : kActionField, write).with("field", field).confidence(confidence);
  if (is_servlet && !field.is_volatile())
    context.report(kMutableField, write).with("field", field).confidence(confidence);
}

void check_class(const Class& type, Context& context) {
  if (type.fields().empty()) return;
  const bool is_servlet = type.has(kServlet) && !type.has(kSingleThreaded);
  if (!is_servlet && !type.has(kAction)) return;
  for (const Field& field : type.fields()) {
    if (!field.is_static() && !field.is_final()) check_field(field, is_servlet, context);
  }
}

}  // namespace

void register_servlet_state(Registry& registry) {
  registry.detector({kMutableField, kServletField, kActionField}).on(check_class);
}

}  // namespace jscan::detectors
