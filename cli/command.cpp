#include "command.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include <jscan/error.hpp>
#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

namespace jscan::cli {

std::string Value::path(std::string_view relative) const {
  if (relative.empty()) reject("the path is empty");
  return relative.starts_with('/') || relative == "-" ? std::string(relative) : folder + std::string(relative);
}

std::size_t Value::index_in(std::string_view choices) const {
  const std::vector<std::string_view> known = split(choices, "|");
  const auto found = std::find(known.begin(), known.end(), trimmed(text));
  if (found == known.end()) reject(fmt::format("`{}` is not one of {}{}", text, choices, suggestion(text, known)));
  return static_cast<std::size_t>(found - known.begin());
}

int Value::number(int least, int most) const {
  const std::optional<int> result = parse_number(trimmed(text));
  if (!result || *result < least || *result > most) {
    reject(fmt::format("`{}` is not a number from {} to {}", text, least, most));
  }
  return *result;
}

void Value::reject(std::string_view cause) const { throw UsageError(fmt::format("{}: {}", origin, cause)); }

const Values& Arguments::all(const Option& option) const {
  static const Values none;
  const auto found = values.find(&option);
  return found == values.end() ? none : found->second;
}

const Value* Arguments::last(const Option& option) const { return all(option).empty() ? nullptr : &all(option).back(); }

bool Arguments::is_set(const Option& flag) const { return last(flag) != nullptr && last(flag)->text == "true"; }

std::size_t Arguments::choice(const Option& option, std::string_view fallback) const {
  return (last(option) != nullptr ? *last(option) : Value{std::string(fallback)}).index_in(option.choices);
}

Options Command::options() const {
  Options all;
  if (operands != nullptr) all.push_back(operands);
  for (const OptionGroup& group : groups) all.insert(all.end(), group.options.begin(), group.options.end());
  return all;
}

void leave(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace jscan::cli
