// JaCoCo starts each method by fetching an array of flags into a local, and sets one of them on each path:
//
//     invokestatic $jacocoInit; astore p                      or: ldc $jacocoData; checkcast; astore p
//     ldc id; ldc name; push N; getProbes; astore p           in the initialiser of an interface
//     aload p; push N; iconst_1; bastore                      a probe
//     ifnonnull M; PROBE; goto L; M:                          what was `ifnull L`
//
// A switch is followed by a detour `PROBE; goto L` for each target that others also reach. All this is taken out.
#include <algorithm>

#include "ir/idioms/idioms.hpp"

namespace jscan::ir::idioms {
namespace {

using enum Opcode;

constexpr int kDetourLength = 5;

/// The index after the instructions that give the array, or 0.
int end_of_fetch(const Listing& listing) {
  if (listing.is(0, kInvokestatic)) return listing.callee(0).name() == "$jacocoInit" ? 1 : 0;
  if (!listing.is(0, kLdc)) return 0;
  const Match direct = Match(listing, 1).op(kLdc).op(kSipush).call("getProbes");
  if (direct && listing.callee(direct.end() - 1).owner().name().starts_with("org/jacoco/")) return direct.end();
  const unsigned index = listing.pool_index(0);
  return listing.pool().tag(index) == classfile::Tag::kDynamic && listing.pool().dynamic(index).name == "$jacocoData"
             ? 1
             : 0;
}

Opcode inverted(Opcode jump) {
  if (jump == kIfnull || jump == kIfnonnull) return jump == kIfnull ? kIfnonnull : kIfnull;
  const unsigned position = static_cast<unsigned>(jump) - static_cast<unsigned>(kIfeq);
  return static_cast<Opcode>(static_cast<unsigned>(kIfeq) + (position ^ 1U));
}

Match probe_at(const Listing& listing, int at, int probes) {
  return Match(listing, at).load(probes).op(kSipush).push(1).op(kBastore);
}

// A detour has the switch's line, which tells it from an arm that is only `break`.
void remove_detours(const Listing& listing, int at, int probes) {
  int end = at + 1;
  while (probe_at(listing, end, probes).op(kGoto) && listing[end].line == listing[at].line) end += kDetourLength;
  for (classfile::SwitchCase& label : listing.cases(at)) {
    if (label.target > at && label.target < end && (label.target - at - 1) % kDetourLength == 0) {
      label.target = listing[label.target + kDetourLength - 1].operand;
    }
  }
  listing.erase(at + 1, end);
}

}  // namespace

void strip_probes(Listing& listing) {
  const int fetched = end_of_fetch(listing);
  if (fetched == 0) return;
  int probes = Match::kAny;
  const Match setup = Match(listing, fetched).optional(kCheckcast).optional(kDup).optional(kPutstatic).store(probes);
  if (!setup) return;
  listing.erase(0, setup.end());

  for (int at = setup.end(); at < listing.size(); ++at) {
    int target = Match::kAny;
    if (const Match detour = probe_at(listing, at + 1, probes).op(kGoto, target);
        detour && listing[at].is_conditional() && listing[at].operand == detour.end() &&
        listing[at + 1].line == listing[at].line) {
      listing[at].opcode = inverted(listing[at].opcode);
      listing[at].operand = target;
      listing.erase(at + 1, detour.end());
    } else if (listing.is(at, kLookupswitch)) {
      remove_detours(listing, at, probes);
    } else if (const Match probe = probe_at(listing, at, probes)) {
      listing.erase(at, probe.end());
    }
  }
  listing.compact();
}

}  // namespace jscan::ir::idioms
