#include <algorithm>
#include <atomic>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <string>

#include <jscan/analysis/qualifiers.hpp>
#include <jscan/archive.hpp>

#include "facts/annotation_meaning.hpp"
#include "program/loader.hpp"
#include "program/state.hpp"

namespace jscan {
namespace {

constexpr int kDeepestNesting = 32;
constexpr std::uint8_t kIntoNestedType = 1;

bool is_on_outermost_type(const Annotation& annotation) {
  for (std::size_t i = 0; i < annotation.type_path.size(); i += 2) {
    if (annotation.type_path[i] != kIntoNestedType) return false;
  }
  return true;
}

/// The Checker Framework writes its defaults into the class file, also for code that it was told not to check.
bool is_checkers_default(const Annotation& annotation, const Member& member) {
  return annotation.is("org.checkerframework.checker.nullness.qual.NonNull") &&
         std::ranges::any_of(member.annotations(), [](const Annotation& other) {
           return other.is("org.checkerframework.checker.nullness.qual.UnknownKeyFor");
         });
}

void add_written(Slot slot, bool with_jspecify, std::vector<Qualifier>& found) {
  for (const Annotation& annotation : slot.member().annotations()) {
    if (!slot.bears(annotation) || is_checkers_default(annotation, slot.member())) continue;
    if (is_on_outermost_type(annotation) && (with_jspecify || !is_from_jspecify(annotation)))
      add_qualifiers(annotation, slot.member().owner().loader(), found);
  }
}

/// Nobody could have annotated these, or the compiler added parameters that cannot be told from the others.
bool escapes_defaults(Slot slot) {
  if (slot.member().is_synthetic()) return true;
  if (slot.parameter == Slot::kWhole) return false;
  // Whatever the default, `equals` has to take null.
  return (slot.method->is_constructor() && slot.method->owner().is_local() && !slot.method->owner().is_record()) ||
         slot.method->matches("*#equals(java.lang.Object)");
}

AnnotatedScope read_module(const ClassSource& source, const Loader& loader) {
  AnnotatedScope scope;
  const std::optional<ClassEntry> entry = source.find("module-info", std::numeric_limits<int>::max());
  if (!entry) return scope;
  try {
    Arena& arena = loader.program().arena;
    scope.add(classfile::parse(source.read(*entry, arena), arena).annotations, loader);
  } catch (const InputError& error) {
    loader.program().add_problem(source.location_of(*entry), error.what());
  }
  return scope;
}

}  // namespace

struct Qualifiers::State {
  explicit State(const Facts& of) : facts(of), of_inputs(of.program().classes().size()) {}

  const AnnotatedScope& scope_of(const Class& type) {
    if (type.origin() == Class::Origin::kJdk || type.source() == nullptr) return none;
    const AnnotatedScope* known = type.is_input() ? of_inputs[type.index()].load(std::memory_order_acquire) : nullptr;
    if (known != nullptr) return *known;
    const std::lock_guard guard(mutex);
    const AnnotatedScope*& scope = type.is_input() ? known : of_others[&type];
    if (scope == nullptr) scope = &read_class(type);
    if (type.is_input()) of_inputs[type.index()].store(scope, std::memory_order_release);
    return *scope;
  }

  /// Most classes add nothing to their package, and share its scope.
  const AnnotatedScope& read_class(const Class& type) {
    AnnotatedScope scope;
    const Class* around = &type;
    for (int depth = 0; around != nullptr && depth < kDeepestNesting; ++depth, around = around->outer()) {
      scope.add(around->annotations(), type.loader());
      if (const Method* method = around->enclosing_method())
        scope.add(method->source_method().annotations(), type.loader());
    }
    // Other languages have their own rules for null, and take no notice of a package's annotations.
    const AnnotatedScope& package = type.language() == Language::kJava ? package_of(type) : none;
    if (!scope.is_null_marked && scope.defaults.empty()) return package;
    scope.add(package);
    return of_classes.emplace_back(std::move(scope));
  }

  const AnnotatedScope& package_of(const Class& type) {
    const auto [entry, is_new] = of_packages.try_emplace({type.source(), type.package()});
    if (!is_new) return entry->second;
    if (const Class* info = type.loader().find(std::string(type.package()) + "/package-info"))
      entry->second.add(info->annotations(), type.loader());
    const auto [module, is_new_module] = of_modules.try_emplace(type.source());
    if (is_new_module) module->second = read_module(*type.source(), type.loader());
    entry->second.add(module->second);
    return entry->second;
  }

  void add_defaults(Slot slot, std::vector<Qualifier>& found) {
    const unsigned kind = slot.field != nullptr            ? AnnotatedScope::kFields
                          : slot.parameter == Slot::kWhole ? AnnotatedScope::kResults
                                                           : AnnotatedScope::kParameters;
    const auto add_from = [&](const AnnotatedScope& scope) {
      for (const AnnotatedScope::Default& one : scope.defaults) {
        if ((one.slots & kind) != 0 && !escapes_defaults(slot)) found.push_back(one.qualifier);
      }
    };
    add_from(own_scope(slot));
    add_from(scope_of(slot.member().owner()));
  }

  static AnnotatedScope own_scope(Slot slot) {
    AnnotatedScope scope;
    scope.add(slot.member().annotations(), slot.member().owner().loader());
    return scope;
  }

  const Facts& facts;
  bool has_jsr305 = false;
  const AnnotatedScope none;
  std::vector<std::atomic<const AnnotatedScope*>> of_inputs;
  std::mutex mutex;  ///< Guards what follows.
  std::deque<AnnotatedScope> of_classes;
  std::map<const Class*, const AnnotatedScope*> of_others;
  std::map<std::pair<const ClassSource*, std::string_view>, AnnotatedScope> of_packages;
  std::map<const ClassSource*, AnnotatedScope> of_modules;
};

Qualifiers::Qualifiers(const Facts& facts) : state_(std::make_unique<State>(facts)) {
  const std::span<const Class* const> classes = facts.program().classes();
  state_->has_jsr305 = facts.program().find("javax/annotation/meta/TypeQualifier") != nullptr ||
                       std::any_of(classes.begin(), classes.end(),
                                   [](const Class* type) { return type->is_annotation() && is_qualifier(*type); });
}

Qualifiers::~Qualifiers() = default;

bool Qualifiers::has_jsr305() const { return state_->has_jsr305; }

std::vector<Qualifier> Qualifiers::stated(Slot slot) const {
  std::vector<Qualifier> found;
  const Class& owner = slot.member().owner();
  if (owner.origin() == Class::Origin::kJdk) return found;
  add_written(slot, true, found);
  if (slot.method != nullptr && !is_null_marked(owner)) {
    for (const Method* parent : state_->facts.overridden(*slot.method)) {
      add_written(Slot::of(*parent, slot.parameter), false, found);
    }
  }
  return found;
}

std::vector<Qualifier> Qualifiers::of(Slot slot) const {
  std::vector<Qualifier> found = stated(slot);
  if (slot.member().owner().origin() != Class::Origin::kJdk) state_->add_defaults(slot, found);
  return found;
}

bool Qualifiers::is_null_marked(const Class& type) const {
  return state_->scope_of(type).is_null_marked.value_or(false);
}

bool Qualifiers::is_null_marked(Slot slot) const {
  return null_marking_in(slot.member().annotations()).value_or(is_null_marked(slot.member().owner())) &&
         !escapes_defaults(slot);
}

}  // namespace jscan
