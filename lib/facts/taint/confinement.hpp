// Defences that keep a path inside its folder.
#pragma once

#include <functional>
#include <vector>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan::taint {

/// Is the path that `call` makes used only once it is tested to lie inside a folder, or only asked for its last name?
bool is_confined(ir::Call call, const Facts& facts);

/// The value numbers of the names that have passed a test on the way to `place`: something was found under the name, or
/// another path that holds it is confined.
std::vector<ir::Id> vouched_names(ir::Node place, const Facts& facts, const std::function<bool(ir::Value)>& was_found);

/// What `text` is put together from: the parts of a concatenation, or the receiver of a call without arguments.
std::vector<ir::Value> pieces_of(ir::Value text);

}  // namespace jscan::taint
