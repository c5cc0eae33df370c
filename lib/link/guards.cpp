#include "link/guards.hpp"

#include <algorithm>
#include <array>

#include <jscan/error.hpp>

#include "link/flow.hpp"
#include "link/names.hpp"
#include "program/loader.hpp"

namespace jscan::linkage {
namespace {

using classfile::Code;
using classfile::Handler;
using classfile::Instruction;
using classfile::MemberName;
using classfile::Opcode;

// A test may call a method that reads a flag that an initialiser got from a helper.
constexpr int kDeepestProbe = 3;
// Each costs a walk over the method. Beyond this, further tests guard nothing.
constexpr int kMostForks = 256;
// How many instructions may stand between a class's name and the call that takes it, for the other arguments.
constexpr int kNameWindow = 5;

bool is_general(std::string_view type) {
  return type == "java/lang/Throwable" || type == "java/lang/Error" || type == "java/lang/Exception" ||
         type == "java/lang/RuntimeException";
}

bool catches_failed_probe(std::string_view type) {
  return type == "java/lang/ClassNotFoundException" || type == "java/lang/NoSuchMethodException" ||
         type == "java/lang/NoSuchFieldException" || type == "java/lang/ReflectiveOperationException" ||
         type == "java/lang/Exception" || type == "java/lang/Throwable";
}

bool looks_like_class_name(std::string_view text) {
  const std::string_view last = after_last(text, '.');
  return last.size() < text.size() && !last.empty() && last.front() >= 'A' && last.front() <= 'Z' &&
         text.find_first_of(" /:=") == std::string_view::npos;
}

// `isSupported()`, whose answer may come from anywhere.
bool asks_about_platform(const MemberName& callee) {
  return callee.descriptor == "()Z" && (callee.name.ends_with("Supported") || callee.name.ends_with("Available") ||
                                        callee.name.ends_with("Present") || callee.name == "isAndroid");
}

// `Runtime.version().feature()`, `javaVersion()`, `Build.VERSION.SDK_INT`.
bool is_platform_version(const MemberName& member) {
  if (member.descriptor != "I" && member.descriptor != "()I") return false;
  if (member.owner == "java/lang/Runtime$Version" || member.name == "SDK_INT") return true;
  if (!contains(member.name, "ersion") && !contains(member.name, "VERSION")) return false;
  const std::string name = lower_case(member.name);
  return contains(name, "java") || contains(name, "jdk") || contains(name, "jvm") || contains(name, "android");
}

bool is_test(Opcode opcode) {
  return opcode == Opcode::kIfeq || opcode == Opcode::kIfne || opcode == Opcode::kIfnull ||
         opcode == Opcode::kIfnonnull;
}

}  // namespace

// Works out what the probes of one method find in this deployment, follows their outcomes through variables, fields
// and results, and marks the code that tests of them keep from running.
class Guards::Probes {
 public:
  Probes(Guards& guards, const Method& method, const Code& code, int depth)
      : guards_(guards), owner_(method.owner()), pool_(owner_.file().pool), code_(code), depth_(depth) {
    for (const Handler& handler : code.handlers) follow_handler(handler);
    for (int i = 0; i < size(); ++i) follow(i);
  }

  bool is_guarded(int index) const { return !regions_.empty() && regions_[index] >= Region::kDoubtful; }
  bool is_chosen(int index) const { return !regions_.empty() && regions_[index] == Region::kChosen; }
  Outcomes& outcomes() { return outcomes_; }

 private:
  // Where several apply, the later wins.
  enum class Region : std::uint8_t {
    kPlain,
    kChosen,     // A probe leads here.
    kUndecided,  // A probe with an unknown outcome leads here.
    kDoubtful,   // A test of such a probe leads here.
    kAvoided,    // A probe leads elsewhere.
  };

  int size() const { return static_cast<int>(code_.instructions.size()); }
  const Instruction& at(int index) const { return code_.instructions[index]; }
  static Truth truth_of(bool value) { return value ? Truth::kTrue : Truth::kFalse; }

  static void merge(Truth& known, Truth more) {
    if (more != Truth::kNoProbe) known = known == Truth::kNoProbe || known == more ? more : Truth::kUnknown;
  }

  void mark(int from, int to, Region region) { mark(std::array{Step{from, to}}, region); }

  void mark(std::span<const Step> steps, Region region) {
    if (++forks_ > kMostForks) return;
    regions_.resize(code_.instructions.size());
    const std::vector<bool> behind = lies_behind(code_, steps);
    for (int i = 0; i < size(); ++i) {
      if (behind[i]) regions_[i] = std::max(regions_[i], region);
    }
  }

  static Region region_for(Truth is_taken, Region if_unknown) {
    return is_taken == Truth::kUnknown ? if_unknown : is_taken == Truth::kTrue ? Region::kChosen : Region::kAvoided;
  }

