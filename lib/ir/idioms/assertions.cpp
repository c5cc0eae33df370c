// `assert CONDITION : MESSAGE` is a branch on a flag that the static initialiser sets:
//
//     getstatic $assertionsDisabled; ifne END; CONDITION; new AssertionError; dup; MESSAGE; <init>; athrow; END:
//
// The condition and the message are written code.
#include "ir/idioms/idioms.hpp"

namespace jscan::ir::idioms {

using enum Opcode;

void undo_assertion(Listing& listing, int at) {
  constexpr ClassName kAssertionError{"java.lang.AssertionError"};
  constexpr int kLongest = 2000;
  if (!Match(listing, at).op(kGetstatic) || listing.field(at).name() != "$assertionsDisabled") return;
  if (!listing.is(at + 1, kIfne) && !listing.is(at + 1, kIfeq)) return;

  listing.mark(at, at + 2);
  // An interface keeps the flag in another class, which its initialiser loads by a test that leads nowhere.
  if (listing.is(at + 1, kIfeq)) return;
  for (int i = at + 2; i < listing.size() && i < at + kLongest; ++i) {
    if (listing.is(i, kNew) && listing.type(i).is(kAssertionError)) listing.mark(i, i + 1);
    if (Match(listing, i).op(kInvokespecial).op(kAthrow) && listing.callee(i).owner().is(kAssertionError)) {
      listing.mark(i, i + 2);
      listing.mark(at, i + 2, mark::kInAssertion);
      return;
    }
  }
}

void undo_assertion_setup(Listing& listing, int at) {
  const Match setup = Match(listing, at + 1).op(kIfne).push(1).op(kGoto).push(0).op(kPutstatic);
  if (setup && listing.field(setup.end() - 1).name() == "$assertionsDisabled") listing.mark(at - 1, setup.end());
}

}  // namespace jscan::ir::idioms
