// Defences that show in the shape of the code, whatever data runs through it.
#pragma once

#include <optional>
#include <string_view>

#include "facts/taint/value.hpp"

namespace jscan::taint {

/// What the characters that pass through a method cannot do, given those that it looks out for.
Hazards screened_by(const ir::Graph& graph);

/// The same for the text that `exit` returns, if that is the argument of an escaper that found nothing to escape.
Hazards screened_before(ir::Return exit);

/// What a text cannot do once a loop over its characters has run to the end, though it stops at some of them.
Check screened_by_loop(ir::Edge exit);

/// What the result cannot do if it is what follows the last `/`, a group of a match, or has had something replaced.
Hazards cut_off_by(ir::Call call, const Facts& facts);

/// The call of `Pattern.matcher` that made the receiver.
std::optional<ir::Call> matcher_of(ir::Node call);

/// Do both ask one request for the same parameter, or one object for the same field or element?
bool repeats(ir::Node later, ir::Node earlier);

/// Does the method declare the response that `opener` opens to be of a type in which a browser runs no script?
bool declares_no_markup(ir::Node opener);

/// The regular expression of a `Pattern` that is compiled in place, or kept in a field.
std::optional<std::string_view> regex_of(ir::Value pattern, const Facts& facts);

/// What an edge of a branch shows about a text: that it is null, or that `indexOf` found nothing in it.
Check shown_by(ir::Edge edge);

/// Does a test on the way to `later` rule out that control came over `edge`?
bool contradicts(ir::Edge edge, ir::Block later);

/// Does `later` come after the loop at `head`, which constants make run at least once?
bool has_turned(ir::Block head, ir::Block later);

/// The text that `text` was decoded from, at least on some paths. Otherwise itself.
ir::Value behind_decoding(ir::Value text);

/// The value that a test of `text.trim()` or `text.toLowerCase()` is about.
ir::Value behind_tidying(ir::Value text);

}  // namespace jscan::taint
