// Indexes, offsets and lengths that are certainly outside their array or string.
#include <algorithm>
#include <limits>
#include <vector>

#include <jscan/analysis/ranges.hpp>
#include <jscan/detector.hpp>

#include "../text/string_length.hpp"
#include "operands.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kArrayIndex{"RANGE_ARRAY_INDEX"};
constexpr RuleId kArrayOffset{"RANGE_ARRAY_OFFSET"};
constexpr RuleId kArrayLength{"RANGE_ARRAY_LENGTH"};
constexpr RuleId kStringIndex{"RANGE_STRING_INDEX"};

constexpr Trait kTakesSlice{"takes-slice"};
constexpr Trait kSliceLength{"slice-length"};
constexpr Trait kSliceEnd{"slice-end"};
constexpr Trait kTakesCharacterIndex{"takes-character-index"};
constexpr Trait kTakesTextBounds{"takes-text-bounds"};
constexpr MethodPattern kStringLength{"java.lang.String#length()"};

constexpr std::int64_t kUnknownLength = std::numeric_limits<std::int32_t>::max();

std::int64_t length_when_made(ir::Value array) {
  const auto made = array.as<ir::NewArray>();
  return made ? made->length().integer().value_or(kUnknownLength) : kUnknownLength;
}

/// The longest array that each `final` field of a class is given.
class FinalArrays {
 public:
  FinalArrays(const Class& type, const Facts& facts) : type_(type), facts_(facts) {}

  std::int64_t length_limit(const Field& field) {
    if (&field.owner() != &type_) return kUnknownLength;
    limits_.resize(type_.fields().size());
    std::optional<std::int64_t>& limit = limits_[&field - type_.fields().data()];
    if (limit) return *limit;
    for (const ir::FieldAccess access : facts_.accesses(field)) {
      if (const auto write = access.as<ir::PutField>())
        limit = std::max(limit.value_or(0), length_when_made(write->stored()));
    }
    limit = limit.value_or(kUnknownLength);
    return *limit;
  }

 private:
  const Class& type_;
  const Facts& facts_;
  std::vector<std::optional<std::int64_t>> limits_;
};

/// The length of an array or a string, or else the most that it can be.
std::int64_t length_limit(ir::Value sequence, Context& context) {
  const auto text = sequence.string();
  if (!text) {
    const Field* field = sequence.field() != nullptr ? sequence.field()->target() : nullptr;
    return field != nullptr && field->is_final() ? context.class_analysis<FinalArrays>().length_limit(*field)
                                                 : length_when_made(sequence);
  }
  return length_in_chars(*text);
}

bool is_length_of(ir::Value value, ir::Value sequence) {
  if (value.is<ir::ArrayLength>() || value.is_result_of(kStringLength)) {
    return value.operand_count() != 0 && value.operand(0).same_as(sequence);
  }
  const auto made = sequence.as<ir::NewArray>();
  return made && !value.is_constant() && made->length().same_as(value);
}

/// Is `place` behind a test of the length that cannot succeed?
bool is_guarded(ir::Node place, ir::Value sequence, Context& context) {
  return any_early_use(sequence.uses_of_equals(), [&](ir::Node use) {
    if (!is_length_of(use.value(), sequence)) return false;
    return context.analysis<Ranges>()
        .of(use.value(), place)
        .intersection({0, length_limit(sequence, context)})
        .is_empty();
  });
}

/// Is `position` negative or above `last` whenever `place` runs?
bool is_outside(ir::Value position, std::int64_t last, ir::Value sequence, ir::Node place, Context& context) {
  const auto constant = position.integer();
  if (constant ? Range{0, last}.contains(*constant) : length_limit(sequence, context) == kUnknownLength) return false;
  const Range range = context.analysis<Ranges>().of(position, place);
  return !range.is_empty() && range.intersection({0, last}).is_empty() && !is_guarded(place, sequence, context);
}

/// Is `place` behind a test that `index` differs from the length?
bool is_compared_with_length(ir::Value index, ir::Value sequence, ir::Node place) {
  return std::ranges::any_of(ir::guards(place.block()), [&](ir::Edge guard) {
    const std::optional<ir::Condition> test = guard.condition();
    if (!test || ir::holds(0, test->relation, 0)) return false;
    return (test->left.same_as(index) && is_length_of(test->right, sequence)) ||
           (test->right.same_as(index) && is_length_of(test->left, sequence));
  });
}

