// A question is about one part of a type, such as "the first type argument as a `List`". It is followed through the
// declared type until an annotation or a default answers it, or until it meets a type variable. Then it becomes a
// question about the type of the receiver.
#include <algorithm>
#include <atomic>
#include <variant>

#include <jscan/analysis/generics.hpp>
#include <jscan/analysis/null_contracts.hpp>

#include "facts/signature_text.hpp"
#include "program/state.hpp"

namespace jscan {
namespace {

constexpr int kMostSteps = 48;
// JVMS 4.7.20
constexpr std::uint8_t kSupertype = 0x10, kClassBound = 0x11, kMethodBound = 0x12;
constexpr std::uint16_t kSuperclass = 0xFFFF;
constexpr std::uint8_t kIntoArray = 0, kIntoArgument = 3;
constexpr std::size_t kElement = 256;

/// To a type argument of the type as a `generic`, or without that to an array's element.
struct Step {
  const Class* generic = nullptr;
  std::size_t argument = kElement;
};
/// The next step is the last.
using Path = std::vector<Step>;

/// A contract, or else the type variable that decides and the path that is left.
struct Outcome {
  NullContract contract;
  std::string_view variable;
  Path rest;
};

/// What gives a member's class its type arguments: nothing, an object, or a subclass.
using Holder = std::variant<std::monostate, ir::Value, const Class*>;

/// Where a type is written: in a slot, or among the supertypes of a class.
struct Site {
  const Class& type;
  std::optional<Slot> slot;
  std::uint16_t supertype = 0;
};

Nullability nullability_of(When when) {
  return when == When::kAlways    ? Nullability::kNonNull
         : when == When::kUnknown ? Nullability::kTolerant
                                  : Nullability::kNullable;
}

/// Steps into nested types and the bounds of wildcards lead to the same value.
bool is_at(const Annotation& annotation, std::span<const std::size_t> position) {
  std::size_t matched = 0;
  for (std::size_t i = 0; i + 1 < annotation.type_path.size(); i += 2) {
    const std::uint8_t kind = annotation.type_path[i];
    if (kind != kIntoArray && kind != kIntoArgument) continue;
    const std::size_t step = kind == kIntoArray ? kElement : annotation.type_path[i + 1];
    if (matched == position.size() || position[matched++] != step) return false;
  }
  return matched == position.size();
}

std::optional<When> written_inside(const Site& site, std::span<const std::size_t> position) {
  const std::span<const Annotation> all = site.slot ? site.slot->member().annotations() : site.type.annotations();
  for (const Annotation& one : all) {
    const bool is_here =
        site.slot ? site.slot->bears(one) : one.raw_target == kSupertype && one.index == site.supertype;
    if (!is_here || !is_at(one, position)) continue;
    // Before `String[]`, an annotation for both declarations and types is compiled as both, and means the array.
    const auto is_twin = [&](const Annotation& other) {
      return other.raw_target == 0 && other.type == one.type && site.slot->bears(other);
    };
    if (site.slot && position.back() == kElement && std::any_of(all.begin(), all.end(), is_twin)) return When::kUnknown;
    if (const std::optional<When> when = when_non_null(one)) return when;
  }
  return std::nullopt;
}

GenericType type_in(Slot slot) {
  const std::string_view signature = signature_of(slot);
  if (signature.empty()) return {slot.type(), {}, {}};
  return parse_type_signature(signature, slot.member().owner().loader()).value_or(GenericType());
}

std::optional<ir::Lambda> creator_of(const Method& body, const Facts& facts) {
  const std::span<const ir::Node> creators = body.is_lambda_body() ? facts.callers(body) : std::span<const ir::Node>();
  return creators.empty() ? std::nullopt : creators.front().as<ir::Lambda>();
}

/// The slot of the interface's method that a slot of a lambda's body stands for.
std::optional<Slot> implemented_by(Slot slot, const Facts& facts) {
  const std::optional<ir::Lambda> lambda = creator_of(*slot.method, facts);
  const Class* type = lambda ? lambda->interface_type().resolved() : nullptr;
  if (!lambda || type == nullptr || type->origin() == Class::Origin::kJdk) return std::nullopt;
  const int captured = static_cast<int>(lambda->operand_count()) - (slot.method->is_static() ? 0 : 1);
  const Method* method = type->find_method(lambda->interface_method());
  if (method == nullptr || !method->is_abstract() ||
      static_cast<int>(method->parameter_count()) + captured != static_cast<int>(slot.method->parameter_count()))
    return std::nullopt;
  if (slot.parameter == Slot::kWhole) return Slot::of(*method);
  return slot.parameter >= captured ? std::optional(Slot::of(*method, slot.parameter - captured)) : std::nullopt;
}

/// Some compilers do not copy a component's annotations to the members that they make for it.
Slot as_annotated(Slot slot) {
  const Class& owner = slot.member().owner();
  if (slot.method == nullptr || !owner.is_record() || !slot.method->annotations().empty()) return slot;
  const std::span<const classfile::Member> components = owner.file().record_components;
  const Field* field = nullptr;
  if (slot.parameter == Slot::kWhole) {
    if (slot.method->is_generated()) field = owner.field(slot.method->name());
  } else if (slot.method->is_constructor() && slot.method->parameter_count() == components.size()) {
    field = owner.field(components[static_cast<std::size_t>(slot.parameter)].name);
  }
  return field != nullptr && field->type() == slot.type() ? Slot::of(*field) : slot;
}

/// With `@Contract("!null -> !null")`, the arguments decide.
bool has_conditional_result(const Method& method) {
  return std::any_of(method.annotations().begin(), method.annotations().end(), [](const Annotation& one) {
    const classfile::AnnotationValue* clauses = one.simple_name() == "Contract" ? one.element("value") : nullptr;
    return clauses != nullptr && (clauses->text.find("!null") != std::string_view::npos ||
                                  clauses->text.find("param") != std::string_view::npos);
  });
}

Holder object_of(ir::Node access) {
  const auto call = access.as<ir::Call>();
  const auto field = access.as<ir::FieldAccess>();
  const bool has_object = (call && !call->is_static()) || (field && !field->is_static());
  return has_object ? Holder(access.operand(0)) : Holder();
}

/// Is more asked of it than to be handed on as an `Object`?
bool is_more_than_object(ir::Node node) {
  return node.uses().any([&](ir::Use use) {
    if (const auto used = use.dereferenced(); used && used->id() == node.id()) return true;
    return use.operands().any([&](ir::Value one) {
      const bool may_be_narrower = one.id() == node.id() && (one.direct() != node || node.is<ir::ArrayLoad>());
      return may_be_narrower && !one.type().is("java.lang.Object");
    });
  });
}

bool may_be_declared_nullable(Slot slot, const Qualifiers& qualifiers) {
  const Class& owner = slot.member().owner();
  if (owner.origin() == Class::Origin::kJdk) return false;
  if (is_annotated_nullable(slot) || owner.is_record() || (slot.method != nullptr && slot.method->is_lambda_body()))
    return true;
  return (qualifiers.has_jsr305() || !qualifiers.is_null_marked(owner)) && !qualifiers.of(slot).empty();
}

// NOLINTBEGIN(misc-no-recursion): `kMostSteps` limits it.
class Question {
 public:
  Question(const Facts& facts, const Qualifiers& qualifiers) : facts_(facts), qualifiers_(qualifiers) {}

