#include "facts/taint/screening.hpp"

#include <jscan/ir/paths.hpp>
#include <jscan/strings.hpp>

#include "facts/taint/syntax.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kLocates{"data-locates"};
constexpr Trait kReveals{"data-reveals"};
constexpr Trait kTidies{"data-tidies"};
constexpr Trait kIgnoresPunctuation{"ignores-punctuation"};
constexpr Trait kUntrusted{"untrusted"};
constexpr MethodPattern kMatcher{"java.util.regex.Pattern#matcher"};
constexpr MethodPattern kGroup{"java.util.regex.Matcher#group"};
constexpr MethodPattern kReplaceMatches{"java.util.regex.Matcher#replaceAll(java.lang.String)"};
constexpr MethodPattern kMeasure{"java.lang.CharSequence+#length()"};
constexpr MethodPattern kCharacters{"java.lang.String#toCharArray()"};
constexpr MethodPattern kCompile{"java.util.regex.Pattern#compile"};
constexpr MethodPattern kAppendCharacter{"java.lang.Appendable+#append(char)"};
constexpr MethodPattern kTail{"java.lang.String#substring(int)"};
constexpr MethodPattern kLastIndex{"java.lang.String#lastIndexOf(*)"};
constexpr MethodPattern kSetContentType{"*#setContentType(java.lang.String)"};
constexpr MethodPattern kSetHeader{"*#setHeader|addHeader|set|add(java.lang.String, java.lang.String)"};
constexpr std::string_view kInertTypes[] = {"text/plain", "text/csv", "application/", "message/http"};
constexpr std::size_t kMostGuards = 6;

Hazards disarmed_without_code(std::int64_t code) {
  const char letter = static_cast<char>(code);
  return code > 0 && code < 128 ? disarmed_without({&letter, 1}) : 0;
}

Hazards disarmed_without_part(ir::Value part) {
  if (part.field() != nullptr && part.field()->owner().is("java.io.File")) return disarmed_without("/");
  return part.string() ? disarmed_without(*part.string()) : disarmed_without_code(part.integer().value_or(0));
}

bool is_character(ir::Value value) { return value.kind() == ir::Kind::kInt && value.type().primitive() == 'C'; }

Hazards screened_by(ir::Node node) {
  Hazards hazards = 0;
  if (const auto choice = node.as<ir::Switch>()) {
    for (const ir::Case& label : choice->cases()) hazards |= disarmed_without_code(label.key);
  } else if (const auto branch = node.as<ir::Branch>()) {
    for (const ir::Value side : node.operands()) {
      const std::int64_t code = side.integer().value_or(0);
      if (branch->is_equality()) hazards |= disarmed_without_code(code);
      if (!branch->is_equality() && code >= ' ' && code <= '~') return kAllHazards;
    }
  } else if (node.is<ir::Call>() || node.is<ir::ArrayLoad>()) {
    // It asks about a character, or looks it up in a table.
    const bool is_question = node.is<ir::ArrayLoad>() || (node.kind() == ir::Kind::kInt && !is_character(node.value()));
    if (is_question && node.operands().any(is_character) && !node.value().is_result_of(kIgnoresPunctuation))
      return kAllHazards;
  }
  return hazards;
}

bool is_opposite(const ir::Condition& one, const ir::Condition& other) {
  if (!one.left.same_as(other.left)) return false;
  if (one.left.kind() != ir::Kind::kInt || !one.right.integer() || !other.right.integer())
    return one.relation == ir::negated(other.relation) && one.right.same_as(other.right);
  // If any number passes both tests, one next to a bound does.
  const std::int64_t first = *one.right.integer();
  const std::int64_t second = *other.right.integer();
  return std::ranges::none_of(
      std::array{first - 1, first, first + 1, second - 1, second, second + 1}, [&](std::int64_t number) {
        return ir::holds(number, one.relation, first) && ir::holds(number, other.relation, second);
      });
}

Hazards cut_off_tail(ir::Call call) {
  const std::optional<ir::Add> start = call.argument(0).as<ir::Add>();
  if (!start || start->right().integer() != 1 || !start->left().is_result_of(kLastIndex)) return 0;
  return start->left().operand(0).same_as(call.operand(0)) ? disarmed_without_part(start->left().operand(1)) : 0;
}

/// The constant texts that `value` is, or lists.
std::vector<std::string_view> texts_in(ir::Value value) {
  const std::optional<ir::NewArray> array = value.as<ir::NewArray>();
  std::vector<std::string_view> texts;
  for (const ir::Value element : array ? array->elements().value_or(std::vector<ir::Value>()) : std::vector{value}) {
    if (!element.string()) return {};
    texts.push_back(*element.string());
  }
  return texts;
}

