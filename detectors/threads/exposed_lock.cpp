#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kMethod{"USO_UNSAFE_METHOD_SYNCHRONIZATION"};
constexpr RuleId kStaticMethod{"USO_UNSAFE_STATIC_METHOD_SYNCHRONIZATION"};
constexpr RuleId kVisible{"USO_UNSAFE_OBJECT_SYNCHRONIZATION"};
constexpr RuleId kInheritable{"USO_UNSAFE_INHERITABLE_OBJECT_SYNCHRONIZATION"};
constexpr RuleId kAccessible{"USO_UNSAFE_ACCESSIBLE_OBJECT_SYNCHRONIZATION"};
constexpr RuleId kExposedBySubclass{"USO_UNSAFE_EXPOSED_OBJECT_SYNCHRONIZATION"};
constexpr RuleId kVisibleBacking{"USBC_UNSAFE_SYNCHRONIZATION_WITH_BACKING_COLLECTION"};
constexpr RuleId kInheritableBacking{"USBC_UNSAFE_SYNCHRONIZATION_WITH_INHERITABLE_BACKING_COLLECTION"};
constexpr RuleId kAccessibleBacking{"USBC_UNSAFE_SYNCHRONIZATION_WITH_ACCESSIBLE_BACKING_COLLECTION"};
constexpr RuleId kPublicSemaphore{"PS_PUBLIC_SEMAPHORES"};
constexpr MethodPattern kMonitorMethods{"java.lang.Object+#wait|notify|notifyAll"};
constexpr Trait kViewsCollection{"views-collection"};

/// The methods that hand a field's object out or replace it.
struct Exposure {
  const Field* field = nullptr;
  const Method* by_owner = nullptr;  ///< In the class that locks it, or one that it inherits from.
  const Method* by_subclass = nullptr;
};

/// The exposure of each field that the current class locks, found once.
class Exposures {
 public:
  Exposures(const Class& type, const Facts& facts) : type_(type), facts_(facts) {}

  Exposure of(const Field& field) {
    const auto place =
        std::lower_bound(known_.begin(), known_.end(), &field,
                         [](const Exposure& one, const Field* key) { return std::less<>()(one.field, key); });
    return place != known_.end() && place->field == &field ? *place : *known_.insert(place, find(field));
  }

 private:
  Exposure find(const Field& field) const {
    Exposure exposure{&field};
    for (const ir::FieldAccess access : facts_.accesses(field)) {
      const Method& method = access.method();
      if (method.is_private() || method.is_initialiser() || !is_shared(access, facts_)) continue;
      if (!access.is_write() && !access.uses().any([](ir::Node use) { return use.is<ir::Return>(); })) continue;
      const bool is_above = type_.inherits_from(method.owner()) || &method.owner() == &field.owner();
      if (!is_above && !method.owner().inherits_from(type_)) continue;
      const Method*& first = is_above ? exposure.by_owner : exposure.by_subclass;
      if (first == nullptr) first = &method;
    }
    return exposure;
  }

  const Class& type_;
  const Facts& facts_;
  std::vector<Exposure> known_;
};

bool is_inheritable(const Field& field) {
  return field.is_package_private() || (field.is_protected() && !field.owner().is_final());
}

void check_backing(ir::MonitorEnter enter, Context& context) {
  for (const ir::Value origin : origins(enter.input(), context.facts())) {
    const auto view = origin.as<ir::Call>();
    const Field* backing = view && view->has(kViewsCollection) ? field_read_by(view->operand(0)) : nullptr;
    if (backing == nullptr || backing->is_generated()) continue;
    const auto report = [&](const RuleId& rule) {
      return context.report(rule, enter).with("lock", enter.input()).with("backing", *backing);
    };
    if (const Method* method = context.class_analysis<Exposures>().of(*backing).by_owner) {
      report(kAccessibleBacking).with("method", *method);
    } else if (backing->is_public() || is_inheritable(*backing)) {
      report(backing->is_public() ? kVisibleBacking : kInheritableBacking);
    }
    return;
  }
}

void check_monitor(ir::MonitorEnter enter, Context& context) {
  const Field* field = enter.input().field() != nullptr ? enter.input().field()->target() : nullptr;
  if (field == nullptr || field->is_generated()) return;
  const Exposure exposure = context.class_analysis<Exposures>().of(*field);
  if (exposure.by_subclass != nullptr) {
    context.report(kExposedBySubclass, *exposure.by_subclass).with("field", *field).note(enter, "it is locked here");
  }
  if (exposure.by_owner != nullptr) {
    context.report(kAccessible, enter).with("field", *field).with("method", *exposure.by_owner);
  }
  if (field->is_public() || (!field->is_private() && &field->owner() != &context.current_class())) {
    context.report(kVisible, enter).with("field", *field);
  } else if (is_inheritable(*field)) {
    context.report(kInheritable, enter).with("field", *field);
  }
}

void check_synchronized_methods(const Class& type, Context& context) {
  const auto is_open = [](const Method& method) { return method.is_synchronized() && method.is_public(); };
  const auto methods = type.methods();
  if (std::none_of(methods.begin(), methods.end(), is_open)) return;
  const auto source = std::find_if(methods.begin(), methods.end(), [&](const Method& method) {
    return !method.is_private() && !method.is_generated() && method.result() == type.type();
  });
  for (const Method& method : methods) {
    if (!is_open(method)) continue;
    if (method.is_static()) {
      context.report(kStaticMethod, method).with("class", type);
    } else if (source != methods.end()) {
      context.report(kMethod, method).with("class", type).with("source", *source);
    }
  }
}

void check_signal(ir::Call call, Context& context) {
  if (!call.is_on_this() || !context.current_class().is_exported() || !locks_of(context).is_locked(call)) return;
  context.report(kPublicSemaphore, call).with("class", context.current_class());
}

}  // namespace

void register_exposed_lock(Registry& registry) {
  registry.detector({kVisible, kInheritable, kAccessible, kExposedBySubclass}).on(check_monitor);
  registry.detector({kVisibleBacking, kInheritableBacking, kAccessibleBacking}).on(check_backing);
  registry.detector({kMethod, kStaticMethod}).on(check_synchronized_methods);
  registry.detector({kPublicSemaphore}).on(kMonitorMethods, check_signal);
}

}  // namespace jscan::detectors
