// IntelliJ's build adds a check to each parameter and result that is annotated `@NotNull`:
//
//     aload x | dup; ifnonnull END; push NUMBER; invokestatic $$$reportNull$$$0; END:
#include "ir/idioms/idioms.hpp"

namespace jscan::ir::idioms {

void undo_instrumented_null_check(const Listing& listing, int at) {
  if (Match(listing, at - 2).op(Opcode::kIfnonnull).op(Opcode::kSipush)) listing.mark(at - 2, at + 1);
}

}  // namespace jscan::ir::idioms
