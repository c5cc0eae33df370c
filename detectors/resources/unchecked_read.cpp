#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/sharing.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kReadNotChecked{"RR_NOT_CHECKED"};
constexpr RuleId kSkipNotChecked{"SR_NOT_CHECKED"};
constexpr RuleId kOnlyEndChecked{"NCR_NOT_PROPERLY_CHECKED_READ"};
constexpr Trait kReadsSome{"reads-some"};
constexpr Trait kSkipsSome{"skips-some"};
constexpr Trait kReadsFromMemory{"reads-from-memory"};
constexpr Trait kReadsFromFile{"reads-from-file"};
constexpr Trait kPassesReadsOn{"passes-reads-on"};
constexpr Trait kRewinds{"rewinds"};
constexpr ir::Id kFurthestUse = 256;
constexpr MethodPattern kFill{"java.util.Arrays#fill"};
constexpr MethodPattern kAvailable{"java.io.InputStream+#available()"};

/// How much a read or a skip asks for, if the method shows it.
std::optional<ir::Value> amount_of(ir::Call call) {
  const ir::Value last = call.argument(call.argument_count() - 1);
  if (const auto buffer = last.as<ir::NewArray>()) return buffer->length();
  if (const auto length = last.as<ir::ArrayLength>(); length && length->array().is<ir::NewArray>()) {
    return length->array().as<ir::NewArray>()->length();
  }
  if (const auto widened = last.as<ir::Convert>()) return widened->input();
  return last.kind() != ir::Kind::kReference ? std::optional(last) : std::nullopt;
}

/// `in.available()`, or a helper that returns it.
bool is_available(ir::Value amount) {
  if (amount.is_result_of(kAvailable)) return true;
  const Method* helper = amount.is<ir::Call>() ? amount.as<ir::Call>()->target() : nullptr;
  return helper != nullptr && helper->is_input() && helper->body() != nullptr &&
         helper->body()->nodes<ir::Return>().any(
             [](ir::Return exit) { return exit.returned() && exit.returned()->is_result_of(kAvailable); });
}

enum class ShortRead : std::uint8_t { kNever, kUnlikely, kPossible };

// NOLINTBEGIN(misc-no-recursion): the steps are counted.
/// Follows a stream back through wrappers, fields and callers to what it reads from.
class Sources {
 public:
  explicit Sources(const Facts& facts) : facts_(facts) {}

  ShortRead of(ir::Value stream) {
    constexpr int kMostSteps = 64;
    if (const std::optional<ShortRead> known = of_type(stream.type())) return *known;
    if (++steps_ > kMostSteps) return ShortRead::kPossible;
    ShortRead worst = ShortRead::kNever;
    for (const ir::Value origin : origins(stream, facts_)) worst = std::max(worst, of_origin(origin));
    return worst;
  }

 private:
  // A class that is not the JDK's may promise to do all that it is asked to.
  static std::optional<ShortRead> of_type(const Type& type) {
    if (type.has(kReadsFromMemory)) return ShortRead::kNever;
    const bool is_foreign = type.resolved() != nullptr && type.resolved()->origin() != Class::Origin::kJdk;
    return is_foreign || type.has(kReadsFromFile) ? std::optional(ShortRead::kUnlikely) : std::nullopt;
  }

  ShortRead of_origin(ir::Value origin) {
    if (const std::optional<ShortRead> known = of_type(origin.type())) return *known;
    if (origin.is<ir::Parameter>()) return of_parameter(origin);
    if (origin.is_result_of(kReadsFromFile)) return ShortRead::kUnlikely;
    const std::optional<ir::Call> made = origin.is<ir::New>() ? origin.call() : std::nullopt;
    return made && origin.type().has(kPassesReadsOn) ? of(made->argument(0)) : ShortRead::kPossible;
  }

  ShortRead of_parameter(ir::Value parameter) {
    const Method& method = parameter.method();
    const auto callers = facts_.callers(method);
    if (callers.empty() || !facts_.overridden(method).empty()) return ShortRead::kPossible;
    ShortRead worst = method.is_exported() ? ShortRead::kUnlikely : ShortRead::kNever;
    for (const ir::Node site : callers) {
      if (!site.is<ir::Call>() || parameter.id() >= site.operand_count()) return ShortRead::kPossible;
      worst = std::max(worst, of(site.operand(parameter.id())));
      if (worst == ShortRead::kPossible) break;
    }
    return worst;
  }

  const Facts& facts_;
  int steps_ = 0;
};
// NOLINTEND(misc-no-recursion)

/// A look at the first bytes, which are then read again, only misses a signature if it falls short.
bool is_look_ahead(ir::Call read) {
  return read.graph().nodes<ir::Call>().any(
      [&](ir::Call other) { return other.has(kRewinds) && is_same_place(other.operand(0), read.operand(0)); });
}

/// Whatever the source, its last bytes fall short of a buffer that is not cut to size. A small one is for a header.
bool meets_end_of_data(ir::Call read, std::optional<ir::Value> amount) {
  constexpr std::int64_t kSmallestBuffer = 256;
  const bool opens_stream = read.operand(0).is<ir::New>() && !read.operand(0).type().is_a("java.io.RandomAccessFile");
  return read.has(kReadsSome) && opens_stream && amount && amount->integer().value_or(0) >= kSmallestBuffer;
}

