// Classes that a generator of parsers or messages wrote. Such tools leave no annotation in the class file.
#pragma once

#include <jscan/program.hpp>

namespace jscan {

bool is_made_by_generator(const Class& type);

}  // namespace jscan
