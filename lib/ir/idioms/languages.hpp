// The idioms of Kotlin, Scala and Groovy. They are undone first, and leave code much like that of a Java compiler.
#pragma once

#include "ir/listing.hpp"

namespace jscan::ir::idioms {

/// Runs those of the class's language, which is not Java.
void undo_language(Listing& listing);

// These look at the whole method.
void undo_inline_functions(const Listing& listing);
void group_lambda_copies(Listing& listing);
void undo_coroutine(const Listing& listing);
void undo_default_arguments(const Listing& listing);
void undo_non_local_returns(const Listing& listing);

// Each of these looks around the instruction `at`, which may well be written code.
void undo_null_operator(Listing& listing, int at);             ///< An `ifnull` or `ifnonnull`.
void undo_comparison(Listing& listing, int at);                ///< A conditional jump of another kind.
void undo_range_test(const Listing& listing, int at);          ///< Any instruction.
void undo_constant_test(Listing& listing, int at);             ///< Any instruction.
void undo_constructor_choice(const Listing& listing, int at);  ///< An `invokestatic`.
void undo_kotlin_intrinsic(const Listing& listing, int at);    ///< An `invokestatic`.
void undo_use(const Listing& listing, int at);                 ///< A call of `closeFinally`.
void undo_failed_match(const Listing& listing, int at);        ///< A `new`.

}  // namespace jscan::ir::idioms