  NullContract finish(NullContract contract) const {
    // An unmarked `V get(Object)` may return null whatever `V` is.
    if (has_unmarked_use_ && contract.is(Nullability::kNonNull)) return {};
    contract.is_derived = is_derived_;
    return contract;
  }

  NullContract from_inside(Slot slot, Path path) {
    if (slot.method != nullptr && slot.method->is_lambda_body()) {
      const std::optional<Slot> implemented = implemented_by(slot, facts_);
      return implemented ? from_outside(*implemented, {}, std::move(path)) : NullContract();
    }
    const Outcome outcome = in_slot(slot, std::move(path));
    if (outcome.variable.empty() || !outcome.rest.empty()) return outcome.contract;
    return of_variable(outcome.variable, slot.method, slot.member().owner());
  }

  NullContract from_outside(Slot slot, Holder holder, Path path) {
    Outcome outcome = in_slot(slot, std::move(path));
    if (outcome.variable.empty()) return outcome.contract;
    const Class& owner = slot.member().owner();
    if (outcome.rest.empty() && !has_unmarked_use_) {
      const NullContract bound = of_variable(outcome.variable, slot.method, owner);
      if (bound.is(Nullability::kNonNull)) return bound;
    }
    // What a method's own variable stands for was inferred, and is not recorded.
    if (holder.index() == 0 || find_type_parameter(slot.member().signature(), outcome.variable)) return {};
    const std::optional<TypeParameter> declared = find_type_parameter(owner.signature(), outcome.variable);
    if (!declared) return {};
    outcome.rest.push_back({&owner, declared->position});
    if (const auto* object = std::get_if<ir::Value>(&holder)) return of_value(*object, std::move(outcome.rest));
    return of_this(*std::get<const Class*>(holder), std::move(outcome.rest));
  }