  static Truth opposite(Truth truth) { return truth == Truth::kUnknown ? truth : truth_of(truth == Truth::kFalse); }

  // `try { Optional.class.getName(); … } catch (NoClassDefFoundError e) { … }` is a probe too.
  void follow_handler(const Handler& handler) {
    if (handler.type == 0) return;
    const std::string_view type = pool_.class_name(handler.type);
    const Escapes caught = caught_by(type);
    if ((caught & (bit_of(Error::kServiceConfiguration) - 1)) == 0) return;
    if (is_general(type) && !ends_of(code_, pool_, handler).carries_on) return;
    // Each branch of the block may fail at an instruction of its own.
    std::vector<Step> never_taken;
    for (int i = handler.start; i < handler.end; ++i) {
      if ((failure_of(at(i)) & caught) != 0) never_taken.push_back({i, i + 1});
    }
    if (!never_taken.empty()) {
      mark(never_taken, Region::kAvoided);
      mark(kAnywhere, handler.target, Region::kChosen);
    } else if (!is_general(type)) {
      mark(kAnywhere, handler.target, Region::kUndecided);
    }
  }

  Escapes failure_of(const Instruction& instruction) const {
    const auto index = static_cast<unsigned>(instruction.operand);
    const bool names_class = instruction.opcode == Opcode::kNew ||
                             (instruction.opcode == Opcode::kLdc && pool_.tag(index) == classfile::Tag::kClass);
    if (!names_class && !instruction.is_call() && !instruction.is_field_access()) return 0;
    const MemberName named = names_class ? MemberName{pool_.class_name(index)} : pool_.member(index);
    if (named.owner.starts_with('[')) return 0;
    const Class* type = owner_.loader().find(named.owner);
    if (type == nullptr || !type->is_complete()) return bit_of(Error::kNoClassDefFound);
    if (instruction.is_call() && type->find_method(named.name, named.descriptor) == nullptr)
      return bit_of(Error::kNoSuchMethod);
    return instruction.is_field_access() && type->find_field(named.name, named.descriptor) == nullptr
               ? bit_of(Error::kNoSuchField)
               : 0;
  }

  void follow(int index) {
    const Instruction& instruction = at(index);
    const Opcode opcode = instruction.opcode;
    if (instruction.is_call()) {
      follow_reflection(index);
    } else if (is_test(opcode)) {
      fork(index, operand_of(index), opcode == Opcode::kIfne || opcode == Opcode::kIfnonnull);
    } else if (opcode == Opcode::kIfAcmpeq || opcode == Opcode::kIfAcmpne) {
      if (compares_absent_class(index)) fork(index, Truth::kFalse, opcode == Opcode::kIfAcmpeq);
    } else if (instruction.is_conditional()) {
      if (compares_version(index)) fork(index, Truth::kUnknown, true);
    } else if (opcode == Opcode::kIstore || opcode == Opcode::kAstore) {
      follow_store(index);
    } else if (depth_ > 0 && opcode == Opcode::kIreturn) {
      merge(outcomes_.result, operand_of(index));
    } else if (depth_ > 0 && (opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield)) {
      const Truth truth = operand_of(index);
      if (truth != Truth::kNoProbe) merge(outcomes_.fields[pool_.member(instruction.operand).name], truth);
    }
  }

  void fork(int index, Truth condition, bool jumps_if_true) {
    if (condition == Truth::kNoProbe || at(index).operand == index + 1) return;
    const Truth jumps = jumps_if_true ? condition : opposite(condition);
    mark(index, at(index).operand, region_for(jumps, Region::kDoubtful));
    mark(index, index + 1, region_for(opposite(jumps), Region::kDoubtful));
  }

  bool compares_version(int index) const {
    if (index < 2 || at(index - 1).opcode != Opcode::kSipush) return false;
    const Instruction& left = at(index - 2);
    return (left.is_call() || left.is_field_access()) && is_platform_version(pool_.member(left.operand));
  }

  // `providerClass == wanted.getType()`, where the field is null because a probe failed.
  bool compares_absent_class(int index) {
    for (int i = index - 1; i >= std::max(0, index - 3) && !at(i).is_jump(); --i) {
      if (at(i).opcode != Opcode::kGetstatic || pool_.member(at(i).operand).descriptor != "Ljava/lang/Class;") continue;
      return flag_in(at(i), true) == Truth::kFalse;
    }
    return false;
  }

  void follow_store(int index) {
    const Truth truth = operand_of(index);
    // A class that is loaded by a computed name is a plug-in, and testing it for null guards nothing.
    if (truth == Truth::kNoProbe || (truth == Truth::kUnknown && depth_ == 0 && at(index).opcode == Opcode::kAstore)) {
      locals_.erase(at(index).operand);
    } else {
      merge(locals_[at(index).operand], truth);
    }
  }