// `replace(text, "<", "&lt;")`, whoever wrote the helper, and the same with two lists.
Hazards cut_off_by_helper(ir::Call call) {
  const std::string name = lower_case(call.callee().name());
  if (!contains(name, "replace") || contains(name, "first") || contains(name, "once")) return 0;
  const std::vector<std::string_view> parts = texts_in(call.argument(1));
  const std::vector<std::string_view> replacements = texts_in(call.argument(2));
  Hazards hazards = 0;
  for (std::size_t i = 0; i < std::min(parts.size(), replacements.size()); ++i) {
    hazards |= disarmed_by_replacing(parts[i], replacements[i]);
  }
  return hazards;
}

/// How the type starts, as far as that is constant.
std::optional<std::string_view> content_type_set_by(ir::Call call) {
  const bool is_header =
      call.matches(kSetHeader) && lower_case(call.argument(0).string().value_or("")) == "content-type";
  if (!is_header && !call.matches(kSetContentType)) return std::nullopt;
  const ir::Value type = call.argument(is_header ? 1 : 0);
  return (type.is<ir::Concat>() ? type.operand(0) : type).string().value_or("");
}

bool shows_no_markup(std::string_view type) {
  const auto is_it = [&](std::string_view inert) { return type.starts_with(inert); };
  return std::ranges::any_of(kInertTypes, is_it) && !contains(type, "xml") && !type.ends_with('/');
}

/// The same for a helper that is given `response`. It is empty unless the helper declares one type on every path.
std::optional<std::string_view> content_type_set_in(ir::Call helper, ir::Value response) {
  const Method* target = helper.target();
  const bool is_given = helper.operands().any([&](ir::Value operand) { return operand.same_as(response); });
  if (!is_given || target == nullptr || !target->is_input() || target->body() == nullptr) return std::nullopt;
  std::optional<std::string_view> declared;
  for (const ir::Call call : target->body()->nodes<ir::Call>()) {
    const std::optional<std::string_view> type = content_type_set_by(call);
    if (!type) continue;
    const bool is_certain =
        target->body()->nodes<ir::Return>().all([&](ir::Return exit) { return call.dominates(exit); });
    declared = is_certain && !declared ? *type : "";
  }
  return declared;
}

bool is_getter(const MethodRef& callee) {
  const Method* method = callee.target();
  if (method == nullptr || !method->is_input() || method->body() == nullptr)
    return callee.parameter_count() == 0 && callee.name().starts_with("get");
  return !method->body()->has<ir::Call>() && !method->body()->has<ir::PutField>();
}

}  // namespace

Hazards screened_by(const ir::Graph& graph) {
  Hazards hazards = 0;
  for (const ir::Node node : graph.nodes()) hazards |= screened_by(node);
  return hazards;
}

Hazards screened_before(ir::Return exit) {
  const auto copies = [](ir::Call call) { return call.matches(kAppendCharacter) && call.block().loop(); };
  const auto is_argument = [](ir::Value value) { return value.is<ir::Parameter>(); };
  const bool is_escaper = exit.method().result().is("java.lang.String") && exit.graph().nodes<ir::Call>().any(copies);
  return is_escaper && std::ranges::any_of(ir::sources(*exit.returned()), is_argument) ? screened_by(exit.graph()) : 0;
}

Check screened_by_loop(ir::Edge exit) {
  const ir::Block head = exit.from();
  const std::optional<ir::Condition> condition = head.loop() == head ? exit.condition() : std::nullopt;
  if (!condition || exit.to().is_in_loop(head)) return {};
  const ir::Value bound = condition->right;
  const ir::Value measure = bound.is<ir::ArrayLength>() ? bound.operand(0) : bound;
  if (!measure.is_result_of(bound.is<ir::ArrayLength>() ? kCharacters : kMeasure)) return {};
  Hazards hazards = 0;
  bool is_left_early = false;
  for (const ir::Block block : head.graph().blocks()) {
    if (block == head || !block.is_in_loop(head)) continue;
    is_left_early |=
        block.out().any([&](ir::Edge edge) { return !edge.is_exception() && !edge.to().is_in_loop(head); });
    for (const ir::Node node : block.nodes()) hazards |= screened_by(node);
  }
  return is_left_early ? Check{behind_tidying(measure.operand(0)).number(), hazards} : Check{};
}

Hazards cut_off_by(ir::Call call, const Facts& facts) {
  if (!call.callee().result().is("java.lang.String")) return 0;
  if (call.is_static()) return call.argument_count() == 3 ? cut_off_by_helper(call) : 0;
  if (call.matches(kTail)) return cut_off_tail(call);
  const std::optional<ir::Call> matcher = matcher_of(call);
  const std::optional<std::string_view> regex = matcher ? regex_of(matcher->operand(0), facts) : std::nullopt;
  if (regex && call.matches(kGroup)) return disarmed_by_matching(*regex);
  const bool replaces = regex && call.matches(kReplaceMatches) && call.argument(0).string();
  return replaces ? disarmed_by_replacing_matches(*regex, *call.argument(0).string()) : 0;
}

std::optional<ir::Call> matcher_of(ir::Node call) {
  const std::optional<ir::Call> maker = call.operand_count() != 0 ? call.operand(0).as<ir::Call>() : std::nullopt;
  return maker && maker->matches(kMatcher) ? maker : std::nullopt;
}

