#include "facts/taint/properties.hpp"

#include <algorithm>

#include <jscan/archive.hpp>

namespace jscan::taint {
namespace {

constexpr MethodPattern kOpenResource{"*#getResource|getResourceAsStream|getSystemResourceAsStream(java.lang.String)"};
constexpr MethodPattern kOpenBundle{"java.util.ResourceBundle#getBundle(java.lang.String, ..)"};
constexpr std::string_view kBlanks = " \t\f";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string take_until(std::string_view& text, std::string_view stops) {
  std::string taken;
  while (!text.empty() && stops.find(text.front()) == std::string_view::npos) {
    if (text.starts_with("\\\n") || text.starts_with("\\\r")) {
      text.remove_prefix(text.starts_with("\\\r\n") ? 3 : 2);
      skip(text, kBlanks);
      continue;
    }
    if (text.front() == '\\' && text.size() > 1) text.remove_prefix(1);
    taken += text.front();
    text.remove_prefix(1);
  }
  return taken;
}

// As `Properties.load` reads it.
Properties parse_properties(std::string_view text) {
  Properties properties;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (skip(text, " \t\f\r\n"); !text.empty(); skip(text, " \t\f\r\n")) {
    if (text.front() == '#' || text.front() == '!') {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
      continue;
    }
    const std::string key = take_until(text, " \t\f\r\n=:");
    skip(text, kBlanks);
    if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
    skip(text, kBlanks);
    properties[key] = take_until(text, "\r\n");
  }
  return properties;
}

std::optional<Properties> read(const ClassSource* source, const std::string& path) {
  try {
    const std::optional<std::string> text = source != nullptr ? source->read_resource(path) : std::nullopt;
    return text ? std::optional(parse_properties(*text)) : std::nullopt;
  } catch (const InputError&) {
    // Its values stay unknown, as those of a resource that is not there.
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> resource_named(const MethodRef& opener, std::string_view name, const Class& anchor) {
  std::string path(name);
  if (opener.matches(kOpenBundle)) {
    std::ranges::replace(path, '.', '/');
    return path + ".properties";
  }
  if (!opener.matches(kOpenResource)) return std::nullopt;
  if (name.starts_with('/')) return path.substr(1);
  // A class, unlike a loader, looks for a relative name in its own package.
  const bool is_relative = opener.owner().is("java.lang.Class") && !anchor.package().empty();
  return is_relative ? std::string(anchor.package()) + '/' + path : path;
}

const Properties* Resources::find(const std::string& path, const Class& reader) {
  const auto [entry, is_new] = files_.try_emplace({reader.source(), path});
  std::optional<Properties>& file = entry->second;
  if (is_new) file = read(reader.source(), path);
  if (is_new && !file && sources_.empty()) {
    for (const Class* type : program_.classes()) {
      if (sources_.empty() || sources_.back() != type->source()) sources_.push_back(type->source());
    }
  }
  for (std::size_t i = 0; is_new && !file && i < sources_.size(); ++i) file = read(sources_[i], path);
  return file ? &*file : nullptr;
}

}  // namespace jscan::taint
