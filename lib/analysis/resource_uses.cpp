// Follows a resource through locals, wrappers and helpers, whatever the order in which they run.
#include <algorithm>

#include <jscan/analysis/resources.hpp>

namespace jscan {
namespace {

constexpr ClassName kAutoCloseable{"java.lang.AutoCloseable"};
constexpr ClassName kDischargesObligation{"edu.umd.cs.findbugs.annotations.DischargesObligation"};
constexpr ClassName kWillClose{"javax.annotation.WillClose"};
constexpr ClassName kWillNotClose{"javax.annotation.WillNotClose"};
constexpr Trait kArrangesClosing{"arranges-closing"};
constexpr Trait kBorrows{"borrows"};
constexpr Trait kClosedWithReceiver{"closed-with-receiver"};
constexpr Trait kLends{"lends"};
constexpr Trait kRunsByItself{"runs-by-itself"};
constexpr Trait kWraps{"wraps"};
constexpr int kDeepestHelper = 4;
constexpr int kMostSteps = 2000;
constexpr std::size_t kMostValues = 128;

int position_of(std::size_t operand, bool is_static) { return static_cast<int>(operand) - (is_static ? 0 : 1); }

bool is_annotated(const Method& method, std::size_t operand, const ClassName& name) {
  const std::span<const Annotation> all = method.annotations();
  return std::any_of(all.begin(), all.end(), [&](const Annotation& annotation) {
    return annotation.target == Annotation::Target::kParameter &&
           annotation.index == position_of(operand, method.is_static()) && annotation.is(name);
  });
}

/// What one call does with an operand.
struct Treatment {
  bool closes = false;
  bool hands_over = false;
  bool wraps = false;
  bool lends = false;
};

struct Found {
  /// A part, such as a statement's result set, needs the resource open, but closing it does not close the resource.
  struct Name {
    ir::Value value;
    bool is_part;
  };

  std::vector<Name> names;
  std::vector<ir::Node> closings;
  std::vector<ir::Node> returns;
  std::vector<ir::Node> handovers;
};

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
class Follower {
 public:
  explicit Follower(const Facts& facts) : facts_(facts) {}

  bool is_exhausted() const { return steps_ > kMostSteps; }

  Found follow(ir::Value resource, int depth) {
    Found found{.names = {{resource, false}}};
    for (std::size_t next = 0; next < found.names.size(); ++next) {
      const Found::Name name = found.names[next];
      for (const ir::Use use : name.value.uses()) {
        if (++steps_ > kMostSteps) return found;
        if (!use.is_dead()) visit(use, name, depth, found);
      }
    }
    return found;
  }

 private:
  void add(Found::Name name, Found& found) {
    const auto is_same = [&](const Found::Name& known) {
      return known.value.id() == name.value.id() && known.is_part == name.is_part;
    };
    if (std::none_of(found.names.begin(), found.names.end(), is_same)) found.names.push_back(name);
    if (found.names.size() > kMostValues) steps_ = kMostSteps + 1;
  }

  void visit(ir::Node use, Found::Name name, int depth, Found& found) {
    if (const auto call = use.as<ir::Call>()) {
      visit_call(*call, name, depth, found);
    } else if (use.is<ir::Phi>()) {
      add({use.value(), name.is_part}, found);
    } else if (const auto read = use.as<ir::GetField>()) {
      // A wrapper's method may close the stream in its field.
      if (depth > 0 && read->field().type().is_a(kAutoCloseable)) add({use.value(), name.is_part}, found);
    } else if (use.is<ir::Return>()) {
      (name.is_part ? found.handovers : found.returns).push_back(use);
    } else if (use.is<ir::PutField>() || use.is<ir::ArrayStore>()) {
      if (use.operand(use.operand_count() - 1).id() == name.value.id()) found.handovers.push_back(use);
    } else if (use.is<ir::Lambda>() || use.is<ir::DynamicCall>()) {
      found.handovers.push_back(use);
    }
  }

