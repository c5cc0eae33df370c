#include <algorithm>
#include <unordered_set>

#include <jscan/analysis/generics.hpp>
#include <jscan/analysis/named_constants.hpp>
#include <jscan/analysis/types.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kStrings{"ES_COMPARING_STRINGS_WITH_EQ"};
constexpr RuleId kStringParameter{"ES_COMPARING_PARAMETER_STRING_WITH_EQ"};
constexpr RuleId kBoxes{"RC_REF_COMPARISON"};
constexpr RuleId kBoxAndConstant{"RC_REF_COMPARISON_BAD_PRACTICE"};
constexpr RuleId kBooleans{"RC_REF_COMPARISON_BAD_PRACTICE_BOOLEAN"};
constexpr RuleId kUnrelated{"EC_UNRELATED_TYPES_USING_POINTER_EQUALITY"};
constexpr ClassName kString{"java.lang.String"};
constexpr Trait kWrapsPrimitive{"wraps-primitive"};
constexpr Trait kReturnsInterned{"returns-interned"};
constexpr Trait kUsuallyInterned{"usually-returns-interned"};
constexpr Trait kReturnsNewText{"returns-new-text"};
constexpr MethodPattern kIntern{"java.lang.String#intern()"};
constexpr std::size_t kMostPlaces = 32;
constexpr std::size_t kMostUses = 256;

template <class Range, class Test>
bool all_of_few(const Range& range, Test test) {
  return !range.empty() && range.size() <= kMostPlaces && std::all_of(range.begin(), range.end(), test);
}

std::vector<ir::Value> sources_of(ir::Value value) { return ir::few_sources(value).value_or(std::vector<ir::Value>()); }

bool is_named_constant(ir::Value value) {
  const Field* field = value.field() != nullptr ? value.field()->target() : nullptr;
  return field != nullptr && field->is_static() && field->is_final();
}

bool is_plainly_interned(ir::Value value) {
  return all_of_few(sources_of(value),
                    [](ir::Value one) { return one.is_constant() || one.is_result_of(kReturnsInterned); });
}

bool holds_only_interned(const Field& field, const Facts& facts) {
  const std::span<const ir::FieldAccess> accesses = facts.accesses(field);
  if ((!field.is_final() && field.is_exported()) || accesses.size() > kMostUses) return false;
  std::vector<ir::Value> stored;
  for (const ir::FieldAccess access : accesses) {
    if (const auto write = access.as<ir::PutField>()) stored.push_back(write->stored());
  }
  return all_of_few(stored, is_plainly_interned);
}

/// Also where a field or the parameter of a private method gets nothing else.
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

/// `a == b || a.equals(b)`, or `compareTo` and the like in place of `equals`.
bool is_short_cut(ir::Branch branch) {
  const ir::Value variable = branch.left().is_constant() ? branch.right() : branch.left();
  std::size_t seen = 0;
  for (const ir::Use use : variable.uses_of_equals()) {
    if (++seen > kMostUses) break;
    if (!use.is<ir::Call>() || use.kind() != ir::Kind::kInt || !branch.when_different().dominates(use.block()))
      continue;
    const auto takes = [&](ir::Value one) {
      return use.operands().any([&](ir::Value operand) { return operand.same_as(one); });
    };
    if (takes(branch.left()) && takes(branch.right())) return true;
  }
  return false;
}

/// Is `later` made from `earlier`? Then the comparison asks whether anything changed.
bool is_made_from(ir::Value later, ir::Value earlier) {
  constexpr int kLongestChain = 4;
  if (earlier.is_constant()) return false;
  const auto is_earlier = [&](ir::Value one) { return one.same_as(earlier); };
  for (ir::Value origin : sources_of(later)) {
    if (is_earlier(origin)) return true;
    for (int step = 0; step < kLongestChain && origin.is<ir::Call>() && origin.operand_count() != 0; ++step) {
      if (origin.operands().any(is_earlier)) return true;
      origin = origin.operand(0);
    }
  }
  return later.is<ir::Phi>() && later.operands().any(is_earlier);
}

/// `if (a == b) return 0; if (a == null) …`: the comparison is there for two nulls.
bool leads_to_null_test(ir::Branch branch) {
  const std::optional<ir::Node> next = branch.when_different().to().last();
  const std::optional<ir::Value> tested =
      next && next->is<ir::Branch>() ? next->as<ir::Branch>()->null_tested() : std::nullopt;
  return tested && (tested->same_as(branch.left()) || tested->same_as(branch.right()));
}

bool may_mean_identity(ir::Branch branch) {
  return is_made_from(branch.left(), branch.right()) || is_made_from(branch.right(), branch.left()) ||
         leads_to_null_test(branch);
}