/// None if `call` does all that it is asked to.
std::optional<Confidence> confidence_of(ir::Call call, const Facts& facts) {
  if (call.is_static()) return std::nullopt;
  const std::optional<ir::Value> amount = amount_of(call);
  const std::vector<ir::Value> amounts = amount ? ir::sources(*amount) : std::vector<ir::Value>();
  if (amount && (std::all_of(amounts.begin(), amounts.end(), is_available) || amount->integer() == 0))
    return std::nullopt;
  const ShortRead chance = Sources(facts).of(call.operand(0));
  if (chance == ShortRead::kNever) return std::nullopt;
  const bool is_one_byte = amount && amount->integer() == 1;
  const bool is_own = call.target() != nullptr && call.target()->is_input();
  const bool is_unlikely = chance == ShortRead::kUnlikely && !meets_end_of_data(call, amount);
  return is_unlikely || is_one_byte || is_own || is_look_ahead(call) ? Confidence::kLow : Confidence::kMedium;
}

/// The constant that `use` compares with, if it is such a branch.
std::optional<std::int64_t> compared_constant(ir::Node use) {
  const auto branch = use.as<ir::Branch>();
  const std::optional<ir::Condition> condition = branch ? branch->when_true().condition() : std::nullopt;
  return condition ? condition->right.integer() : std::nullopt;
}

/// Is more than the first element used of what this read gave? In a loop, that has to happen before the next round.
bool is_buffer_used(ir::Call read) {
  const ir::Value buffer = read.argument(0);
  const std::optional<ir::Block> loop = read.block().loop();
  if (buffer.is<ir::Parameter>() && !loop) return true;
  const auto is_buffer = [&](ir::Value one) {
    return one.id() == buffer.id() || (one.field() != nullptr && one.field() == buffer.field());
  };
  const ir::Graph& graph = read.graph();
  const ir::Id end = std::min(graph.node_count(), read.id() + kFurthestUse);
  return ir::List<ir::Node>(graph, read.id() + 1, end).any([&](ir::Node use) {
    if (use.is<ir::ArrayLength>() || use.is<ir::Store>() || !use.operands().any(is_buffer)) return false;
    if (const auto load = use.as<ir::ArrayLoad>(); load && load->index().integer() == 0) return false;
    if (const auto call = use.as<ir::Call>(); call && call->has(kReadsSome)) return false;
    return read.dominates(use) && (!loop || use.block().is_in_loop(*loop));
  });
}

/// Is the buffer made for a read that throws the data away?
bool is_only_drained(ir::Call read) {
  const auto buffer = read.argument(0).as<ir::NewArray>();
  return buffer && buffer->length().is_constant() && read.has_handlers() && buffer->uses().all([&](ir::Node use) {
    return use == read || use.is<ir::Store>() || use.is<ir::ArrayLength>();
  });
}

/// An array that is filled once, or cleared for each round, holds only zeros beyond the count.
bool starts_blank(ir::Call read) {
  const ir::Value buffer = read.argument(0);
  const std::optional<ir::Block> loop = read.block().loop();
  const auto clears = [&](ir::Node use) {
    const bool writes = use.is<ir::ArrayStore>() || (use.is<ir::Call>() && use.as<ir::Call>()->matches(kFill));
    return writes && use.block().is_in_loop(*loop) && use.operand(use.operand_count() - 1).integer() == 0;
  };
  return buffer.is<ir::NewArray>() && (!loop || buffer.uses().any(clears));
}

void check_read(ir::Call read, Context& context) {
  const std::optional<std::vector<ir::Node>> uses = ir::few_uses_behind_phis(read);
  if (!uses || read.is_static()) return;
  if (uses->empty()) {
    if (const auto confidence = confidence_of(read, context.facts())) {
      context.report(kReadNotChecked, read)
          .with("callee", read.callee())
          .confidence(is_only_drained(read) ? Confidence::kLow : *confidence);
    }
    return;
  }

  const bool only_tests_for_end = std::all_of(uses->begin(), uses->end(), [](ir::Node use) {
    const std::optional<std::int64_t> constant = compared_constant(use);
    return constant && *constant >= -1 && *constant <= 0;
  });
  // One byte comes whole or not at all, and a loop that drains a stream does not care how much it got.
  const std::optional<ir::Value> amount = amount_of(read);
  if (!only_tests_for_end || (amount && amount->integer() == 1) || !is_buffer_used(read)) return;
  const std::optional<Confidence> confidence = confidence_of(read, context.facts());
  if (!confidence) return;
  context.report(kOnlyEndChecked, read)
      .with("callee", read.callee())
      .with("buffer", read.argument(0))
      .confidence(starts_blank(read) ? Confidence::kLow : *confidence);
}

void check_skip(ir::Call skip, Context& context) {
  if (!skip.uses().empty()) return;
  if (const auto confidence = confidence_of(skip, context.facts()))
    context.report(kSkipNotChecked, skip).with("callee", skip.callee()).confidence(*confidence);
}

}  // namespace

void register_unchecked_read(Registry& registry) {
  registry.detector({kReadNotChecked, kOnlyEndChecked}).on(kReadsSome, check_read);
  registry.detector({kSkipNotChecked}).on(kSkipsSome, check_skip);
}

}  // namespace jscan::detectors
