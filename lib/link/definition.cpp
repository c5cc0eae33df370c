#include "link/definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "archive/class_names.hpp"
#include "link/dispatch.hpp"
#include "link/names.hpp"
#include "link/resolver.hpp"

namespace jscan::linkage {
namespace {

constexpr int kPreviewMinor = 0xFFFF;

class DefinitionCheck {
 public:
  DefinitionCheck(const Deployment& deployment, const Class& type, Faults& faults)
      : deployment_(deployment), type_(type), faults_(faults), resolver_(deployment, type, faults) {}

  bool run() {
    if (!check_version() || !check_package()) return false;
    const classfile::ClassFile& file = type_.file();
    if (!file.superclass.empty()) check_supertype(file.superclass, false);
    for (const std::string_view name : file.interfaces) check_supertype(name, true);
    check_final_methods();
    const bool is_sound =
        std::none_of(faults_.begin(), faults_.end(), [](const Fault& fault) { return fault.ceiling == Level::kError; });
    if (is_sound) check_overrides_across_loaders();
    return is_sound;
  }

 private:
  bool check_version() {
    const int needed = archive::release_of(type_.file().bytes);
    const int present = deployment_.jdk_release();
    const bool is_preview = type_.file().minor_version == kPreviewMinor && needed >= 12;
    if (needed == present || (needed < present && !is_preview)) return true;
    faults_.push_back({kClassVersion, Error::kUnsupportedClassVersion,
                       fmt::format("{} needs {}Java {}, but the JDK is Java {}", ticked(type_.name()),
                                   is_preview ? "the preview features of " : "", needed, present),
                       classfile::MemberName{type_.name()}, &type_});
    return false;
  }

  bool check_package() {
    if (!type_.name().starts_with("java/")) return true;
    faults_.push_back({kProhibitedPackage, Error::kSecurity,
                       ticked(type_.name()) + " is in a package that only the JDK may define",
                       classfile::MemberName{type_.name()}, &type_});
    return false;
  }

  void check_supertype(std::string_view name, bool is_interface) {
    const std::string_view verb = is_interface && !type_.is_interface() ? "implements" : "extends";
    // Nearly all supertypes are fine, so the words are made only for a second try.
    const std::size_t known = faults_.size();
    const Class* supertype = resolver_.resolve_class(name);
    if (faults_.size() > known) {
      faults_.pop_back();
      resolver_.resolve_class(name, fmt::format(", which {} {},", ticked(type_.name()), verb));
    }
    if (supertype == nullptr) return;
    const std::string_view state = what_forbids(*supertype, is_interface);
    if (state.empty()) return;
    // HotSpot treated a final superclass as a matter of verification until sealed classes came.
    const bool is_verified = state == "final" && deployment_.jdk_release() < 16;
    faults_.push_back({kIncompatibleChange, is_verified ? Error::kVerify : Error::kIncompatibleClassChange,
                       fmt::format("{} {} {}, which is {}", ticked(type_.name()), verb, ticked(name), state),
                       classfile::MemberName{name}, supertype});
  }

  std::string_view what_forbids(const Class& supertype, bool is_interface) const {
    if (supertype.is_interface() != is_interface) return is_interface ? "a class" : "an interface";
    if ((supertype.file().access & classfile::access::kFinal) != 0) return "final";
    if (!supertype.is_sealed()) return {};
    const auto permitted = supertype.file().permitted_subclasses;
    if (std::find(permitted.begin(), permitted.end(), type_.name()) == permitted.end())
      return "sealed and does not permit it";
    const bool is_near =
        &supertype.loader() == &type_.loader() && deployment_.module_of(supertype) == deployment_.module_of(type_);
    return is_near ? "" : "sealed and belongs to another module or loader";
  }

  void check_final_methods() {
    for (const Class* above = type_.superclass(); above != nullptr; above = above->superclass()) {
      for (const Method& inherited : above->methods()) {
        if (!inherited.is_final() || inherited.is_static()) continue;
        const Method* own = type_.method(inherited.name(), inherited.descriptor());
        if (own == nullptr || !can_override(*own, inherited)) continue;
        faults_.push_back(
            {.rule = kIncompatibleChange,
             .error = deployment_.jdk_release() < 16 ? Error::kVerify : Error::kIncompatibleClassChange,
             .problem = fmt::format("{} overrides {}, which is final", ticked(type_.name()), ticked(inherited)),
             .subject = name_of(inherited),
             .chosen = above,
             .method = own,
             .line = own->line()});
      }
    }
  }

  void check_overrides_across_loaders() {
    for_each_supertype(type_, [&](const Class& above) {
      if (&above.loader() == &type_.loader() || above.origin() != Class::Origin::kLibrary) return;
      for (const Method& inherited : above.methods()) {
        const Method* own =
            inherited.is_overridable() ? type_.method(inherited.name(), inherited.descriptor()) : nullptr;
        if (own != nullptr && can_override(*own, inherited)) resolver_.check_constraints(type_.loader(), inherited);
      }
    });
  }

  const Deployment& deployment_;
  const Class& type_;
  Faults& faults_;
  Resolver resolver_;
};

}  // namespace

bool check_definition(const Deployment& deployment, const Class& type, Faults& faults) {
  return DefinitionCheck(deployment, type, faults).run();
}

}  // namespace jscan::linkage