bool has_no_element_at(ir::Value index, ir::Value sequence, ir::Node place, Context& context) {
  if (is_length_of(index, sequence)) return !is_compared_with_length(index, sequence, place);
  return is_outside(index, length_limit(sequence, context) - 1, sequence, place, context);
}

/// `for (i = 0; i <= a.length; i++) a[i]`, where each round comes to `place` and only that test ends the loop.
bool runs_up_to_length(ir::Value index, ir::Value sequence, ir::Node place) {
  const auto counter = index.as<ir::Phi>();
  if (!counter || !counter->block().is_loop_head()) return false;
  const ir::Block head = counter->block();
  const auto goes_on_at_length = [&](ir::Edge edge) {
    const std::optional<ir::Condition> test = edge.condition();
    return test && test->relation == ir::Relation::kLessOrEqual && test->left.same_as(index) &&
           is_length_of(test->right, sequence) && edge.to().is_in_loop(head) && edge.to().dominates(place.block());
  };
  const auto counts_up = [&](ir::Edge edge) {
    if (!edge.is_back()) return counter->along(edge).integer().has_value();
    const auto step = counter->along(edge).as<ir::Add>();
    return step && step->left().same_as(index) && step->right().integer() == 1 && place.block().dominates(edge.from());
  };
  if (!head.out().any(goes_on_at_length) || !head.in().all(counts_up)) return false;
  return place.graph().blocks().all([&](ir::Block block) {
    return block == head || !block.is_in_loop(head) ||
           block.out().all([&](ir::Edge edge) { return edge.is_exception() || edge.to().is_in_loop(head); });
  });
}

void report_outside(const RuleId& rule, ir::Node place, ir::Value position, ir::Value sequence, Context& context) {
  context.report(rule, place).with("position", position).with("sequence", sequence);
}

void check_array_index(ir::ArrayAccess access, Context& context) {
  if (has_no_element_at(access.index(), access.array(), access, context) ||
      runs_up_to_length(access.index(), access.array(), access)) {
    report_outside(kArrayIndex, access, access.index(), access.array(), context);
  }
}

void check_slice_at(std::size_t position, ir::Call call, Context& context) {
  const ir::Value array = call.argument(position);
  const ir::Value offset = call.argument(position + 1);
  const std::int64_t limit = length_limit(array, context);
  if (is_outside(offset, limit, array, call, context)) {
    report_outside(kArrayOffset, call, offset, array, context);
    return;
  }

  const std::size_t last = call.argument_count() - 1;
  const std::size_t size_at = call.has(kSliceLength, static_cast<int>(last)) ? last : position + 2;
  const ir::Value size = call.argument(size_at);
  const std::int64_t skipped = call.has(kSliceEnd, static_cast<int>(size_at)) ? 0 : offset.integer().value_or(0);
  if ((skipped > 0 && is_length_of(size, array)) || is_outside(size, limit - skipped, array, call, context)) {
    report_outside(kArrayLength, call, size, array, context);
  }
}

void check_slices(ir::Call call, Context& context) {
  for (std::size_t position = 0; position + 2 < call.argument_count(); ++position) {
    if (call.has(kTakesSlice, static_cast<int>(position))) check_slice_at(position, call, context);
  }
}

void check_character_index(ir::Call call, Context& context) {
  const auto text = call.receiver();
  if (text &&
      (has_no_element_at(call.argument(0), *text, call, context) || runs_up_to_length(call.argument(0), *text, call))) {
    report_outside(kStringIndex, call, call.argument(0), *text, context);
  }
}

void check_substring_bounds(ir::Call call, Context& context) {
  const auto text = call.receiver();
  for (std::size_t position = 0; text && position < call.argument_count(); ++position) {
    const ir::Value bound = call.argument(position);
    const bool is_before_start = bound.integer() && *bound.integer() < call.argument(0).integer().value_or(0);
    if (is_before_start || is_outside(bound, length_limit(*text, context), *text, call, context)) {
      report_outside(kStringIndex, call, bound, *text, context);
      return;
    }
  }
}

}  // namespace

void register_out_of_bounds(Registry& registry) {
  registry.detector({kArrayIndex}).on(check_array_index);
  registry.detector({kArrayOffset, kArrayLength}).on(kTakesSlice, check_slices);
  registry.detector({kStringIndex})
      .on(kTakesCharacterIndex, check_character_index)
      .on(kTakesTextBounds, check_substring_bounds);
}

}  // namespace jscan::detectors
