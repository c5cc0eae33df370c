// The idioms that are recognised among instructions. Each file shows the source and what compilers make of it.
#pragma once

#include "ir/listing.hpp"

namespace jscan::ir::idioms {

/// Runs all of them, in the right order.
void undo_all(Listing& listing);

void strip_probes(Listing& listing);
void inline_subroutines(Listing& listing);

// Each of these looks around the instruction `at`, which may well be written code.
void undo_string_switch(Listing& listing, int at);       ///< A call of `hashCode`.
void undo_pattern_switch(Listing& listing, int at);      ///< An `invokedynamic`.
void undo_exhaustive_default(Listing& listing, int at);  ///< A `new`.
void undo_type_pattern(Listing& listing, int at);        ///< An `instanceof`.
void undo_null_predicate(Listing& listing, int at);
void undo_null_check(Listing& listing, int at);                     ///< A call of `getClass` or `requireNonNull`.
void undo_iterator_loop(Listing& listing, int at);                  ///< A call of `iterator`.
void undo_array_loop(Listing& listing, int at);                     ///< An `arraylength`.
void undo_box_increment(Listing& listing, int at);                  ///< A call of `valueOf`.
void undo_assertion(Listing& listing, int at);                      ///< An access to a synthetic field.
void undo_assertion_setup(Listing& listing, int at);                ///< A call of `desiredAssertionStatus`.
void undo_class_literal(Listing& listing, int at);                  ///< An access to a synthetic field.
void undo_synchronized(Listing& listing, int at);                   ///< A `monitorenter` or `monitorexit`.
void undo_suppression(Listing& listing, int at);                    ///< A call of `addSuppressed`.
void undo_close_helper(Listing& listing, int at);                   ///< A call of a synthetic method.
void undo_empty_resource(Listing& listing, int at);                 ///< A call of `close`.
void undo_lombok_null_check(const Listing& listing, int at);        ///< A `new`.
void undo_lombok_cleanup(const Listing& listing, int at);           ///< A call of `singletonList`.
void undo_instrumented_null_check(const Listing& listing, int at);  ///< A call of `$$$reportNull$$$0`.

// These look at the handlers or the whole method.
void undo_record_patterns(Listing& listing);
void undo_sneaky_throws(const Listing& listing);
void undo_compact_constructor(Listing& listing);
void undo_unnamed_variables(Listing& listing);
void group_finally_copies(Listing& listing);

}  // namespace jscan::ir::idioms