  // A reflective look-up either returns or goes to a handler.
  void follow_reflection(int index) {
    const MemberName callee = pool_.member(at(index).operand);
    if (depth_ == 0) note_failed_probe(index, callee);
    const Truth truth = look_up(index, callee);
    if (truth == Truth::kNoProbe) return;
    const auto handler = std::find_if(code_.handlers.begin(), code_.handlers.end(), [&](const Handler& one) {
      return one.start <= index && index < one.end && one.type != 0 && catches_failed_probe(pool_.class_name(one.type));
    });
    if (handler == code_.handlers.end() && truth != Truth::kFalse) return;
    mark(index, index + 1, region_for(truth, Region::kUndecided));
    if (handler == code_.handlers.end()) return;
    // Something else in the block may throw, so even success does not rule the handler out.
    mark(kAnywhere, handler->target,
         truth == Truth::kFalse  ? Region::kChosen
         : truth == Truth::kTrue ? Region::kPlain
                                 : Region::kUndecided);
  }

  void note_failed_probe(int index, const MemberName& callee) {
    if (!callee.descriptor.starts_with("(Ljava/lang/String;")) return;
    const bool may_probe = callee.descriptor.ends_with(")Ljava/lang/Class;") ||
                           (callee.descriptor.ends_with(")Z") && !callee.owner.starts_with("java/"));
    if (may_probe && presence_of_named_class(index) == Truth::kFalse)
      guards_.failed_probes_.push_back(class_named_for(index));
  }

  Truth look_up(int index, const MemberName& callee) const {
    if (!callee.descriptor.starts_with("(Ljava/lang/String;")) return Truth::kNoProbe;
    if ((callee.name == "forName" && callee.owner == "java/lang/Class") || callee.name == "loadClass") {
      const Truth truth = presence_of_named_class(index);
      return truth == Truth::kNoProbe ? Truth::kUnknown : truth;
    }
    const bool finds_member = callee.name.ends_with("Method") || callee.name.ends_with("Field");
    return finds_member && callee.owner == "java/lang/Class" ? Truth::kUnknown : Truth::kNoProbe;
  }

  std::string_view class_named_for(int call) const {
    for (int i = call - 1; i >= std::max(0, call - kNameWindow) && !at(i).is_store() && !at(i).is_jump(); --i) {
      if (at(i).opcode != Opcode::kLdc || pool_.tag(at(i).operand) != classfile::Tag::kString) continue;
      const std::string_view text = pool_.text(at(i).operand, classfile::Tag::kString);
      return looks_like_class_name(text) ? text : std::string_view();
    }
    return {};
  }

  Truth presence_of_named_class(int call) const {
    const std::string_view name = class_named_for(call);
    if (name.empty()) return Truth::kNoProbe;
    const Class* type = owner_.loader().find(to_internal(name));
    return truth_of(type != nullptr && type->is_complete());
  }

  // `a && b` leaves one of two constants, and the first jumps over the second.
  Truth operand_of(int index) {
    Truth truth = index > 0 ? value_of(index - 1, at(index).opcode) : Truth::kNoProbe;
    if (index > 2 && at(index - 2).opcode == Opcode::kGoto && at(index - 2).operand == index) {
      merge(truth, value_of(index - 3, at(index).opcode));
    }
    return truth;
  }

  Truth value_of(int index, Opcode user) {
    const Instruction& instruction = at(index);
    switch (instruction.opcode) {
      case Opcode::kSipush:
      case Opcode::kAconstNull:
        return constant_at(index);
      case Opcode::kIload:
      case Opcode::kAload: {
        const auto known = locals_.find(instruction.operand);
        return known == locals_.end() ? Truth::kNoProbe : known->second;
      }
      case Opcode::kGetstatic:
      case Opcode::kGetfield:
        return flag_in(instruction, user == Opcode::kIfnull || user == Opcode::kIfnonnull);
      default:
        return instruction.is_call() ? result_of(index) : Truth::kNoProbe;
    }
  }

  // Where `present = true` cannot run, the flag is false.
  Truth constant_at(int index) const {
    const Region region = regions_.empty() ? Region::kPlain : regions_[index];
    if (region == Region::kPlain || at(index).operand > 1 || at(index).operand < 0) return Truth::kNoProbe;
    if (region == Region::kUndecided || region == Region::kDoubtful) return Truth::kUnknown;
    return truth_of((at(index).operand != 0) == (region == Region::kChosen));
  }

  const Class* library_class(std::string_view name) const {
    const Class* type = depth_ < kDeepestProbe && !name.starts_with("java/") ? owner_.loader().find(name) : nullptr;
    return type != nullptr && type->origin() != Class::Origin::kJdk ? type : nullptr;
  }