/// The literals that the inputs pass, store or return, so that a variable may hold that very object.
class CirculatingStrings {
 public:
  explicit CirculatingStrings(const Facts& facts) {
    for (const Class* type : facts.program().classes()) {
      for (const Method& method : type->methods()) {
        if (method.body() != nullptr) add(*method.body());
      }
    }
  }

  bool contains(std::string_view text) const { return texts_.contains(text); }
  /// Do the inputs intern strings themselves, as a parser's table of symbols does?
  bool are_interned() const { return are_interned_; }

 private:
  void add(const ir::Graph& graph) {
    const auto passes_on = [](ir::Node use) {
      // `equals`, `startsWith` and the like only look at it.
      if (const auto call = use.as<ir::Call>())
        return call->kind() != ir::Kind::kInt || !call->callee().owner().type().is(kString);
      return !use.is<ir::Branch>() && !use.is<ir::Concat>();
    };
    for (const ir::Constant constant : graph.nodes<ir::Constant>()) {
      if (const auto text = constant.value().string(); text && constant.uses().any(passes_on)) texts_.insert(*text);
    }
    are_interned_ = are_interned_ || graph.nodes<ir::Call>().any([](ir::Call call) { return call.matches(kIntern); });
  }

  std::unordered_set<std::string_view> texts_;
  bool are_interned_ = false;
};

/// A class that keeps comparing strings by identity may work with interned ones throughout.
struct IdentityHabit {
  IdentityHabit(const Class& type, const Facts& /*facts*/) {
    constexpr std::ptrdiff_t kFewest = 3;
    const auto compares_strings = [](ir::Branch branch) {
      return branch.left().kind() == ir::Kind::kReference && !branch.null_tested() &&
             branch.left().type().is(kString) && branch.right().type().is(kString);
    };
    std::ptrdiff_t count = 0;
    for (const Method& method : type.methods()) {
      if (method.body() == nullptr) continue;
      const auto branches = method.body()->nodes<ir::Branch>();
      count += std::count_if(branches.begin(), branches.end(), compares_strings);
    }
    holds = count >= kFewest;
  }
  bool holds;
};

/// May `other` be the very object that `literal` is, by a convention of the code?
bool may_be_that_literal(ir::Value literal, ir::Value other, Context& context) {
  const std::optional<std::string_view> text = literal.string();
  if (!text) return false;
  const std::vector<ir::Value> origins = sources_of(other);
  const auto is_that = [&](ir::Value one) { return one.string() == text || one.is_result_of(kUsuallyInterned); };
  if (std::any_of(origins.begin(), origins.end(), is_that)) return true;
  if (text->empty() || other.is_result_of(kReturnsNewText)) return false;
  const auto is_own = [](ir::Value one) {
    const MemberRef* member = one.is<ir::Call>() ? &one.call()->callee() : static_cast<const MemberRef*>(one.field());
    return member != nullptr && member->owner().is_input();
  };
  const bool is_habit = context.class_analysis<IdentityHabit>().holds;
  const bool comes_from_program = std::ranges::any_of(origins, is_own);
  if (!is_habit && !comes_from_program) return false;
  const auto& circulating = context.facts().get<CirculatingStrings>();
  return circulating.contains(*text) || (circulating.are_interned() && is_habit && comes_from_program);
}

/// A literal that is no marker, or a string that was just made and so is identical to nothing.
bool is_surely_wrong(ir::Value value, const Facts& facts) {
  if (const std::optional<std::string_view> text = value.string()) {
    if (text->empty() || !facts.get<NamedConstants>().contains(value)) return true;
    // A constant that starts like no real text is a marker, also if only other programs pass it.
    const bool is_odd = static_cast<unsigned char>(text->front()) < ' ' || text->starts_with("\xC0\x80");
    return !is_odd && !facts.get<CirculatingStrings>().contains(*text);
  }
  return value.is<ir::Concat>() || value.is<ir::New>() || value.is_result_of(kReturnsNewText);
}

/// Does the method give the comparison's answer as its own?
bool is_returned(ir::Branch branch) {
  const auto only_answers = [](ir::Edge edge) {
    const ir::List<ir::Node> code = edge.to().nodes();
    return !code.empty() && code.front().is<ir::Constant>() && code.front().kind() == ir::Kind::kInt &&
           code.front().uses().any([](ir::Node use) {
             return use.is<ir::Return>() ||
                    (use.is<ir::Phi>() && use.uses().any([](ir::Node next) { return next.is<ir::Return>(); }));
           });
  };
  return only_answers(branch.when_true()) && only_answers(branch.when_false());
}

