#include "scan/class_selection.hpp"

#include <mutex>
#include <unordered_set>

#include <jscan/error.hpp>

#include "filter/java_names.hpp"
#include "program/generated.hpp"
#include "program/generators.hpp"
#include "program/state.hpp"

namespace jscan {

std::vector<bool> select_classes(const Program& program, const std::vector<std::string>& only) {
  std::vector<bool> is_selected(program.classes().size(), only.empty());
  for (const std::string& pattern : only) {
    bool fits_any = false;
    for (const Class* type : program.classes()) {
      if (covers_class(pattern, type->dotted_name())) is_selected[type->index()] = fits_any = true;
    }
    // Where an input could not be read, that is the cause to name.
    if (!fits_any && program.problems().empty())
      throw UsageError("--only '" + pattern + "' selects no class of the inputs");
  }
  return is_selected;
}

std::size_t leave_out_generated(const Program& program, std::vector<bool>& is_selected) {
  std::unordered_set<std::string_view> marked;
  std::mutex marking;
  program.state().workers->parallel_for(program.classes().size(), [&](std::size_t i, unsigned /*worker*/) {
    const Class& type = *program.classes()[i];
    if (!(type.is_generated() && is_annotated_generated(type)) && !is_made_by_generator(type)) return;
    const std::lock_guard guard(marking);
    marked.insert(type.name());
  });
  if (marked.empty()) return 0;

  std::size_t count = 0;
  for (const Class* type : program.classes()) {
    std::string_view name = type->name();
    while (type->is_nested() && !marked.contains(name) && name.find('$') != std::string_view::npos) {
      name = name.substr(0, name.rfind('$'));
    }
    if (!is_selected[type->index()] || !marked.contains(name)) continue;
    is_selected[type->index()] = false;
    ++count;
  }
  return count;
}

}  // namespace jscan
