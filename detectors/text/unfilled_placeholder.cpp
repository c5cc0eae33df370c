#include <vector>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kLogMismatch{"LOG_PLACEHOLDER_MISMATCH"};
constexpr RuleId kTemplateMismatch{"TEMPLATE_ARGUMENT_MISMATCH"};

/// In both, the first string parameter is the text, and all that follows fills it.
constexpr Trait kLogsWithBraces{"logs-with-braces"};
constexpr Trait kFillsTemplate{"fills-template"};
constexpr Trait kMayLogWithFormat{"may-log-with-format"};
constexpr Trait kLoggedAsField{"logged-as-field"};

struct Message {
  ir::Value value;
  std::string_view text;
  std::vector<ir::Value> arguments;
};

std::optional<Message> message_of(ir::Call call) {
  const std::size_t count = call.argument_count();
  std::size_t at = 0;
  while (at < count && !call.callee().parameter(at).is("java.lang.String")) ++at;
  const auto text = at < count ? call.argument(at).string() : std::nullopt;
  if (!text) return std::nullopt;
  Message message{call.argument(at), *text, {}};
  while (++at < count) {
    if (!call.callee().parameter(at).is_array()) {
      message.arguments.push_back(call.argument(at));
    } else if (const auto rest = variable_arguments(call)) {
      message.arguments.insert(message.arguments.end(), rest->begin(), rest->end());
    } else {
      return std::nullopt;
    }
  }
  return message;
}

std::int64_t count_of(std::string_view mark, std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + mark.size())) ++count;
  return count;
}

bool may_be_exception(ir::Value value) {
  const Class* type = value.type().resolved();
  if (type == nullptr) return !value.type().is_array();
  return !type->is_complete() || type->is_a("java.lang.Throwable") || type->is("java.lang.Object") ||
         value.is<ir::Lambda>() || (type->is_interface() && type->origin() != Class::Origin::kJdk);
}

void check_log(ir::Call call, Context& context) {
  const auto message = message_of(call);
  if (!message || (call.has(kMayLogWithFormat) && message->text.find('%') != std::string_view::npos)) return;
  const std::int64_t places =
      count_of("{}", message->text) - count_of("\\{}", message->text) + count_of("\\\\{}", message->text);
  auto given = static_cast<std::int64_t>(message->arguments.size());

  // A last exception needs no placeholder, and the overload for exceptions fills none.
  if (given > 0 && call.callee().parameter(call.argument_count() - 1).is("java.lang.Throwable")) {
    --given;
  } else if (given > places && may_be_exception(message->arguments.back())) {
    --given;
  }
  // Nor do the pairs that a structured log writes as fields of their own.
  while (given > places && message->arguments[static_cast<std::size_t>(given) - 1].type().has(kLoggedAsField)) --given;
  if (places != given)
    context.report(kLogMismatch, call).with("text", message->value).with("places", places).with("given", given);
}

void check_template(ir::Call call, Context& context) {
  const auto message = message_of(call);
  if (!message) return;
  const std::int64_t places = count_of("%s", message->text);
  const auto given = static_cast<std::int64_t>(message->arguments.size());
  if (places == given) return;

  // Further arguments are appended in brackets, which some code relies on.
  const bool has_other_marks =
      count_of("%", message->text) > places || count_of("{}", message->text) > 0 || count_of("{0}", message->text) > 0;
  context.report(kTemplateMismatch, call)
      .with("text", message->value)
      .with("places", places)
      .with("given", given)
      .confidence(places > given || has_other_marks ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_unfilled_placeholder(Registry& registry) {
  registry.detector({kLogMismatch}).on(kLogsWithBraces, check_log);
  registry.detector({kTemplateMismatch}).on(kFillsTemplate, check_template);
}

}  // namespace jscan::detectors
