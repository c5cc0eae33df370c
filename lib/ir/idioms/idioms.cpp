#include "ir/idioms/idioms.hpp"

#include <algorithm>

#include "ir/idioms/languages.hpp"

namespace jscan::ir::idioms {
namespace {

using enum Opcode;

constexpr int kFirstWithUnnamedVariables = 66;  // Java 22.

void undo_at_call(Listing& listing, int at) {
  const MethodRef& callee = listing.callee(at);
  switch (callee.name_hash()) {
    case hash_of("hashCode"):
      return undo_string_switch(listing, at);
    case hash_of("getClass"):
    case hash_of("requireNonNull"):
      return undo_null_check(listing, at);
    case hash_of("isNull"):
    case hash_of("nonNull"):
      return undo_null_predicate(listing, at);
    case hash_of("iterator"):
      return undo_iterator_loop(listing, at);
    case hash_of("valueOf"):
      return undo_box_increment(listing, at);
    case hash_of("desiredAssertionStatus"):
      return undo_assertion_setup(listing, at);
    case hash_of("addSuppressed"):
      return undo_suppression(listing, at);
    case hash_of("close"):
      return undo_empty_resource(listing, at);
    case hash_of("singletonList"):
      return undo_lombok_cleanup(listing, at);
    case hash_of("$$$reportNull$$$0"):
      return undo_instrumented_null_check(listing, at);
    default:
      if (callee.target() != nullptr && callee.target()->is_synthetic()) undo_close_helper(listing, at);
  }
}

void undo_at_field(Listing& listing, int at) {
  const Field* field = listing.field(at).target();
  if (field == nullptr) return;
  if (field->is_enum_constant() && listing.is(at, kPutstatic)) listing.mark(at, at + 1);
  if (!field->is_synthetic()) return;
  listing.mark(at, at + 1);
  undo_assertion(listing, at);
  undo_class_literal(listing, at);
}

void undo_at(Listing& listing, int at) {
  switch (listing[at].opcode) {
    case kInvokevirtual:
    case kInvokestatic:
    case kInvokeinterface:
      return undo_at_call(listing, at);
    case kGetstatic:
    case kPutstatic:
    case kGetfield:
    case kPutfield:
      return undo_at_field(listing, at);
    case kInvokedynamic:
      return undo_pattern_switch(listing, at);
    case kNew:
      if (listing.is(at - 1, kIfnonnull)) undo_lombok_null_check(listing, at);
      return undo_exhaustive_default(listing, at);
    case kInstanceof:
      return undo_type_pattern(listing, at);
    case kArraylength:
      return undo_array_loop(listing, at);
    case kMonitorenter:
    case kMonitorexit:
      return undo_synchronized(listing, at);
    default:
      return;
  }
}

}  // namespace

void undo_all(Listing& listing) {
  strip_probes(listing);
  if (listing.owner().language() != Language::kJava) undo_language(listing);
  const std::vector<Instruction>& all = listing.code().instructions;
  if (std::any_of(all.begin(), all.end(), [](const Instruction& one) { return one.opcode == kJsr; })) {
    inline_subroutines(listing);
  }
  if (!listing.code().handlers.empty()) {
    undo_record_patterns(listing);
    undo_sneaky_throws(listing);
    group_finally_copies(listing);
  }
  for (int at = 0; at < listing.size(); ++at) undo_at(listing, at);
  if (listing.owner().is_record()) undo_compact_constructor(listing);
  if (listing.owner().file().major_version >= kFirstWithUnnamedVariables) undo_unnamed_variables(listing);
}

}  // namespace jscan::ir::idioms
