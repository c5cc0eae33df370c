#include <algorithm>
#include <charconv>

#include <jscan/archive.hpp>

#include "archive/names.hpp"

namespace jscan {
namespace {

std::string percent_decoded(std::string_view url) {
  std::string decoded;
  while (!url.empty()) {
    unsigned byte = 0;
    const bool escaped =
        url.size() >= 3 && url[0] == '%' && std::from_chars(&url[1], &url[1] + 2, byte, 16).ptr == &url[1] + 2;
    decoded += escaped ? static_cast<char>(byte) : url[0];
    url.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace

Manifest::Manifest(std::string_view text) {
  text = without_byte_order_mark(text);
  bool continuable = false;
  for (auto line = archive::take_line(text); !line.empty(); line = archive::take_line(text)) {
    if (line.starts_with(' ')) {
      if (continuable) attributes_.back().second += line.substr(1);
      continue;
    }
    const std::size_t colon = line.find(':');
    continuable = colon != std::string_view::npos;
    if (continuable) attributes_.emplace_back(line.substr(0, colon), line.substr(colon + 1));
  }
}

std::optional<std::string> Manifest::value(std::string_view name) const {
  const auto last = std::find_if(attributes_.rbegin(), attributes_.rend(),
                                 [&](const auto& attribute) { return equals_ignoring_case(attribute.first, name); });
  if (last == attributes_.rend()) return std::nullopt;
  return std::string(trimmed(last->second));
}

std::vector<std::string> Manifest::class_path() const {
  const std::string list = value("Class-Path").value_or("");
  std::vector<std::string> urls;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view url = rest.substr(0, rest.find_first_of(" \t"));
    urls.push_back(percent_decoded(url));
    rest = trimmed(rest.substr(url.size()));
  }
  return urls;
}

bool Manifest::is_multi_release() const { return equals_ignoring_case(value("Multi-Release").value_or(""), "true"); }

}  // namespace jscan
