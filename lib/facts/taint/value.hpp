// What the taint analysis knows of one value.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "facts/taint/trace.hpp"

namespace jscan::taint {

/// One bit for each `Hazard`.
using Hazards = std::uint16_t;
constexpr Hazards kAllHazards = 0xFFFF;
constexpr Hazards bit_of(Hazard hazard) { return static_cast<Hazards>(1U << static_cast<unsigned>(hazard)); }

template <class... More>
constexpr Hazards bit_of(Hazard first, More... more) {
  return bit_of(first) | bit_of(more...);
}

// What data can still do in one position, after a defence that is good only for others. Each turns back into a `Hazard`
// once the data is seen to stand there.
constexpr Hazards kApostrophe = 1U << 12U;  ///< Between single quotes in a tag. Without it, data is harmless there.
constexpr Hazards kBare = 1U << 13U;        ///< In SQL, outside quotes.
constexpr Hazards kQuoted = 1U << 14U;      ///< Between double quotes, in a tag or in XPath.
constexpr Hazards kRooted = 1U << 15U;      ///< At the start of a path.
constexpr Hazards kPositional = kBare | kQuoted | kRooted;
constexpr Hazards kPathHazards = bit_of(Hazard::kPath) | kRooted;

constexpr Hazards kQueryHazards = bit_of(Hazard::kSql, Hazard::kCommand, Hazard::kLdap, Hazard::kXpath);
/// Whoever runs a program mostly may choose its files and its hosts, so only the plainest such flows are sought.
constexpr Hazards kPlaceHazards = bit_of(Hazard::kPath, Hazard::kUrl);
constexpr Hazards kLocalHazards = kQueryHazards | kPlaceHazards | bit_of(Hazard::kMarkup);

struct Taint {
  const Trace* trace = nullptr;  ///< Set for data from a source.
  Hazards untrusted = 0;         ///< What data from outside may do.
  Hazards local = 0;             ///< What data from the program's own surroundings may do.
  Hazards spliced = 0;           ///< The kinds of syntax that the data stands inside.
  bool is_requested = false;     ///< It came in a request. That stays so once it is escaped, since it may be decoded.
  bool is_page = false;          ///< It writes to an HTTP response.
  bool is_process = false;       ///< It is the command or the environment of a process.
  Hazards unknown = 0;           ///< What data of unknown origin may do.

  static Taint of_unknown_origin() { return {.unknown = kAllHazards}; }
  static Taint from_request(const Trace* source) {
    return {.trace = source, .untrusted = kAllHazards, .is_requested = true};
  }
  static Taint from_surroundings(const Trace* source) { return {.trace = source, .local = kLocalHazards}; }

  void add(const Taint& other) {
    const bool is_worse = (other.untrusted & ~untrusted) != 0 ||
                          (untrusted == 0 && ((other.local & ~local) != 0 || (other.is_requested && local == 0)));
    if (trace == nullptr || is_worse) trace = other.trace;
    untrusted |= other.untrusted;
    local |= other.local;
    spliced |= other.spliced;
    is_requested |= other.is_requested;
    is_page |= other.is_page;
    is_process |= other.is_process;
    unknown |= other.unknown;
  }
  bool covers(const Taint& other) const {
    const int more = (other.untrusted & ~untrusted) | (other.local & ~local) | (other.spliced & ~spliced) |
                     (other.unknown & ~unknown);
    return more == 0 && is_requested >= other.is_requested && is_page >= other.is_page &&
           is_process >= other.is_process;
  }
  void remove(Hazards hazards) {
    untrusted &= ~hazards;
    local &= ~hazards;
    spliced &= ~hazards;
    unknown &= ~hazards;
    if (!is_requested && untrusted == 0 && local == 0) trace = nullptr;
  }
  /// From now on these count no more than those of local data.
  void doubt(Hazards hazards) {
    local |= untrusted & hazards;
    untrusted &= ~hazards;
  }
  /// Where `latent` is left, `hazards` are back.
  void revive(Hazards latent, Hazards hazards) {
    if ((untrusted & latent) != 0) untrusted |= hazards;
  }
  /// The sinks that it is followed to.
  Hazards sought() const { return untrusted | (local & ~kPlaceHazards); }
  /// Only what came from a source.
  Taint known() const { return {trace, untrusted, local, spliced, is_requested}; }
  /// Which way the data took makes no difference.
  bool operator==(const Taint& other) const {
    return untrusted == other.untrusted && local == other.local && spliced == other.spliced &&
           unknown == other.unknown && is_requested == other.is_requested && is_page == other.is_page &&
           is_process == other.is_process;
  }
};

/// What a test has shown that one value cannot do.
struct Check {
  ir::Id number = ir::kNoId;
  Hazards hazards = kAllHazards;

