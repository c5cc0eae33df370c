// Native methods, and the ELF libraries that should implement them.
#pragma once

#include <string>
#include <vector>

#include "link/graph.hpp"

namespace jscan::linkage {

/// Adds a suspect for each native method that is reached, and that neither the libraries at `paths` nor those packed
/// in the entries implement. Without a library that could be a method's own, nothing is said of it.
void add_missing_natives(const Deployment& deployment, const std::vector<std::string>& paths,
                         const std::vector<ClassNode*>& loaded, Suspects& suspects);

}  // namespace jscan::linkage
