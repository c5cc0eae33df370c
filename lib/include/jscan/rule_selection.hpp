// Lists such as `recommended,SECURITY,-EI_*`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <jscan/rule.hpp>

namespace jscan {

using Rules = std::vector<const Rule*>;

/// What parts the items of a list.
constexpr std::string_view kRuleSeparators = ", \t\r\n";

/// The built-in rules of a scan: all but those of `jscan link`.
Rules scan_rules();

/// The names of the sets that hold `rule`.
std::vector<std::string_view> sets_of(const Rule& rule);

/// The rules among `available` that one ID, glob, category or set names, in any case.
/// Throws `UsageError`, with a suggestion, if there is none.
Rules rules_named(std::string_view name, const Rules& available);

/// Goes through a list of such names from `start`: each adds its rules, or with a leading `-` removes them.
/// The result has the order of `available`. Throws `UsageError`.
Rules amend_rules(const Rules& start, std::string_view list, const Rules& available);

/// The meaning of `--rules`: a list that begins by removing starts from `defaults`, and any other from nothing.
/// Throws `UsageError`, also if no rule is left.
Rules select_rules(std::string_view list, const Rules& available, const Rules& defaults);

}  // namespace jscan