  void visit_call(ir::Call call, Found::Name name, int depth, Found& found) {
    for (std::size_t operand = 0; operand < call.operand_count(); ++operand) {
      if (call.operand(operand).id() != name.value.id() || (operand == 0 && call.is_constructor())) continue;
      const Treatment treatment = treat(call, operand, depth);
      if (treatment.closes && !name.is_part) found.closings.push_back(call);
      if (treatment.hands_over) found.handovers.push_back(call);
      if (treatment.wraps || treatment.lends) add({resource_of(call), name.is_part || !treatment.wraps}, found);
    }
  }

  Treatment treat(ir::Call call, std::size_t operand, int depth) {
    const int position = position_of(operand, call.is_static());
    if (call.callee().contract().has(Effect::kCloses, operand)) return {.closes = true};
    if (call.has(kArrangesClosing, position)) return {.hands_over = true};
    if (call.has(kWraps, position)) return {.wraps = true};
    if (call.has(kLends, position)) return {.lends = true};
    if (call.has(kBorrows, position)) return {};

    const Method* target = call.target();
    if (target == nullptr) return {.hands_over = true};
    if (promises_to_close(*target, operand) || target->annotation(kDischargesObligation) != nullptr) {
      return {.closes = true};
    }
    if (is_annotated(*target, operand, kWillNotClose)) return {};
    if (position == MethodTrait::kReceiver) return treat_receiver(call, *target, depth);
    if (call.is_constructor() && call.operand(0).is<ir::New>() && target->owner().is_a(kAutoCloseable)) {
      // A task, or an object that registers itself somewhere, may well see to its own closing.
      const bool is_independent =
          target->owner().has(kRunsByItself) || (target->is_input() && facts_.summary(*target).has(Effect::kKeeps, 0));
      return {.hands_over = is_independent, .wraps = true};
    }
    return treat_argument(call, *target, operand, depth);
  }

  // A resource's own methods are trusted not to give it away, but they may close it under another name.
  Treatment treat_receiver(ir::Call call, const Method& target, int depth) {
    Treatment treatment = target.is_input() ? read(target, 0, depth).value_or(Treatment()) : Treatment();
    treatment.hands_over = false;
    treatment.lends = call.callee().result().is_a(kAutoCloseable);
    // What a holder of the program's own gives out may be the very stream that it holds.
    treatment.wraps |=
        treatment.lends && target.owner().origin() != Class::Origin::kJdk && !call.has(kClosedWithReceiver);
    return treatment;
  }

  Treatment treat_argument(ir::Call call, const Method& target, std::size_t operand, int depth) {
    if (target.owner().origin() == Class::Origin::kJdk) {
      const Summary summary = facts_.summary(call);
      return {.closes = summary.has(Effect::kCloses, operand),
              .hands_over = summary.may(Effect::kKeeps, operand),
              .wraps = summary.has(Effect::kMayReturn, operand)};
    }
    const bool is_known = call.exact_target() == &target || (target.is_input() && facts_.overriders(target).empty());
    return (is_known ? read(target, operand, depth) : std::nullopt).value_or(Treatment{.hands_over = true});
  }

  std::optional<Treatment> read(const Method& helper, std::size_t operand, int depth) {
    const ir::Graph* body = depth < kDeepestHelper ? helper.body() : nullptr;
    if (body == nullptr || operand >= helper.parameter_count() + (helper.is_static() ? 0 : 1)) return std::nullopt;
    const Found found = follow(body->operand(operand), depth + 1);
    return Treatment{
        .closes = !found.closings.empty(), .hands_over = !found.handovers.empty(), .wraps = !found.returns.empty()};
  }

  const Facts& facts_;
  int steps_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

ir::Value resource_of(ir::Call call) {
  return call.is_constructor() && !call.is_static() ? call.operand(0) : call.value();
}

bool promises_to_close(const Method& method, std::size_t operand) { return is_annotated(method, operand, kWillClose); }

ResourceUses::ResourceUses(ir::Value resource, const Facts& facts) {
  Follower follower(facts);
  Found found = follower.follow(resource, 0);
  for (const Found::Name& name : found.names) {
    if (!name.is_part) holders.push_back(name.value);
  }
  closings = std::move(found.closings);
  returns = std::move(found.returns);
  handovers = std::move(found.handovers);
  is_complete = !follower.is_exhausted();
}

}  // namespace jscan
