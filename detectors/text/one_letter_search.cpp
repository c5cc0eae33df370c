#include <jscan/detector.hpp>

#include "string_length.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kIndexOf{"IIO_INEFFICIENT_INDEX_OF"};
constexpr RuleId kLastIndexOf{"IIO_INEFFICIENT_LAST_INDEX_OF"};
constexpr MethodPattern kSearchForwards{"java.lang.String#indexOf(java.lang.String, ..)"};
constexpr MethodPattern kSearchBackwards{"java.lang.String#lastIndexOf(java.lang.String, ..)"};

void check_search(ir::Call call, Context& context) {
  const auto text = call.argument(0).string();
  if (!text || length_in_chars(*text) != 1) return;
  context.report(call.matches(kSearchForwards) ? kIndexOf : kLastIndexOf, call).with("text", call.argument(0));
}

}  // namespace

void register_one_letter_search(Registry& registry) {
  registry.detector({kIndexOf, kLastIndexOf}).on(kSearchForwards, check_search).on(kSearchBackwards, check_search);
}

}  // namespace jscan::detectors