bool repeats(ir::Node later, ir::Node earlier) {
  if (later.op() != earlier.op() || later.operand_count() != earlier.operand_count() || later.operand_count() == 0)
    return false;
  for (std::size_t i = 0; i < later.operand_count(); ++i) {
    if (!later.operand(i).same_as(earlier.operand(i))) return false;
  }
  if (const auto call = later.as<ir::Call>()) {
    if (&call->callee() != &earlier.as<ir::Call>()->callee() || call->is_static()) return false;
    if (call->has(kUntrusted)) return true;
    if (!is_getter(call->callee())) return false;
  } else if (!later.is<ir::ArrayLoad>() &&
             (!later.is<ir::GetField>() || later.value().field() != earlier.value().field())) {
    return false;
  }
  return !later.operand(0).uses().any([&](ir::Node use) {
    const std::optional<ir::Call> other = use.as<ir::Call>();
    const bool may_write = other ? !is_getter(other->callee()) : use.is<ir::PutField>() || use.is<ir::ArrayStore>();
    return may_write && earlier.id() < use.id() && use.id() < later.id();
  });
}

bool declares_no_markup(ir::Node opener) {
  std::optional<bool> is_inert;
  for (const ir::Call call : opener.graph().nodes<ir::Call>()) {
    std::optional<std::string_view> type = content_type_set_by(call);
    if (!type && opener.operand_count() > 0 && call.dominates(opener))
      type = content_type_set_in(call, opener.operand(0));
    if (!type) continue;
    // A declaration on every way there replaces those before it.
    if (call.dominates(opener)) is_inert.reset();
    const bool is_apart = call.id() > opener.id() && !opener.dominates(call) && is_inert;
    if (!is_apart) is_inert = is_inert.value_or(true) && shows_no_markup(*type);
  }
  return is_inert.value_or(false);
}

std::optional<std::string_view> regex_of(ir::Value pattern, const Facts& facts) {
  if (pattern.field() != nullptr && pattern.field()->target() != nullptr) {
    for (const ir::FieldAccess access : facts.accesses(*pattern.field()->target())) {
      if (access.is_write()) pattern = access.operand(access.operand_count() - 1);
    }
  }
  return pattern.is_result_of(kCompile) ? pattern.operand(0).string() : std::nullopt;
}

Check shown_by(ir::Edge edge) {
  const std::optional<ir::Condition> condition = edge.condition();
  if (!condition) return {};
  if (condition->right.is_null())
    return {condition->relation == ir::Relation::kEqual ? condition->left.number() : ir::kNoId};
  const std::optional<ir::Call> search = condition->left.as<ir::Call>();
  const std::optional<std::int64_t> bound = condition->right.integer();
  if (search && bound == 0 && search->matches(kMeasure) && !ir::holds(1, condition->relation, 0))
    return {search->operand(0).number()};
  if (!search || !bound || !search->has(kLocates)) return {};
  if (ir::holds(0, condition->relation, *bound) || ir::holds(1, condition->relation, *bound)) return {};
  return {search->operand(0).number(), disarmed_without_part(search->argument(0))};
}

bool contradicts(ir::Edge edge, ir::Block later) {
  std::vector<ir::Edge> taken = ir::guards(edge.from(), kMostGuards);
  taken.push_back(edge);
  for (const ir::Edge guard : ir::guards(later, kMostGuards)) {
    const std::optional<ir::Condition> known = guard.condition();
    for (const ir::Edge earlier : taken) {
      const std::optional<ir::Condition> needed = earlier.condition();
      if (known && needed && is_opposite(*known, *needed)) return true;
    }
  }
  return false;
}

bool has_turned(ir::Block head, ir::Block later) {
  if (head.loop() != head) return false;
  return head.out().any([&](ir::Edge exit) {
    const std::optional<ir::Condition> test = exit.condition();
    if (!test || exit.to().is_in_loop(head) || !exit.dominates(later) || !test->right.integer()) return false;
    const std::optional<ir::Phi> counter = test->left.as<ir::Phi>();
    return counter && counter->block() == head && head.in().all([&](ir::Edge entry) {
      const std::optional<std::int64_t> start = counter->along(entry).integer();
      return entry.from().is_in_loop(head) || (start && !ir::holds(*start, test->relation, *test->right.integer()));
    });
  });
}

ir::Value behind_decoding(ir::Value text) {
  const auto raw = [](ir::Value one) {
    return one.is<ir::Call>() && one.is_result_of(kReveals) ? behind_tidying(one.operand(0)) : one;
  };
  if (!text.is<ir::Phi>()) return raw(text);
  const ir::Value first = raw(text.operand(0));
  return text.operands().all([&](ir::Value other) { return raw(other).same_as(first); }) ? first : text;
}

ir::Value behind_tidying(ir::Value text) {
  while (text.is<ir::Call>() && text.operand_count() != 0 && text.is_result_of(kTidies)) text = text.operand(0);
  return text;
}

}  // namespace jscan::taint
