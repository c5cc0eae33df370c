// Which code of the inputs works for web requests.
#pragma once

#include <jscan/facts.hpp>

namespace jscan {

/// Is `method` part of a class that the other inputs build on, and out of reach of all code that handles requests?
/// A class that nothing uses is not, since a container or reflection may run it for anything.
bool is_library_code(const Method& method, const Facts& facts);

}  // namespace jscan