  bool is_known() const { return number != ir::kNoId && hazards != 0; }
  /// What both show.
  Check shared_with(const Check& other) const {
    return number == other.number ? Check{number, static_cast<Hazards>(hazards & other.hazards)} : Check{};
  }
  bool operator==(const Check&) const = default;
};

/// A known value. It also names a part of an object: a field, a position or a map's key.
struct Constant {
  enum class Form : std::uint8_t {
    kNone,
    kNull,
    kInteger,
    kReal,  ///< `integer` holds its bits.
    kString,
    kEnum,
    kClass,
    kMethod,
    kField,
    kResource,  ///< A stream over the properties at the path in `text`, as `declaration` finds them.
    kKeys,      ///< The part of a map that holds the data of all its keys.
    kTarget,    ///< The part of a stream or an entry that holds the stream or the map it writes to.
    kStage,     ///< The part of a composed function that runs first, if `integer` is 0, or second.
  };

  Form form = Form::kNone;
  std::int64_t integer = 0;
  std::string_view text;
  const Declaration* declaration = nullptr;

  static Constant of(std::int64_t number) { return {.form = Form::kInteger, .integer = number}; }
  static Constant of(std::string_view string) { return {.form = Form::kString, .text = string}; }
  static Constant of(Form form, const Declaration* declared) {
    return declared != nullptr ? Constant{.form = form, .declaration = declared} : Constant{};
  }

  bool is_known() const { return form != Form::kNone; }
  bool is_integer() const { return form == Form::kInteger; }
  bool is_string() const { return form == Form::kString; }
  bool operator==(const Constant& other) const {
    return form == other.form && (form == Form::kNone ||
                                  (declaration == other.declaration && integer == other.integer && text == other.text));
  }
};

using ObjectId = std::uint16_t;

/// The first few objects that a reference may point to.
class ObjectSet {
 public:
  void add(ObjectId id) {
    if (size_ < ids_.size() && !has(id)) ids_[size_++] = id;
  }
  bool has(ObjectId id) const { return std::find(begin(), end(), id) != end(); }
  const ObjectId* begin() const { return ids_.data(); }
  const ObjectId* end() const { return ids_.data() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool operator==(const ObjectSet&) const = default;

 private:
  std::array<ObjectId, 5> ids_{};
  std::uint8_t size_ = 0;
};

struct Value {
  Taint taint;  ///< Of the value and all its parts. Its objects may hold more.
  Constant constant;
  ObjectSet objects;
  bool exists = true;  ///< False until some path has produced it.
  Check if_true;       ///< These two are for a `boolean`.
  Check if_false;

  static Value nothing() { return {.exists = false}; }
  static Value of(ObjectId id) {
    Value reference;
    reference.objects.add(id);
    return reference;
  }
  bool is_false() const { return constant.is_integer() && constant.integer == 0; }
  bool is_true() const { return constant.is_integer() && constant.integer != 0; }

  void add(const Value& other) {
    if (!other.exists) return;
    if (!exists) {
      *this = other;
      return;
    }
    if (!other.is_false()) if_true = is_false() ? other.if_true : if_true.shared_with(other.if_true);
    if (!other.is_true()) if_false = is_true() ? other.if_false : if_false.shared_with(other.if_false);
    if (constant != other.constant) constant = {};
    taint.add(other.taint);
    for (const ObjectId id : other.objects) objects.add(id);
  }
  /// If so, `add` would change nothing.
  bool covers(const Value& other) const {
    if (!other.exists) return true;
    const auto is_mine = [&](ObjectId id) { return objects.has(id); };
    return exists && taint.covers(other.taint) && (!constant.is_known() || constant == other.constant) &&
           if_true == other.if_true && if_false == other.if_false && std::ranges::all_of(other.objects, is_mine);
  }
  bool operator==(const Value&) const = default;
};

}  // namespace jscan::taint
