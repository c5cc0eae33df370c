#include <algorithm>
#include <set>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kLostLogger{"LG_LOST_LOGGER_DUE_TO_WEAK_REFERENCE"};
constexpr MethodPattern kGetLogger{"java.util.logging.Logger#getLogger(java.lang.String, ..)"};
constexpr MethodPattern kLoggerMethod{"java.util.logging.Logger#*"};
constexpr Trait kConfigures{"configures-logger"};
constexpr Trait kListsLoggers{"lists-loggers"};

/// The loggers that the fields of a class keep alive, and those that it finds to be alive already.
class KeptLoggers {
 public:
  KeptLoggers(const Class& type, const Facts& facts) {
    for (const Field& field : type.fields()) {
      if (field.descriptor() != "Ljava/util/logging/Logger;") continue;
      for (const ir::FieldAccess access : facts.accesses(field)) {
        if (!access.is_write()) continue;
        const ir::Value kept = access.as<ir::PutField>()->stored();
        const auto name = kept.is_result_of(kGetLogger) ? kept.call()->argument(0).string() : std::nullopt;
        if (name) names_.insert(*name);
        has_unknown_ = has_unknown_ || !name;
      }
    }
    lists_loggers_ = std::any_of(type.methods().begin(), type.methods().end(), [](const Method& method) {
      return method.body() != nullptr &&
             method.body()->nodes<ir::Call>().any([](ir::Call call) { return call.has(kListsLoggers); });
    });
  }

  bool may_include(std::optional<std::string_view> name) const {
    if (has_unknown_ || !name) return has_unknown_ || lists_loggers_ || !names_.empty();
    // A logger also keeps its parents.
    const auto next = names_.lower_bound(*name);
    return next != names_.end() && next->starts_with(*name);
  }

 private:
  std::set<std::string_view> names_;
  bool has_unknown_ = false;
  bool lists_loggers_ = false;
};

void check_call(ir::Call call, Context& context) {
  // The log manager itself keeps the root logger and the global one.
  const auto name = call.argument(0).string();
  if (name == "" || name == "global") return;
  std::optional<ir::Node> change;
  for (const ir::Node use : ir::uses_behind_phis(call)) {
    if (use.is<ir::Branch>()) continue;
    const auto other = use.as<ir::Call>();
    if (!other || other->is_static() || !other->matches(kLoggerMethod) || other->callee().name() == "setParent") return;
    if (!change && other->has(kConfigures) && !other->argument(0).is_null()) change = use;
  }
  if (change && !context.class_analysis<KeptLoggers>().may_include(name)) {
    context.report(kLostLogger, call).note(*change, "this setting goes with it");
  }
}

}  // namespace

void register_lost_logger(Registry& registry) { registry.detector({kLostLogger}).on(kGetLogger, check_call); }

}  // namespace jscan::detectors
