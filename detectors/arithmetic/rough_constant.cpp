// Pi or e, written out with too few digits.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kRoughConstant{"CNT_ROUGH_CONSTANT_VALUE"};

struct FamousNumber {
  double value;
  std::string_view spelling;
  int fewest_decimals;  ///< With fewer, the likeness may well be chance.
};

constexpr double kPi = std::numbers::pi;
constexpr std::array kFamousNumbers{
    FamousNumber{kPi, "Math.PI", 2},
    FamousNumber{2 * kPi, "2 * Math.PI", 2},
    FamousNumber{kPi / 2, "Math.PI / 2", 3},
    FamousNumber{kPi / 3, "Math.PI / 3", 4},
    FamousNumber{kPi / 4, "Math.PI / 4", 4},
    FamousNumber{1 / kPi, "1 / Math.PI", 4},
    FamousNumber{std::numbers::e, "Math.E", 3},
};

/// To how many decimals `exact` must be rounded or cut to give `written`.
template <class Real>
std::optional<int> decimals_kept(Real written, const FamousNumber& exact) {
  for (int decimals = exact.fewest_decimals; decimals < std::numeric_limits<Real>::digits10; ++decimals) {
    const double scale = std::pow(10.0, decimals);
    for (const double digits : {std::floor(exact.value * scale), std::round(exact.value * scale)}) {
      if (written == static_cast<Real>(digits / scale) && written != static_cast<Real>(exact.value)) return decimals;
    }
  }
  return std::nullopt;
}

void check_rough_constant(ir::Constant constant, Context& context) {
  if (constant.form() != ir::Constant::Form::kReal) return;
  const double written = std::abs(constant.value().real().value_or(0));
  for (const FamousNumber& exact : kFamousNumbers) {
    if (std::abs(written - exact.value) > 0.01) continue;
    const auto decimals = constant.kind() == ir::Kind::kFloat ? decimals_kept(static_cast<float>(written), exact)
                                                              : decimals_kept(written, exact);
    // In a table of measurements any number may turn up.
    if (!decimals || constant.uses().any([](ir::Node use) { return use.is<ir::ArrayStore>(); })) continue;
    // `3.14` may be any number, but as a factor it is pi.
    const bool is_factor =
        constant.uses().any([](ir::Node use) { return use.is<ir::Multiply>() || use.is<ir::Divide>(); });
    context.report(kRoughConstant, constant)
        .with("value", constant.value())
        .with("exact", exact.spelling)
        .confidence(*decimals > 2 || is_factor ? Confidence::kMedium : Confidence::kLow);
  }
}

}  // namespace

void register_rough_constant(Registry& registry) { registry.detector({kRoughConstant}).on(check_rough_constant); }

}  // namespace jscan::detectors
