// The parameters, results and fields that are declared not to take null, and whether their authors mean it.
#pragma once

#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/null_contracts.hpp>
#include <jscan/analysis/path_walk.hpp>
#include <jscan/strings.hpp>

#include "null_tests.hpp"

namespace jscan::detectors {

/// `return null` is all that the method says.
inline bool is_stub(ir::Return exit) {
  return !exit.method().is_lambda_body() && exit.graph().block_count() <= 2 && !exit.graph().has<ir::Call>();
}

/// The places that are declared not to take the null that is being followed.
class ContractSinks final : public NullSinks {
 public:
  ContractSinks(const Facts& facts, const NullContracts& contracts) : facts_(facts), contracts_(contracts) {}

  /// `origin` is the constant, or the value that is tested or declared nullable.
  void follow(ir::Value origin) {
    origin_ = origin;
    given_.reset();
  }

  /// What is declared of that value.
  NullContract given() const {
    if (!given_) given_ = contracts_.of(*origin_);
    return *given_;
  }

  bool refuses(ir::Node use, std::size_t operand) const override {
    if (!origin_ || use.is_generated() || !NullContracts::bind(use.method())) return false;
    const NullContract required = contracts_.required(use, operand);
    if (!required.is(Nullability::kNonNull) && !required.is(Nullability::kParametric)) return false;
    if (const auto call = use.as<ir::Call>(); call && is_expected_to_fail(*call, facts_)) return false;
    // Null is the only `Void` there is, whatever a default says of the interface that a lambda implements.
    if (required.is_default && use.is<ir::Return>() && use.method().result().is("java.lang.Void")) return false;
    if (origin_->is_null()) return true;
    // A value that keeps the same promise was tested only to be on the safe side. Null is a `T` if a `T` is null.
    return required.is(Nullability::kNonNull) ? !given().is(Nullability::kNonNull) : given().is(Nullability::kNullable);
  }

  /// An unchecked cast leaves no trace, and is the usual way to say that a type variable admits null here.
  bool is_doubtful(PathEnds::Failure failure) const {
    const NullContract required = contracts_.required(failure.node, failure.operand);
    if (required.is(Nullability::kParametric) || required.is_derived || is_cast(failure.node)) return true;
    const auto exit = failure.node.as<ir::Return>();
    if (exit && exit->returned()->is_null() && is_stub(*exit) && !facts_.overridden(exit->method()).empty())
      return true;
    // What excuses a deliberate breach of a default, `SuppressWarnings`, is not compiled either.
    const std::optional<Slot> slot = slot_written_by(failure.node, failure.operand);
    return required.is_default && slot &&
           (is_unannotated_detail(slot->member().owner()) || is_placeholder(failure) ||
            lacks_annotation(*slot, failure));
  }

 private:
  /// Is it the annotation that is missing, and not a test? The defaults from before JSpecify are rarely enforced, so
  /// they count only if the callee fails on the null. JSpecify's count unless the other side expects it.
  bool lacks_annotation(Slot slot, PathEnds::Failure failure) const {
    const auto call = failure.node.as<ir::Call>();
    if (call && facts_.likely_summary(*call).has(Effect::kRejectsNull, failure.operand)) return false;
    const bool is_in_lambda = slot.method != nullptr && slot.method->is_lambda_body();
    if (!facts_.get<Qualifiers>().is_null_marked(is_in_lambda ? Slot::of(slot.method->source_method()) : slot))
      return true;
    return (failure.node.is<ir::Return>() && keeps_laxer_promise(*slot.method)) || expects_null(slot, facts_);
  }

  /// The callers of an override go by the method that it overrides.
  bool keeps_laxer_promise(const Method& method) const {
    return std::ranges::any_of(facts_.overridden(method), [&](const Method* parent) {
      return !contracts_.inherited(Slot::of(*parent), method.owner()).is(Nullability::kNonNull);
    });
  }

  /// Generated or copied code often lies in a marked package without having been annotated.
  static bool is_unannotated_detail(const Class& type) {
    const auto is_annotated = [](const Declaration& one) {
      return std::ranges::any_of(one.annotations(), [](const Annotation& annotation) {
        return contains(annotation.simple_name(), "ull") || contains(annotation.simple_name(), "Default");
      });
    };
    return type.outer() == nullptr && !type.is_public() && !is_annotated(type) &&
           std::ranges::none_of(type.fields(), is_annotated) && std::ranges::none_of(type.methods(), is_annotated);
  }

  /// `static <T> T castNonNull(@Nullable T value) { return value; }`
  static bool is_cast(ir::Node use) {
    const Method& method = use.method();
    return use.is<ir::Return>() && method.is_static() && contains(method.signature(), ")T") && use.block().id() == 0 &&
           !use.block().nodes<ir::Call>().any([](ir::Call /*call*/) { return true; });
  }

  /// `static final Node END = new Node(null)`, which is only compared, or `static Node first = null`, which is set
  /// later.
  static bool is_placeholder(PathEnds::Failure failure) {
    if (!failure.node.method().is_static_initialiser() || !failure.node.operand(failure.operand).is_null())
      return false;
    const auto call = failure.node.as<ir::Call>();
    const Member* target = call ? call->target() : nullptr;
    if (const auto store = failure.node.as<ir::PutField>())
      return store->target() != nullptr && !store->target()->is_final();
    return call && call->is_constructor() && target != nullptr && !target->owner().is_exported() &&
           !target->owner().is_enum();
  }

  const Facts& facts_;
  NullContracts contracts_;
  std::optional<ir::Value> origin_;
  mutable std::optional<NullContract> given_;
};

}  // namespace jscan::detectors
