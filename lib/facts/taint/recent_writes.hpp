// A long-lived place holds whatever any path stores there, except right after a write.
#pragma once

#include <vector>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan::taint {

/// `reader` reads a static field, a field of `this`, or an attribute by its name. Gives what was last written there: in
/// its method, or else in each caller. None if that is not certain.
std::vector<ir::Value> recent_writes(ir::Node reader, const Facts& facts);

}  // namespace jscan::taint
