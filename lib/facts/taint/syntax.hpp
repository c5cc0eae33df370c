// What constant text and regular expressions say about the data beside them.
#pragma once

#include <string_view>

#include "facts/taint/value.hpp"

namespace jscan::taint {

/// What text cannot do if `part` is nowhere in it.
Hazards disarmed_without(std::string_view part);
/// What text cannot do once each `part` in it has become `replacement`.
Hazards disarmed_by_replacing(std::string_view part, std::string_view replacement);
/// The same for each match of a regular expression.
Hazards disarmed_by_replacing_matches(std::string_view regex, std::string_view replacement);
/// What text cannot do if no part of it matches.
Hazards disarmed_by_finding_none(std::string_view regex);
/// What text cannot do if all of it matches.
Hazards disarmed_by_matching(std::string_view regex);

/// After `/orders/` or `https://example.com/`, nothing can change the host.
bool settles_host(std::string_view prefix);

/// Stands in a prefix for a piece that is not constant.
constexpr char kUnknownPiece = '\x01';
/// The kinds of syntax that data stands inside when it follows `prefix`, such as a quoted string.
Hazards opened_by(std::string_view prefix);
/// Adds to `taint`, and takes from it, what follows from its coming after `prefix`.
void place_after(std::string_view prefix, Taint& taint);

}  // namespace jscan::taint
