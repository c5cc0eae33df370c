#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <new>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

#include "command_line.hpp"
#include "commands.hpp"
#include "config.hpp"
#include "log.hpp"
#include "program_options.hpp"

namespace jscan::cli {
namespace {

// A misspelt or misplaced command would otherwise be reported as a missing jar.
void check_first_input(const Arguments& arguments, const std::vector<Command>& commands) {
  if (arguments.all(kInputs).empty()) return;
  const std::string& word = arguments.all(kInputs).front().text;
  if (word.find_first_of("./@") != std::string::npos || access(word.c_str(), F_OK) == 0) return;
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == word) throw UsageError(fmt::format("the command `{}` must come before its options", word));
    names.push_back(command.name);
  }
  if (const std::string hint = suggestion(word, names); !hint.empty()) {
    throw UsageError(fmt::format("`{}` is neither a file nor a command{}", word, hint));
  }
}

int run(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const auto named = std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
    return !words.empty() && command.name == words.front();
  });
  if (named != commands.end()) words.erase(words.begin());
  const Command& command = named != commands.end() ? *named : commands.front();

  std::optional<Arguments> arguments = parse_command_line(command, commands, std::move(words));
  if (!arguments) return kClean;
  if (named == commands.end()) check_first_input(*arguments, commands);
  configure_log(*arguments);
  read_configuration(command, commands, *arguments);
  configure_log(*arguments);
  return command.run(*arguments);
}

}  // namespace
}  // namespace jscan::cli

int main(int count, char** words) {
  namespace cli = jscan::cli;
  // libzip converts the date of every entry, and without TZ each conversion is a system call. No output has a date.
  setenv("TZ", "UTC0", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  try {
    cli::leave(cli::run({words + std::min(count, 1), words + count}));
  } catch (const std::bad_alloc&) {
    cli::log_error("out of memory");
  } catch (const std::exception& error) {
    // A rule pack has a line for each mistake.
    for (const std::string_view line : jscan::lines_of(error.what())) cli::log_error(line);
  }
  cli::leave(cli::kTrouble);
}