  NullContract of_value(ir::Value value, Path path) {
    if (--steps_left_ < 0) return {};
    is_derived_ |= !path.empty();
    if (value.is_this()) return of_this(value.method().owner(), std::move(path));
    if (const auto load = value.as<ir::ArrayLoad>()) {
      path.emplace_back();
      return of_value(load->array(), std::move(path));
    }
    const std::optional<Slot> slot = slot_read_by(value);
    if (!slot) return {};
    if (value.is<ir::Parameter>()) {
      const auto lambda = creator_of(value.method(), facts_);
      if (!lambda || value.id() >= lambda->operand_count()) return from_inside(*slot, std::move(path));
      // A captured value keeps its type arguments. Whether it may be null depends on the tests before the lambda.
      const bool is_whole = path.empty();
      const NullContract outside = of_value(lambda->operand(value.id()), std::move(path));
      return !is_whole || outside.is(Nullability::kNonNull) ? outside : NullContract();
    }
    if (path.empty() && slot->method != nullptr && has_conditional_result(*slot->method)) return {};
    return from_outside(*slot, object_of(value), std::move(path));
  }

 private:
  NullContract of_this(const Class& type, Path path) {
    if (path.empty() || path.back().generic == nullptr) return {};
    const Outcome outcome = as_own_variable(type, std::move(path));
    if (outcome.variable.empty() || !outcome.rest.empty()) return outcome.contract;
    return of_variable(outcome.variable, nullptr, type);
  }

  Outcome in_slot(Slot slot, Path path) {
    slot = as_annotated(slot);
    const Site site{slot.member().owner(), slot};
    if (!path.empty()) return in_type(site, type_in(slot), std::move(path));

    const bool is_marked = qualifiers_.is_null_marked(slot);
    const std::vector<Qualifier> all = is_marked ? qualifiers_.stated(slot) : qualifiers_.of(slot);
    const auto said =
        std::find_if(all.begin(), all.end(), [](const Qualifier& one) { return one.type == Qualifier::kNonNull; });
    if (said != all.end() && !said->is_default) return {{nullability_of(said->when)}, {}, {}};
    const Type erasure = slot.type();
    // Null is the only `Void` there is.
    if (!erasure.is_reference() || erasure.is("java.lang.Void")) return {};
    if (said != all.end()) return {{nullability_of(said->when), true}, {}, {}};
    return unannotated({erasure, variable_in(signature_of(slot)), {}}, is_marked);
  }

  Outcome unannotated(const GenericType& type, bool is_marked) {
    has_unmarked_use_ |= !is_marked;
    if (!type.variable.empty()) return {{}, type.variable, {}};
    return {{type.erasure.is_reference() ? Nullability::kNonNull : Nullability::kUnspecified, true}, {}, {}};
  }

