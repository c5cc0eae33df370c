// Whether an exception that the code allows for really happens. A callee of the inputs is read, and these traits in
// `rules/models/` describe the libraries:
//
//     cannot-fail           it throws only if the JVM is in trouble; so does what `logs` or `tests-log-level`
//     seldom-fails          it declares an exception that it hardly ever throws
//     runs-unknown-code     it stands for whatever its caller was given to run
//     rejects-data          it throws an unchecked exception for a bad text, index or state, which ordinary data gives
//     stream-never-throws   a class whose methods declare `IOException` only in its supertypes, or for their sake
//     formal-exception      a class that is declared, but not thrown for the names that programs use
#pragma once

#include <cstdint>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan {

enum class Failure : std::uint8_t {
  kNone,      ///< Only an `Error`, or a mistake such as a null, could come from it.
  kUnlikely,  ///< Nothing shows that it fails, nor that it cannot.
  kLikely,    ///< It does I/O, runs code that it was given, or is seen to throw.
};

/// Of a call or a `throw`, by any exception. Other nodes have none.
Failure chance_of_failure(ir::Node node, const Facts& facts);

/// Of a call, by a checked exception that it declares, or of a `throw`.
Failure chance_of_declared_failure(ir::Node node, const Facts& facts);

/// Does its exception get past the method's handlers? `finally` passes on whatever arrived; where a `catch` follows,
/// that is taken to be what it names.
bool leaves_method(ir::Throw exit);

}  // namespace jscan
