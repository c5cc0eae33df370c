#include <algorithm>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNotRestored{"SE_TRANSIENT_FIELD_NOT_RESTORED"};
constexpr RuleId kNeedlessTransient{"SE_TRANSIENT_FIELD_OF_NONSERIALIZABLE_CLASS"};

constexpr MethodPattern kRunsOnReading{"*#readObject|readResolve|readExternal|readObjectNoData|validateObject"};
constexpr std::size_t kMaxCallers = 64;

bool takes_object_stream(const Method& method) {
  return method.descriptor().find("Ljava/io/ObjectInput") != std::string_view::npos;
}

/// Searches the callers of the methods that set the field for one that runs while an object is read.
bool is_set_on_reading(const Field& field, const Facts& facts) {
  std::vector<const Method*> reached;
  const auto add = [&](const Method& method) {
    if (method.is_initialiser() || reached.size() == kMaxCallers) return;
    if (std::ranges::find(reached, &method) == reached.end()) reached.push_back(&method);
  };
  for (const ir::FieldAccess access : facts.accesses(field)) {
    if (access.is_write()) add(access.method().source_method());
  }
  for (std::size_t next = 0; next < reached.size();) {  // The list grows meanwhile.
    const Method& method = *reached[next++];
    if (method.matches(kRunsOnReading) || takes_object_stream(method)) return true;
    for (const Method* above : facts.overridden(method)) add(*above);
    for (const ir::Node caller : facts.callers(method)) {
      if (takes_object_stream(caller.method()) || caller.method().matches(kRunsOnReading)) return true;
      if (caller.method().owner().inherits_from(field.owner()) ||
          field.owner().inherits_from(caller.method().owner())) {
        add(caller.method().source_method());
      }
    }
  }
  return false;
}

bool is_default_value(ir::Value value) { return value.is_null() || value.integer() == 0 || value.real() == 0.0; }

bool is_tested_for_default(ir::FieldAccess read) {
  return read.uses().any([](ir::Node use) {
    const auto branch = use.as<ir::Branch>();
    return branch && (is_default_value(branch->left()) || is_default_value(branch->right()));
  });
}

/// Does the method, or a helper that it calls, give the field a value?
bool fills(const Method& method, const Field& field) {
  return any_reached_body(
      method, [](ir::Call call) { return call.is_on_this(); },
      [&](const ir::Graph& body) {
        return body.nodes<ir::PutField>().any(
            [&](ir::PutField write) { return write.target() == &field && !is_default_value(write.stored()); });
      });
}

/// How the inputs use a field.
struct Usage {
  Usage(const Field& field, const Facts& facts) {
    constexpr int kMaxTests = 8;
    for (const ir::FieldAccess access : facts.accesses(field)) {
      const Method& method = access.method();
      if (const auto write = access.as<ir::PutField>()) {
        (method.is_constructor() ? is_set_in_constructor : is_set_later) |= !is_default_value(write->stored());
        starts_at_constant |=
            method.is_constructor() && write->stored().is_constant() && !is_default_value(write->stored());
      } else if (!method.is_constructor()) {
        is_read = true;
        if (is_tested_for_default(access) && ++tests <= kMaxTests) is_set_when_missing |= fills(method, field);
      }
    }
  }

  int tests = 0;  ///< For null or zero.
  bool is_read = false;
  bool is_set_in_constructor = false;
  bool is_set_later = false;
  bool starts_at_constant = false;
  bool is_set_when_missing = false;
};

void check_restored(const Field& field, Context& context) {
  const Class& type = field.owner();
  const Facts& facts = context.facts();
  // An externalizable object is built by its constructor.
  if (type.is_a(kExternalizable) || !is_written_itself(type) || is_substituted_by(type, "readResolve")) return;
  const Usage usage(field, facts);
  if (!usage.is_read || usage.is_set_when_missing || !(usage.is_set_in_constructor || usage.is_set_later)) return;
  if (facts.may_be_used_unseen(field) || is_set_on_reading(field, facts)) return;

  const bool will_fail =
      usage.is_set_in_constructor && usage.tests == 0 && (field.type().is_reference() || usage.starts_at_constant);
  context.report(kNotRestored, field)
      .with("field", field)
      .with("class", type)
      .confidence(will_fail && !type.is_abstract() ? Confidence::kMedium : Confidence::kLow);
}

void check_needless_modifier(const Field& field, Context& context) {
  const Class& type = field.owner();
  // Other serializers heed the modifier too, and annotations hint at one.
  const auto is_marked = [](const Declaration& declaration) {
    return std::ranges::any_of(declaration.annotations(), &Annotation::is_visible);
  };
  if (type.is_abstract() || !type.is_complete() || is_marked(type) || is_marked(field)) return;
  if (!context.facts().subtypes(type).empty()) return;
  context.report(kNeedlessTransient, field).with("field", field).with("class", type);
}

void check_transient(const Field& field, Context& context) {
  if (!field.is_transient() || field.is_static()) return;
  if (field.owner().is_a(kSerializable)) {
    check_restored(field, context);
  } else {
    check_needless_modifier(field, context);
  }
}

}  // namespace

void register_lost_transient_field(Registry& registry) {
  registry.detector({kNotRestored, kNeedlessTransient}).on(check_transient);
}

}  // namespace jscan::detectors