  Outcome in_type(const Site& site, GenericType type, Path path) {
    std::vector<std::size_t> position;
    for (; !path.empty(); path.pop_back()) {
      if (!type.variable.empty()) return {{}, type.variable, std::move(path)};
      if (path.back().generic == nullptr) {
        type.erasure = type.erasure.element();
        position.push_back(kElement);
        continue;
      }
      const Class* here = type.erasure.resolved();
      if (here == nullptr || --steps_left_ < 0) return {};
      if (here->name() != path.back().generic->name()) {
        Outcome above = in_supertypes(*here, std::move(path));
        const std::optional<TypeParameter> own = find_type_parameter(here->signature(), above.variable);
        if (!own) return {above.contract, {}, {}};
        path = std::move(above.rest);
        path.push_back({here, own->position});
      }
      if (path.back().argument >= type.arguments.size()) return {};
      position.push_back(path.back().argument);
      type = GenericType(std::move(type.arguments[position.back()]));
    }
    if (const std::optional<When> when = written_inside(site, position)) return {{nullability_of(*when)}, {}, {}};
    return unannotated(type,
                       site.slot ? qualifiers_.is_null_marked(*site.slot) : qualifiers_.is_null_marked(site.type));
  }

  Outcome as_own_variable(const Class& type, Path path) {
    const Step step = path.back();
    if (type.name() != step.generic->name()) return in_supertypes(type, std::move(path));
    const std::optional<GenericDeclaration> declared = parse_type_parameters(type.signature(), type.loader());
    if (!declared || step.argument >= declared->variables.size()) return {};
    path.pop_back();
    return {{}, declared->variables[step.argument], std::move(path)};
  }

  Outcome in_supertypes(const Class& type, Path path) {
    std::optional<GenericDeclaration> declared = parse_declaration_signature(type.signature(), type.loader());
    for (std::size_t i = 0; declared && i < declared->types.size(); ++i) {
      const Class* parent = declared->types[i].erasure.resolved();
      if (parent == nullptr || parent->is_subtype_of(*path.back().generic) != Answer::kYes) continue;
      const Site site{type, std::nullopt, i == 0 ? kSuperclass : static_cast<std::uint16_t>(i - 1)};
      return in_type(site, std::move(declared->types[i]), std::move(path));
    }
    return {};
  }

  /// Goes by the bound of the nearest variable of that name.
  NullContract of_variable(std::string_view name, const Method* method, const Class& type) {
    if (--steps_left_ < 0) return {};
    const std::optional<TypeParameter> declared =
        find_type_parameter(method != nullptr ? method->signature() : type.signature(), name);
    if (!declared) {
      if (method != nullptr) return of_variable(name, nullptr, type);
      return type.outer() != nullptr ? of_variable(name, type.enclosing_method(), *type.outer()) : NullContract();
    }
    for (const Annotation& one : method != nullptr ? method->annotations() : type.annotations()) {
      const bool is_bound = one.raw_target == (method != nullptr ? kMethodBound : kClassBound) &&
                            one.index / 256U == declared->position && is_at(one, {});
      if (const auto when = is_bound ? when_non_null(one) : std::nullopt)
        return {*when == When::kAlways ? Nullability::kNonNull : Nullability::kParametric};
    }
    if (!(method != nullptr ? qualifiers_.is_null_marked(Slot::of(*method)) : qualifiers_.is_null_marked(type)))
      return {};
    const std::string_view bound = declared->bounding_variable;
    return bound.empty() ? NullContract{Nullability::kNonNull, true} : of_variable(bound, method, type);
  }

  const Facts& facts_;
  const Qualifiers& qualifiers_;
  int steps_left_ = kMostSteps;
  bool has_unmarked_use_ = false;
  bool is_derived_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

/// What is known of the inputs' fields and results, which are read again and again.
class NullContracts::Memo {
 public:
  explicit Memo(const Facts& facts)
      : qualifiers_(facts.get<Qualifiers>()),
        of_fields_(facts.program().state().field_count),
        of_results_(facts.program().state().method_count) {}

  const Qualifiers& qualifiers() const { return qualifiers_; }

