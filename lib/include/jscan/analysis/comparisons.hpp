// Whether the program depends on a class's `equals(Object)` and `hashCode`.
#pragma once

#include <jscan/facts.hpp>

namespace jscan {

/// Do the inputs make such objects, and yet never compare, hash or look for one? False if they make none, since the
/// class is then there for code that the scan cannot see.
bool is_made_but_never_compared(const Class& type, const Facts& facts);

}  // namespace jscan