  Truth flag_in(const Instruction& instruction, bool is_tested_for_null) {
    const MemberName named = pool_.member(instruction.operand);
    const bool is_static = instruction.opcode == Opcode::kGetstatic;
    if (named.descriptor != "Z" && !(is_static && is_tested_for_null)) return Truth::kNoProbe;
    if (named.owner == owner_.name() && outcomes_.fields.contains(named.name)) return outcomes_.fields[named.name];
    const Class* type = library_class(named.owner);
    const Field* field = type != nullptr ? type->find_field(named.name, named.descriptor) : nullptr;
    if (field == nullptr || (!is_static && !field->is_final())) return Truth::kNoProbe;
    const Method* initialiser = field->owner().method(is_static ? "<clinit>" : "<init>");
    if (initialiser == nullptr) return Truth::kNoProbe;
    const auto& flags = guards_.outcomes_of(*initialiser, depth_ + 1).fields;
    return flags.contains(named.name) ? flags.at(named.name) : Truth::kNoProbe;
  }

  Truth result_of(int index) {
    const MemberName callee = pool_.member(at(index).operand);
    if (const Truth truth = look_up(index, callee); truth != Truth::kNoProbe) {
      return truth == Truth::kUnknown && depth_ == 0 ? Truth::kNoProbe : truth;
    }
    const bool is_boolean = callee.descriptor.ends_with(")Z");
    if (!is_boolean && !callee.descriptor.ends_with(")Ljava/lang/Class;")) return Truth::kNoProbe;
    if (at(index).opcode != Opcode::kInvokestatic && callee.owner != owner_.name()) return Truth::kNoProbe;
    // `ClassUtils.isPresent("com.acme.Optional", loader)`
    if (callee.descriptor.starts_with("(Ljava/lang/String;") && !callee.owner.starts_with("java/")) {
      if (const Truth truth = presence_of_named_class(index); truth != Truth::kNoProbe) return truth;
    }
    const Class* type = is_boolean ? library_class(callee.owner) : nullptr;
    const Method* method = type != nullptr ? type->find_method(callee.name, callee.descriptor) : nullptr;
    if (method == nullptr) return Truth::kNoProbe;
    const Truth result = guards_.outcomes_of(*method, depth_ + 1).result;
    return result == Truth::kNoProbe && method->is_static() && asks_about_platform(callee) ? Truth::kUnknown : result;
  }

  Guards& guards_;
  const Class& owner_;
  const classfile::ConstantPool& pool_;
  const Code& code_;
  int depth_;
  int forks_ = 0;
  std::vector<Region> regions_;  // Empty until there is a probe.
  std::map<int, Truth> locals_;
  Outcomes outcomes_;
};

// The depth is part of the key, so that the answer does not depend on who asked first.
const Guards::Outcomes& Guards::outcomes_of(const Method& method, int depth) {
  const auto [known, is_new] = outcomes_.try_emplace({&method, depth});
  if (!is_new || method.file().code.empty()) return known->second;
  try {
    Code code;
    classfile::decode(method.owner().file().pool, method.file().code, code);
    known->second = std::move(Probes(*this, method, code, depth).outcomes());
  } catch (const InputError&) {
    // The damage is reported when the method's own class is checked.
  }
  return known->second;
}

std::span<const Escapes> Guards::of(const Method& method, const Code& code, bool is_dependency) {
  failed_probes_.clear();
  const classfile::ConstantPool& pool = method.owner().file().pool;
  escapes_.assign(code.instructions.size(), kEverything);
  for (const Handler& handler : code.handlers) {
    const std::string_view type = handler.type != 0 ? pool.class_name(handler.type) : std::string_view();
    const Escapes caught = caught_by(type);
    if (caught == 0) continue;
    // A handler that names the error and throws something else is a deliberate diagnosis. One that takes everything
    // and throws, as `try` with resources does, only tidies up.
    const HandlerEnds ends = ends_of(code, pool, handler);
    if (!ends.carries_on && (ends.rethrows || is_general(type))) continue;
    for (int i = handler.start; i < handler.end; ++i) escapes_[i] &= ~caught;
  }
  const Probes probes(*this, method, code, 0);
  const std::vector<bool> conditional = is_dependency ? may_be_skipped(code) : std::vector<bool>(escapes_.size());
  for (int i = 0; i < static_cast<int>(escapes_.size()); ++i) {
    if (conditional[i] && !probes.is_chosen(i)) escapes_[i] &= ~bit_of(Error::kNoOptionalClass);
    if (probes.is_guarded(i)) escapes_[i] = kOnlyReached;
  }
  return escapes_;
}

}  // namespace jscan::linkage
