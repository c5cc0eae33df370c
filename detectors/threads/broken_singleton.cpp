#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kUnsynchronizedGetter{"SING_SINGLETON_GETTER_NOT_SYNCHRONIZED"};
constexpr RuleId kOpenConstructor{"SING_SINGLETON_HAS_NONPRIVATE_CONSTRUCTOR"};
constexpr RuleId kCloneable{"SING_SINGLETON_IMPLEMENTS_CLONEABLE"};
constexpr RuleId kInheritsCloneable{"SING_SINGLETON_INDIRECTLY_IMPLEMENTS_CLONEABLE"};
constexpr RuleId kCloneMethod{"SING_SINGLETON_IMPLEMENTS_CLONE_METHOD"};
constexpr RuleId kSerializable{"SING_SINGLETON_IMPLEMENTS_SERIALIZABLE"};
constexpr ClassName kCloneableType{"java.lang.Cloneable"};
constexpr ClassName kSerializableType{"java.io.Serializable"};

struct Singleton {
  ir::PutField creation;
  const Method* getter;
};

const Field* only_instance_field(const Class& type) {
  const Field* found = nullptr;
  for (const Field& field : type.fields()) {
    if (!field.is_static() || field.descriptor().size() != type.name().size() + 2 || field.type() != type.type())
      continue;
    if (found != nullptr) return nullptr;
    found = &field;
  }
  return found;
}

// A class that makes further instances of itself has a shared default, and is no singleton.
bool makes_one_instance(const Class& type, const Facts& facts) {
  std::size_t count = 0;
  for (const Method& method : type.methods()) {
    if (!method.is_constructor()) continue;
    for (const ir::Node site : facts.callers(method)) {
      const bool is_own = &site.method().owner().top_level() == &type.top_level();
      // A copy is what the rules about `clone` report.
      if (site.method().matches("*#clone()")) continue;
      if (is_own && (site.is<ir::Lambda>() || site.operand(0).is<ir::New>())) ++count;
    }
  }
  return count == 1;
}

std::optional<Singleton> singleton_in(const Class& type, const Facts& facts) {
  const Field* field = type.is_enum() || type.is_abstract() ? nullptr : only_instance_field(type);
  if (field == nullptr || !field->is_private()) return std::nullopt;
  const auto subtypes = facts.subtypes(type);
  const auto is_own = [&](const Class* subtype) { return &subtype->top_level() == &type.top_level(); };
  if (std::any_of(subtypes.begin(), subtypes.end(), is_own)) return std::nullopt;
  std::optional<ir::PutField> creation;
  const Method* getter = nullptr;
  for (const ir::FieldAccess access : facts.accesses(*field)) {
    const Method& method = access.method();
    if (const auto write = access.as<ir::PutField>()) {
      if (write->stored().is<ir::New>() && write->stored().type() == type.type()) creation = write;
    } else if (&method.owner() == &type && method.is_static() && !method.is_private() && !method.is_generated()) {
      const std::vector<ir::Node> uses = ir::uses_behind_phis(access);
      if (std::any_of(uses.begin(), uses.end(), [](ir::Node use) { return use.is<ir::Return>(); })) getter = &method;
    }
  }
  if (!creation || getter == nullptr || !makes_one_instance(type, facts)) return std::nullopt;
  return Singleton{*creation, getter};
}

void check_copies(const Class& type, Context& context) {
  const Method* clone = type.method("clone");
  if (clone != nullptr && (clone->parameter_count() != 0 || clone->body() == nullptr)) clone = nullptr;
  const bool refuses = clone != nullptr && clone->body()->nodes<ir::Return>().all([](ir::Return exit) {
    return exit.returned() && (exit.returned()->is_this() || exit.returned()->field() != nullptr);
  });
  if (refuses) return;
  const auto direct = type.interfaces();
  if (std::any_of(direct.begin(), direct.end(), [](const Class* one) { return one->is(kCloneableType); })) {
    context.report(kCloneable, type).with("class", type);
  } else if (type.is_a(kCloneableType)) {
    context.report(kInheritsCloneable, type).with("class", type);
  } else if (clone != nullptr) {
    context.report(kCloneMethod, *clone).with("class", type);
  }
}

void check_class(const Class& type, Context& context) {
  const auto singleton = singleton_in(type, context.facts());
  if (!singleton) return;
  const ir::PutField creation = singleton->creation;
  if (!is_construction(creation.method(), context.facts()) && !locks_of(context).is_locked(creation)) {
    context.report(kUnsynchronizedGetter, *singleton->getter).with("class", type).note(creation, "it is created here");
  }

  const Method* open = nullptr;
  bool has_private = false;
  bool takes_values = false;
  int public_count = 0;
  for (const Method& method : type.methods()) {
    if (!method.is_constructor() || method.is_synthetic()) continue;
    has_private = has_private || method.is_private();
    takes_values = takes_values || (method.is_public() && method.parameter_count() != 0);
    public_count += method.is_public() ? 1 : 0;
    if (!method.is_private()) open = &method;
  }
  // A choice of public constructors is an offer to make more.
  if (public_count > 1) return;
  // Inside a class that is itself hidden, it makes no difference whether a helper's constructor is.
  if (open != nullptr && (type.outer() == nullptr || type.outer()->is_exported())) {
    // A default constructor is nobody's code, so the class takes the finding.
    (open->is_generated() ? context.report(kOpenConstructor, type) : context.report(kOpenConstructor, *open))
        .with("class", type)
        .confidence(takes_values && !has_private ? Confidence::kLow : Confidence::kMedium);
  }
  // A constructor that takes values is mostly there to make other instances: the shared one is only a default.
  if (takes_values && !has_private) return;
  check_copies(type, context);
  if (type.is_a(kSerializableType) && type.is_complete() && type.find_method("readResolve") == nullptr &&
      type.find_method("writeReplace") == nullptr) {
    context.report(kSerializable, type).with("class", type);
  }
}

}  // namespace

void register_broken_singleton(Registry& registry) {
  registry
      .detector({kUnsynchronizedGetter, kOpenConstructor, kCloneable, kInheritsCloneable, kCloneMethod, kSerializable})
      .on(check_class);
}

}  // namespace jscan::detectors