  template <class FieldOrMethod>
  bool may_be_declared_nullable(const FieldOrMethod* member) const {
    if (member == nullptr) return false;
    const Slot slot = Slot::of(*member);
    if (!member->is_input()) return jscan::may_be_declared_nullable(slot, qualifiers_);
    std::atomic<Known>& kept = (slot.field != nullptr ? of_fields_ : of_results_)[member->index()];
    Known known = kept.load(std::memory_order_relaxed);
    if (known == Known::kNotYet) {
      known = jscan::may_be_declared_nullable(slot, qualifiers_) ? Known::kYes : Known::kNo;
      kept.store(known, std::memory_order_relaxed);
    }
    return known == Known::kYes;
  }

 private:
  enum class Known : std::uint8_t { kNotYet, kNo, kYes };

  const Qualifiers& qualifiers_;
  mutable std::vector<std::atomic<Known>> of_fields_;
  mutable std::vector<std::atomic<Known>> of_results_;
};

NullContracts::NullContracts(const Facts& facts)
    : facts_(facts), memo_(facts.get<Memo>()), qualifiers_(memo_.qualifiers()) {}

NullContract NullContracts::declared(Slot slot) const {
  Question question(facts_, qualifiers_);
  return question.finish(question.from_inside(slot, {}));
}

NullContract NullContracts::inherited(Slot slot, const Class& heir) const {
  Question question(facts_, qualifiers_);
  return question.finish(question.from_outside(slot, &heir, {}));
}

NullContract NullContracts::of(ir::Value value) const {
  Question question(facts_, qualifiers_);
  return question.finish(question.of_value(value, {}));
}

NullContract NullContracts::required(ir::Node use, std::size_t operand) const {
  const std::optional<Slot> slot = slot_written_by(use, operand);
  if (!slot || slot->member().owner().origin() == Class::Origin::kJdk) return {};
  if (use.is<ir::Return>()) return has_conditional_result(use.method()) ? NullContract() : declared(*slot);
  Question question(facts_, qualifiers_);
  return question.finish(question.from_outside(*slot, object_of(use), {}));
}

std::vector<ir::Value> NullContracts::that_may_admit_null(const ir::Graph& graph) const {
  const Method& method = graph.method();
  // Elements and type variables are followed only in code that has opted in. A variable that admits null has the bound
  // `Object`, with rare exceptions.
  const bool is_marked = qualifiers_.is_null_marked(method.owner());
  std::vector<ir::Value> found;
  const auto consider = [&](ir::Node node, bool is_declared, bool may_be_variable) {
    if (is_declared || (is_marked && may_be_variable && is_more_than_object(node))) found.push_back(node.value());
  };

  const bool may_be_annotated = !is_marked || !method.annotations().empty() || qualifiers_.has_jsr305() ||
                                method.is_lambda_body() || method.owner().is_record();
  std::string_view types = method.descriptor().substr(1);
  for (const ir::Parameter parameter : graph.entry().nodes<ir::Parameter>()) {
    if (parameter.position() < 0) continue;
    const bool is_object = classfile::take_type(types) == "Ljava/lang/Object;";
    if (parameter.kind() != ir::Kind::kReference || !parameter.is_read()) continue;
    const Slot slot = Slot::of(method, parameter.position());
    consider(parameter, may_be_annotated && may_be_declared_nullable(slot, qualifiers_), is_object);
  }

  for (const ir::Node node : graph.nodes<ir::View<ir::Op::kCall, ir::Op::kGetField, ir::Op::kArrayLoad>>()) {
    if (node.kind() != ir::Kind::kReference || node.data().number != node.id()) continue;
    if (const auto call = node.as<ir::Call>()) {
      consider(node, memo_.may_be_declared_nullable(call->target()), call->callee().result().is("java.lang.Object"));
    } else if (const auto read = node.as<ir::GetField>()) {
      consider(node, memo_.may_be_declared_nullable(read->target()), read->field().type().is("java.lang.Object"));
    } else {
      consider(node, false, true);
    }
  }
  return found;
}

bool is_annotated_nullable(Slot slot) {
  const std::span<const Annotation> all = slot.member().annotations();
  return std::any_of(all.begin(), all.end(), [&](const Annotation& one) {
    return slot.bears(one) && is_at(one, {}) && when_non_null(one).value_or(When::kAlways) != When::kAlways;
  });
}

}  // namespace jscan
