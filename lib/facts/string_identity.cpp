#include <jscan/analysis/string_identity.hpp>

#include <algorithm>
#include <vector>

#include <jscan/analysis/field_values.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan {
namespace {

constexpr Trait kReturnsInterned{"returns-interned"};
constexpr Trait kReturnsNewText{"returns-new-text"};
constexpr MethodPattern kIntern{"java.lang.String#intern()"};
constexpr std::size_t kMostPlaces = 32;

template <class Range, class Test>
bool all_of_few(const Range& range, Test test) {
  return !range.empty() && range.size() <= kMostPlaces && std::all_of(range.begin(), range.end(), test);
}

template <class Test>
bool all_sources(ir::Value value, Test test) {
  const auto sources = ir::few_sources(value);
  return sources && all_of_few(*sources, test);
}

bool is_plainly_interned(ir::Value value) {
  return all_sources(value, [](ir::Value one) { return one.is_constant() || one.is_result_of(kReturnsInterned); });
}

bool holds_only_interned(const Field& field, const Facts& facts) {
  return (field.is_final() || !field.is_exported()) && all_of_few(stored_values(field, facts), is_plainly_interned);
}

bool passes_on(ir::Node use) {
  // `equals`, `startsWith` and the like only look at it.
  if (const auto call = use.as<ir::Call>()) {
    return call->kind() != ir::Kind::kInt || !call->callee().owner().is("java.lang.String");
  }
  return !use.is<ir::Branch>() && !use.is<ir::Concat>();
}

}  // namespace

bool is_interned(ir::Value value, const Facts& facts) {
  if (const FieldRef* field = value.field()) {
    return field->target() != nullptr && holds_only_interned(*field->target(), facts);
  }
  if (value.is<ir::Parameter>() && value.method().is_private()) {
    return all_of_few(facts.callers(value.method()), [&](ir::Node caller) {
      return caller.is<ir::Call>() && value.id() < caller.operand_count() &&
             is_plainly_interned(caller.operand(value.id()));
    });
  }
  return is_plainly_interned(value);
}

bool is_new_text(ir::Value value) {
  return all_sources(value, [](ir::Value one) {
    return one.is<ir::Concat>() || one.is<ir::New>() || one.is_result_of(kReturnsNewText);
  });
}

CirculatingStrings::CirculatingStrings(const Facts& facts) {
  for (const Class* type : facts.program().classes()) {
    for (const Method& method : type->methods()) {
      if (method.body() == nullptr) continue;
      for (const ir::Constant constant : method.body()->nodes<ir::Constant>()) {
        if (const auto text = constant.value().string(); text && constant.uses().any(passes_on)) texts_.insert(*text);
      }
      are_interned_ =
          are_interned_ || method.body()->nodes<ir::Call>().any([](ir::Call call) { return call.matches(kIntern); });
    }
  }
}

}  // namespace jscan
