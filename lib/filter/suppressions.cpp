// `@SuppressFBWarnings`: which findings each annotation covers.
#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <jscan/selection.hpp>
#include <jscan/strings.hpp>

#include "filter/suppressor.hpp"
#include "filter/useless_suppressions.hpp"

namespace jscan {
namespace {

// Damaged attributes can make a class its own outer class.
constexpr int kDeepestNesting = 256;

// The table of annotations may leave out the hidden parameters that come before the written ones.
int parameter_of(const Annotation& annotation, const Method& method) {
  const int hidden = static_cast<int>(method.parameter_count()) - annotation.parameter_count;
  const int leading = method.owner().is_enum() ? 2 : method.owner().is_inner() ? 1 : 0;
  return annotation.index + std::clamp(hidden, 0, leading);
}

class Suppressors {
 public:
  explicit Suppressors(const Program& program) {
    for (const Class* type : program.classes()) {
      collect(*type, *type, nullptr, nullptr);
      for (const Field& field : type->fields()) collect(field, *type, &field, nullptr);
      for (const Method& method : type->methods()) collect(method, *type, nullptr, &method);
    }
  }

  bool empty() const { return all_.empty(); }

  std::vector<const Suppressor*> unused() const {
    std::vector<const Suppressor*> found;
    for (const Suppressor& suppressor : all_) {
      if (!used_.contains(suppressor.identity())) found.push_back(&suppressor);
    }
    return found;
  }

  /// Tries every scope around the finding, the narrowest first, since each that names it is in use.
  void apply(Finding& finding) {
    const Part* class_part = finding.part(Part::Kind::kClass);
    const Class* type = class_part != nullptr ? class_part->declared_class : nullptr;
    if (type == nullptr) return;
    apply_members(finding, *type);
    const Part* method_part = finding.part(Part::Kind::kMethod);
    const Method* method = method_part != nullptr ? method_part->declared_method : nullptr;
    const Class* scope = type;
    for (int depth = 0; scope != nullptr && depth < kDeepestNesting; ++depth) {
      if (method != nullptr) apply_declaration(&method->source_method(), finding);
      apply_declaration(scope, finding);
      method = scope->enclosing_method();
      scope = scope->outer();
    }
    for (std::string_view package = type->package(); !package.empty(); package = before_last(package, '/')) {
      const auto [first, last] = by_package_.equal_range(package);
      std::for_each(first, last, [&](const auto& entry) { apply(*entry.second, finding); });
    }
  }

 private:
  void collect(const Declaration& declaration, const Class& owner, const Field* field, const Method* method) {
    for (const Annotation& annotation : declaration.annotations()) {
      if (!is_suppression(annotation)) continue;
      const bool is_on_parameter = annotation.target == Annotation::Target::kParameter && method != nullptr;
      const int parameter = is_on_parameter ? parameter_of(annotation, *method) : -1;
      if (is_on_parameter && static_cast<std::size_t>(parameter) >= method->parameter_count()) continue;
      for (SuppressedName& name : SuppressedName::all_of(annotation)) {
        all_.push_back({&owner, field, method, parameter, &annotation, std::move(name)});
        if (all_.back().is_on_package()) {
          by_package_.emplace(owner.package(), &all_.back());
        } else {
          by_declaration_.emplace(&declaration, &all_.back());
        }
      }
    }
  }

  void apply_members(Finding& finding, const Class& type) {
    const Part* field = finding.part(Part::Kind::kField);
    if (field != nullptr && field->declared_field != nullptr &&
        &field->declared_field->owner().top_level() == &type.top_level()) {
      apply_declaration(field->declared_field, finding);
    }
    const Part* method = finding.part(Part::Kind::kMethod);
    const Part* local = finding.part(Part::Kind::kLocal);
    if (method != nullptr && local != nullptr && local->slot >= 0) {
      apply_declaration(method->declared_method, finding, local->slot);
    }
    if (method != nullptr) return;
    // A finding about a whole class may be caused by one of its methods, such as an `equals` without `hashCode`.
    for (const Part& part : finding.parts) {
      if (part.declared_method != nullptr && &part.declared_method->owner() == &type) {
        apply_declaration(part.declared_method, finding);
      }
    }
  }

  // With a slot, the annotations of that parameter; without, those of the declaration itself.
  void apply_declaration(const Declaration* declaration, Finding& finding, int slot = -1) {
    const auto [first, last] = by_declaration_.equal_range(declaration);
    std::for_each(first, last, [&](const auto& entry) {
      const Suppressor& suppressor = *entry.second;
      if (slot == (suppressor.parameter < 0 ? -1 : suppressor.slot())) apply(suppressor, finding);
    });
  }

  void apply(const Suppressor& suppressor, Finding& finding) {
    if (!suppressor.name.names(*finding.rule)) return;
    used_.insert(suppressor.identity());
    if (finding.is_suppressed()) return;
    finding.suppression = Suppression::kAnnotation;
    finding.suppressed_by = justification_of(*suppressor.annotation);
  }

  std::deque<Suppressor> all_;
  std::multimap<const Declaration*, const Suppressor*> by_declaration_;
  std::multimap<std::string_view, const Suppressor*> by_package_;
  std::set<std::string> used_;
};

}  // namespace

void apply_annotations(ScanResult& result, const std::vector<std::string>& only) {
  if (!result.program) return;
  Suppressors suppressors(*result.program);
  if (suppressors.empty()) return;
  for (Finding& finding : result.findings) suppressors.apply(finding);
  // What an annotation is there for may lie in the code that could not be analysed.
  if (result.problems.empty()) add_useless(suppressors.unused(), only, result);
}

}  // namespace jscan
