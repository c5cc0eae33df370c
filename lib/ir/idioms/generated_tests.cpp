// Constructs of Kotlin, Scala and Groovy that test a value for null, whether or not it can be:
//
//     a?.b, a ?: b, lateinit, Scala's a == b      dup; ifnull
//     Groovy's a?.b, a*.b and for                 dup; astore hidden; ifnull
//     Groovy's a?.b on a primitive                valueOf; ifnull
//     isNullOrEmpty and other inlined helpers     aload hidden; ifnull
//     a?.b on a local, Scala's case (x, y)        aload a; ifnull; aload a                       on one line
//     Scala's case E(x)                           aload a; ifnull; getstatic E; aload a; unapply
//     Scala's case Seq(x)                         <init>; ifnull
//     Scala's match on a string                   aload a; ifnonnull; iconst_0; goto; aload a; hashCode
//     Scala's unboxing of a value class           ifnonnull; aconst_null
//     Scala 3's a.nn                              ifnonnull; getstatic; nnFail
//
// The tests are marked, and so is the null that such a construct gives. So are comparisons with a temporary, which come
// from ranges, patterns and inlined helpers.
#include "ir/idioms/languages.hpp"

namespace jscan::ir::idioms {
namespace {

using enum Opcode;

/// Does the instruction load a local that the compiler made for its own use?
bool is_temporary(Listing& listing, int at) {
  if (at < 0 || !listing[at].is_load() || listing.variables().empty()) return false;
  const std::string_view name = listing.local_name(at);
  // Scala 3 keeps an inline function's arguments in `x$proxy1`, and Scala 2 calls the locals of an inlined `f` `f_x`.
  return name.empty() || name.ends_with("$iv") || name.find("$proxy") != std::string_view::npos ||
         (listing.owner().language() == Language::kScala && name.find('_', 1) != std::string_view::npos);
}

bool starts_pattern(const Listing& listing, int at, int tested) {
  const Match extractor = Match(listing, at).op(kGetstatic).optional(kPop).load(tested);
  return Match(extractor).call("unapply") || Match(extractor).call("unapplySeq") ||
         Match(listing, at).push(0).op(kGoto).load(tested).call("hashCode");
}

bool is_scala_operator(const Listing& listing, int at) {
  return listing.is(at, kIfnonnull) &&
         (listing.is(at + 1, kAconstNull) || Match(listing, at + 1).op(kGetstatic).call("nnFail"));
}

bool is_operator(Listing& listing, int at) {
  const Language language = listing.owner().language();
  if (listing.is(at - 1, kDup) || Match(listing, at - 1).call("<init>")) return true;
  if (language == Language::kScala && is_scala_operator(listing, at)) return true;
  if (language == Language::kGroovy && Match(listing, at - 1).call("valueOf")) return true;
  if (Match(listing, at - 2).op(kDup).op(kAstore)) return listing.stores_hidden_local(at - 1);
  int tested = Match::kAny;
  if (!Match(listing, at - 1).load(tested)) return false;
  if (listing.stores_hidden_local(at - 1) || is_temporary(listing, at - 1)) return true;
  if (starts_pattern(listing, at + 1, tested)) return true;
  return listing.is(at, kIfnull) && Match(listing, at + 1).load(tested) && listing[at + 1].line == listing[at].line;
}

// Scala's `a == b` is `dup; ifnonnull L; pop; aload b; ifnull…; L: aload b; equals`. Where the optimiser finds the
// result useless, it leaves the call.
void undo_equality(const Listing& listing, int at) {
  const Match second = Match(listing, at + 1).op(kPop).op(kAload);
  if (Match(second).op(kIfnull) || Match(second).op(kIfnonnull)) listing.mark(at + 1, second.end() + 1);
  const int otherwise = listing[at].operand;
  if (Match(listing, otherwise).op(kAload).call("equals").op(kPop)) listing.mark(otherwise, otherwise + 3);
}

}  // namespace

void undo_null_operator(Listing& listing, int at) {
  if (!is_operator(listing, at)) return;
  listing.mark(at, at + 1);
  const int if_null = listing.is(at, kIfnull) ? listing[at].operand : at + 1;
  const int next = Match(listing, if_null).optional(kPop).end();
  // A written `a ?: return null` leaves at once.
  if (listing.is(next, kAconstNull) && !listing.is(next + 1, kAreturn)) {
    listing.mark(next, next + (listing.is(next + 1, kAthrow) ? 2 : 1));
  }
  if (listing.owner().language() == Language::kScala && listing.is(at, kIfnonnull)) undo_equality(listing, at);
}

void undo_comparison(Listing& listing, int at) {
  const Opcode opcode = listing[at].opcode;
  // Scala 3 tests the subject of a pattern with `aconst_null; if_acmpeq`.
  if (opcode >= kIfAcmpeq && listing.is(at - 1, kAconstNull) && !listing.is_entered(at - 2, at + 1)) {
    listing[at - 1].opcode = opcode == kIfAcmpeq ? kIfnull : kIfnonnull;
    listing[at - 1].operand = listing[at].operand;
    listing.erase(at, at + 1);
    return undo_null_operator(listing, at - 1);
  }
  const bool has_two_operands = opcode >= kIfIcmpeq || listing.is(at - 1, kLcmp);
  const int last = listing.is(at - 1, kLcmp) ? at - 2 : at - 1;
  const bool is_plain = last >= 0 && (listing[last].is_load() || listing.is(last, kSipush) || listing.is(last, kLdc));
  if (is_temporary(listing, last) || (has_two_operands && is_plain && is_temporary(listing, last - 1))) {
    listing.mark(last + 1, at + 1);
  }
}

// Kotlin's `x in 0..9` is `push 0; iload x; if_icmpgt; iload x; push 10; if_icmpge`, whatever `x` can be.
void undo_range_test(const Listing& listing, int at) {
  if (!listing.is(at, kIfIcmpgt) || !listing.is(at - 2, kSipush)) return;
  int tested = Match::kAny;
  Match range = Match(listing, at - 1).op(kIload, tested).op(kIfIcmpgt).op(kIload, tested).optional(kSipush, kLdc);
  if (range.op(kIfIcmpge)) listing.mark(at, range.end());
}

// Scala 3 compiles the `true` at the end of a condition to `iconst_1; ifne`.
void undo_constant_test(Listing& listing, int at) {
  if (!listing.is(at, kIfeq) && !listing.is(at, kIfne)) return;
  if (!listing.is(at - 1, kSipush) || listing.is_entered(at - 1, at + 1)) return;
  const bool jumps = (listing[at - 1].operand == 0) == listing.is(at, kIfeq);
  listing.erase(at - 1, at + 1);
  if (jumps) listing[at].opcode = kGoto;
}

}  // namespace jscan::ir::idioms
