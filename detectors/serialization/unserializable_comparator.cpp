#include <algorithm>

#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kComparatorShouldBeSerializable{"SE_COMPARATOR_SHOULD_BE_SERIALIZABLE"};
constexpr ClassName kComparator{"java.util.Comparator"};

void check_comparator(const Class& type, Context& context) {
  if (!type.is_a(kComparator) || type.is_a(kSerializable) || !type.is_complete()) return;
  if (type.is_abstract() || type.is_anonymous()) return;
  // State may be what keeps it from being serializable.
  const bool has_state = std::ranges::any_of(type.fields(), [](const Field& field) { return !field.is_static(); });
  const bool is_plain = !has_state && type.superclass() != nullptr && type.superclass()->superclass() == nullptr;
  context.report(kComparatorShouldBeSerializable, type)
      .with("class", type)
      .confidence(is_plain ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_unserializable_comparator(Registry& registry) {
  registry.detector({kComparatorShouldBeSerializable}).on(check_comparator);
}

}  // namespace jscan::detectors