/// Two strings that come from the callers, or whose comparison is all that the callers get, stand for their text.
bool is_about_text(ir::Branch branch, Context& context) {
  const auto may_be_marker = [&](ir::Value side) {
    // Another class may keep only interned names in its fields.
    const bool is_foreign = side.field() != nullptr && side.field()->target() != nullptr &&
                            &side.field()->target()->owner() != &context.current_class();
    return is_foreign || is_named_constant(side) || is_interned(side, context.facts());
  };
  if (branch.operands().any(may_be_marker) || context.class_analysis<IdentityHabit>().holds) return false;
  if (is_returned(branch)) return true;
  // Where identical strings only give an answer or leave, the test saves the work of comparing them.
  const bool acts_on_it =
      branch.when_equal().to().in().only() && branch.when_equal().to().nodes().any([](ir::Node node) {
        return node.is<ir::Call>() || node.is<ir::PutField>();
      });
  return branch.left().is<ir::Parameter>() && branch.right().is<ir::Parameter>() && !branch.method().is_private() &&
         acts_on_it;
}

Report report(const RuleId& rule, ir::Branch branch, const Type& type, Context& context) {
  return context.report(rule, branch).with("type", type).with("left", branch.left()).with("right", branch.right());
}

void check_strings(ir::Branch branch, const Type& type, bool is_other_untyped, Context& context) {
  const ir::Value left = branch.left();
  const ir::Value right = branch.right();
  if ((is_interned(left, context.facts()) && is_interned(right, context.facts())) || is_short_cut(branch)) return;
  const bool has_parameter = left.is<ir::Parameter>() || right.is<ir::Parameter>();
  const Report finding = report(has_parameter ? kStringParameter : kStrings, branch, type, context);

  // Two strings of unknown origin, or a string and a named constant, are often meant to be one object.
  const bool is_plain = is_surely_wrong(left, context.facts()) || is_surely_wrong(right, context.facts());
  const bool is_likely = (is_plain || is_about_text(branch, context)) && !is_other_untyped &&
                         !may_mean_identity(branch) && !may_be_that_literal(left, right, context) &&
                         !may_be_that_literal(right, left, context);
  finding.confidence(!is_likely ? Confidence::kLow : is_plain ? Confidence::kHigh : Confidence::kMedium);
}

void check_boxes(ir::Branch branch, const Type& type, bool is_other_untyped, Context& context) {
  if (is_short_cut(branch)) return;
  if (type.is("java.lang.Boolean")) {
    report(kBooleans, branch, type, context);
  } else if (is_named_constant(branch.left()) || is_named_constant(branch.right())) {
    report(kBoxAndConstant, branch, type, context);
  } else {
    // `Byte.valueOf` has one object for each value.
    const Report finding = report(kBoxes, branch, type, context);
    if (is_other_untyped || type.is("java.lang.Byte") || may_mean_identity(branch))
      finding.confidence(Confidence::kLow);
  }
}

void check_comparison(ir::Branch branch, Context& context) {
  const ir::Value left = branch.left();
  const ir::Value right = branch.right();
  if (left.kind() != ir::Kind::kReference || right.is_null() || left.is_null() || left.same_as(right)) return;
  const TypeBound one = type_at(left, branch);
  const TypeBound other = type_at(right, branch);
  if (are_disjoint(one, other)) {
    report(kUnrelated, branch, one.type, context).with("other_type", other.type);
    return;
  }
  // No class in sight has both types, though another might. A container asks whether it holds itself for any element.
  if (!left.is_this() && !right.is_this() && find_inequality(one, other, context.facts())) {
    report(kUnrelated, branch, one.type, context).with("other_type", other.type).confidence(Confidence::kLow);
    return;
  }
  const auto is_value_type = [](const Type& type) { return type.is(kString) || type.has(kWrapsPrimitive); };
  const Type left_type = is_object(one.type) ? generic_type_at(left, branch).type : one.type;
  const Type right_type = is_object(other.type) ? generic_type_at(right, branch).type : other.type;
  const Type& type = is_value_type(left_type) ? left_type : right_type;
  if (type.is(kString)) {
    check_strings(branch, type, left_type != right_type, context);
  } else if (is_value_type(type)) {
    check_boxes(branch, type, left_type != right_type, context);
  }
}

}  // namespace

void register_reference_comparison(Registry& registry) {
  registry.detector({kStrings, kStringParameter, kBoxes, kBoxAndConstant, kBooleans, kUnrelated}).on(check_comparison);
}

}  // namespace jscan::detectors
