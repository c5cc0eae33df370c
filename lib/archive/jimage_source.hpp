// The classes of a jimage.
#pragma once

#include <memory>

#include <jscan/archive.hpp>

#include "archive/bytes.hpp"
#include "archive/limits.hpp"
#include "archive/names.hpp"

namespace jscan::archive {

// For the JDK behind a scan, of which few classes are wanted. It reads only the header. Throws `InputError`.
std::shared_ptr<const ClassSource> open_library_jimage(const std::string& path);
// Charges `allowance` for every class. Throws `InputError`.
std::shared_ptr<const ClassSource> open_jimage(Origin origin, Blob content, Allowance& allowance);

}  // namespace jscan::archive
