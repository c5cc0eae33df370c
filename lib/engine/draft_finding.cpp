#include "engine/draft_finding.hpp"

#include <algorithm>

namespace jscan {
namespace {

// A value is never searched for placeholders, since it may come from the scanned file.
std::string filled(std::string_view text, const std::vector<std::pair<std::string, std::string>>& values) {
  std::string result;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::string_view name = text.substr(open + 1, text.find('}', open) - open - 1);
    const auto found = std::find_if(values.rbegin(), values.rend(), [&](const auto& one) { return one.first == name; });
    const bool is_placeholder = found != values.rend() && open + name.size() + 2 <= text.size();
    result.append(text.substr(0, open)).append(is_placeholder ? found->second : "{");
    text.remove_prefix(open + (is_placeholder ? name.size() + 2 : 1));
  }
  return result.append(text);
}

}  // namespace

Sketch DraftFinding::finish() {
  sketch.message = filled(sketch.rule->message, values);
  sketch.message.shrink_to_fit();
  sketch.label = filled(sketch.label, values);
  for (Sketch::Step& note : sketch.notes) note.text = filled(note.text, values);
  return std::move(sketch);
}

}  // namespace jscan
