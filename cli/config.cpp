#include "config.hpp"

#include <unistd.h>

#include <algorithm>

// The library holds the parser already, and a program may have only one.
#define TOML_HEADER_ONLY 0

#include <fmt/core.h>
#include <toml++/toml.h>

#include <jscan/error.hpp>
#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>
#include <jscan/text_file.hpp>

#include "log.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

constexpr const char* kDefaultFile = "jscan.toml";

class ConfigReader {
 public:
  ConfigReader(const std::string& path, const Command& command, const std::vector<Command>& commands)
      : path_(path), own_(command.options()) {
    for (const Command& other : commands) {
      const Options options = other.options();
      known_.insert(known_.end(), options.begin(), options.end());
    }
    std::stable_partition(known_.begin(), known_.end(), [](const Option* option) { return option->configurable; });
  }

  void read(Arguments& arguments) const {
    const toml::table root = parse();
    Section top;
    for (const auto& [key, node] : root) {
      if (key == "levels") {
        read_levels(key, node, top);
      } else if (key == "packages") {
        for (const auto& [name, settings] : table(key, node)) read_package(name.str(), name, settings, arguments);
      } else {
        const Option& option = option_for(key);
        Values values = read_values(option, key, node);
        if (std::count(own_.begin(), own_.end(), &option) > 0) arguments.values.try_emplace(&option, std::move(values));
      }
    }
    arguments.sections.push_back(std::move(top));
  }

 private:
  toml::table parse() const {
    try {
      return toml::parse(read_text_file(path_).text);
    } catch (const toml::parse_error& error) {
      throw UsageError(fmt::format("{}:{}: malformed TOML: {}", path_, error.source().begin.line, error.description()));
    }
  }

  Value value_at(const toml::key& key, std::string text = {}) const {
    return {std::move(text), fmt::format("{}:{}: {}", path_, key.source().begin.line, key.str()),
            path_.substr(0, path_.rfind('/') + 1), true};
  }

  [[noreturn]] void reject_key(const toml::key& key, const std::vector<std::string_view>& names) const {
    throw UsageError(fmt::format("{}:{}: unknown key `{}`{}", path_, key.source().begin.line, key.str(),
                                 suggestion(key.str(), names)));
  }

  const Option& option_for(const toml::key& key) const {
    std::vector<std::string_view> names{"levels", "packages"};
    for (const Option* option : known_) {
      if (option->name == key.str() && option->configurable) return *option;
      if (option->name == key.str()) value_at(key).reject("this can be given only on the command line");
      if (option->configurable) names.push_back(option->name);
    }
    reject_key(key, names);
  }

  const toml::table& table(const toml::key& key, const toml::node& node) const {
    if (!node.is_table()) value_at(key).reject("expected a table");
    return *node.as_table();
  }

  Value read_value(const Option& option, const toml::key& key, const toml::node& node) const {
    if (option.value.empty()) {
      if (!node.is_boolean()) value_at(key).reject("expected true or false");
      return value_at(key, node.as_boolean()->get() ? "true" : "false");
    }
    if (node.is_integer() && option.value == "N") return value_at(key, std::to_string(node.as_integer()->get()));
    if (!node.is_string()) {
      value_at(key).reject(option.value == "N" ? "expected a number"
                           : option.repeats    ? "expected a string or an array of strings"
                                               : "expected a string");
    }
    Value value = value_at(key, node.as_string()->get());
    if (!option.choices.empty()) value.index_in(option.choices);
    return value;
  }

  Values read_values(const Option& option, const toml::key& key, const toml::node& node) const {
    if (!option.repeats || !node.is_array()) return {read_value(option, key, node)};
    Values values;
    for (const toml::node& item : *node.as_array()) values.push_back(read_value(option, key, item));
    // `rules = []` selects nothing, which is not the same as leaving the key out.
    if (values.empty() && &option == &kRules) values.push_back(value_at(key));
    return values;
  }

  void read_levels(const toml::key& key, const toml::node& node, Section& section) const {
    constexpr Option kLevel{.value = "LEVEL", .choices = kLevelChoices};
    for (const auto& [rules, level] : table(key, node)) {
      section.levels.emplace_back(rules.str(), read_value(kLevel, rules, level));
    }
  }

  void read_package(std::string_view name, const toml::key& key, const toml::node& node, Arguments& arguments) const {
    Section section{std::string(name.ends_with(".*") ? before_last(name, '.') : name)};
    if (section.package.empty() || section.package.find_first_of("*/ ") != std::string::npos) {
      value_at(key).reject("expected a package or a class, such as com.acme.legacy");
    }
    for (const auto& [setting, value] : table(key, node)) {
      if (setting == "levels") {
        read_levels(setting, value, section);
      } else if (setting == kRules.name) {
        section.rules = read_values(kRules, setting, value);
      } else if (setting == kMinConfidence.name) {
        section.min_confidence = read_values(kMinConfidence, setting, value);
      } else if (value.is_table() && suggestion(setting.str(), std::vector<std::string_view>{"levels"}).empty()) {
        // Without quotes, TOML reads `[packages.com.acme]` as a table in a table.
        read_package(fmt::format("{}.{}", name, setting.str()), setting, value, arguments);
      } else {
        reject_key(setting, {"levels", kRules.name, kMinConfidence.name});
      }
    }
    if (!section.rules.empty() || !section.min_confidence.empty() || !section.levels.empty()) {
      arguments.sections.push_back(std::move(section));
    }
  }

  std::string path_;
  Options own_;
  Options known_;
};

}  // namespace

void read_configuration(const Command& command, const std::vector<Command>& commands, Arguments& arguments) {
  const Options options = command.options();
  if (std::count(options.begin(), options.end(), &kConfig) == 0) return;
  const Value* named = arguments.last(kConfig);
  if (named == nullptr && (arguments.is_set(kNoConfig) || access(kDefaultFile, F_OK) != 0)) return;
  const std::string path = named != nullptr ? named->path() : kDefaultFile;
  ConfigReader(path, command, commands).read(arguments);
  log_detail("settings from " + path);
}

}  // namespace jscan::cli
