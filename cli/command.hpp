// Commands and their options as data, from which the parser, the help and the configuration's keys all follow.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jscan::cli {

constexpr int kClean = 0;
constexpr int kFindings = 1;
constexpr int kTrouble = 2;

/// An option is identified by its address, so declare each once, as `inline constexpr` or in one file.
struct Option {
  std::string_view name;  ///< Without dashes. It is also the key in the configuration.
  char letter = 0;
  std::string_view value;  ///< `FILE`. Empty for a flag.
  std::string_view help;
  std::string_view choices;  ///< `high|medium|low`
  std::string_view implied;  ///< The choice that the option means if it is given without one.
  bool repeats = false;
  bool configurable = true;  ///< False for what a scanned project must not decide, or only one command has.
};

using Options = std::vector<const Option*>;

struct OptionGroup {
  std::string_view title;
  Options options;
};

/// One value of an option.
struct Value {
  std::string text;
  std::string origin;  ///< For messages: `--rules`, or `jscan.toml:3: rules`.
  std::string folder;  ///< That of the configuration, with its last `/`. Empty for the working folder.
  bool is_configured = false;

  /// `relative`, or `text`, as a path from the working folder.
  std::string path(std::string_view relative) const;
  std::string path() const { return path(text); }
  /// The place of `text` in `high|medium|low`. Throws `UsageError` with a suggestion.
  std::size_t index_in(std::string_view choices) const;
  int number(int least, int most) const;
  /// Throws `UsageError`.
  [[noreturn]] void reject(std::string_view cause) const;
};

using Values = std::vector<Value>;

/// What only a configuration can say: `[levels]`, and a `[packages."com.acme"]`.
struct Section {
  std::string package;  ///< Empty for the top level.
  Values rules;
  Values min_confidence;
  std::vector<std::pair<std::string, Value>> levels;
};

/// The command line, over the configuration.
struct Arguments {
  std::map<const Option*, Values> values;
  std::vector<Section> sections;

  const Values& all(const Option& option) const;
  /// Null if the option is not given.
  const Value* last(const Option& option) const;
  bool is_set(const Option& flag) const;
  /// The place of the option's value among its choices.
  std::size_t choice(const Option& option, std::string_view fallback) const;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  const Option* operands = nullptr;
  std::vector<OptionGroup> groups;
  /// Returns the exit status, or throws `UsageError`.
  int (*run)(const Arguments&) = nullptr;

  /// The operands and the options of all groups.
  Options options() const;
};

/// Ends the process at once. Freeing a large program piece by piece would only cost time.
[[noreturn]] void leave(int status);

}  // namespace jscan::cli
