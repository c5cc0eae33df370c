// The paths on which a resource stays open. The state has one bit for each resource and each kind of path.
#include <algorithm>
#include <array>
#include <bit>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/dataflow.hpp>
#include <jscan/analysis/failure.hpp>
#include <jscan/analysis/resources.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan {
namespace {

using Mask = std::uint64_t;
using Path = Leak::Path;

constexpr MethodPattern kGetClass{"java.lang.Object+#getClass()"};
constexpr Trait kClosedWithReceiver{"closed-with-receiver"};
constexpr Trait kClosesOnFailure{"closes-on-failure"};
constexpr Trait kTellsIfClosed{"tells-if-closed"};
constexpr Trait kTellsIfOpen{"tells-if-open"};
constexpr int kLongestChain = 4;
constexpr std::size_t kBatch = 64;
constexpr std::size_t kMostGuards = 4;
constexpr std::size_t kMostReleases = 32;

struct Resource {
  ir::Node opening;
  ir::Value value;
  ResourceKind kind;
};

struct Open {
  Mask all() const { return on[0] | on[1] | on[2]; }
  void release(Mask mask) {
    for (Mask& bits : on) bits &= ~mask;
  }

  std::array<Mask, 3> on{};  ///< By `Path`.
};

bool holds(const ResourceUses& uses, ir::Value value) {
  return std::any_of(uses.holders.begin(), uses.holders.end(), [&](ir::Value one) { return one.id() == value.id(); });
}

bool is_closing(ir::Call call) { return call.callee().contract().operands_with(Effect::kCloses) != 0; }

/// `checkFound(stream)` throws only if there is nothing to close.
bool only_tests_for_null(ir::Call call, ir::Value resource) {
  const Method* target = call.exact_target();
  const ir::Graph* body = target != nullptr && target->is_input() && call.is_static() ? target->body() : nullptr;
  for (std::size_t i = 0; body != nullptr && i < call.operand_count(); ++i) {
    if (call.operand(i).id() != resource.id()) continue;
    const auto use = body->operand(i).uses().only();
    return use && use->is<ir::Branch>();
  }
  return false;
}

/// A local that records which way the method went.
bool is_flag(ir::Value value) {
  if (!value.is<ir::Phi>()) return value.is_null();
  const std::vector<ir::Value> all = ir::few_sources(value).value_or(std::vector<ir::Value>());
  return std::any_of(all.begin(), all.end(), [](ir::Value one) { return one.is_null(); }) ||
         value.type().primitive() == 'Z' ||
         std::all_of(all.begin(), all.end(), [](ir::Value one) { return one.is_constant(); });
}

/// Is it, or is it asked of, a local that the same paths set as one that holds the resource?
bool is_set_with_holder(ir::Value value, const ResourceUses& uses) {
  const ir::Value local = value.is<ir::Call>() && value.operand_count() != 0 ? value.operand(0) : value;
  return local.is<ir::Phi>() && !local.block().is_loop_head() && !holds(uses, local) &&
         std::any_of(uses.holders.begin(), uses.holders.end(),
                     [&](ir::Value holder) { return holder.is<ir::Phi>() && holder.block() == local.block(); });
}

/// Is it worked out from the class of the resource, as in `in.getClass().getName().equals(name)`?
bool asks_for_class(ir::Value value, const ResourceUses& uses) {
  for (int depth = 0; depth < kLongestChain && value.is<ir::Call>() && value.operand_count() != 0; ++depth) {
    if (value.is_result_of(kGetClass)) return holds(uses, value.operand(0));
    value = value.operand(0);
  }
  return false;
}

/// Does a test of `tested` tell whether the resource is open, or whose it is? Then it closes wherever it has to.
bool decides_ownership(ir::Value tested, const Resource& resource, const ResourceUses& uses) {
  if (is_flag(tested) || holds(uses, tested) || is_set_with_holder(tested, uses) || asks_for_class(tested, uses))
    return true;
  if (!tested.is<ir::Call>() && tested.operands().any([&](ir::Value operand) { return holds(uses, operand); }))
    return true;
  const std::vector<ir::Edge> guards = ir::guards(resource.opening.block());
  return std::any_of(guards.begin(), guards.end(), [&](ir::Edge guard) {
    const std::optional<ir::Condition> condition = guard.condition();
    if (!condition) return false;
    const ir::Value earlier = condition->left;
    const bool is_same_call = earlier.is<ir::Call>() && tested.is<ir::Call>() &&
                              &earlier.as<ir::Call>()->callee() == &tested.as<ir::Call>()->callee();
    return earlier.same_as(tested) || is_same_call || (tested.field() != nullptr && tested.field() == earlier.field());
  });
}

/// Is the one from the last round of a loop out of reach when the next is opened?
bool is_replaced_in_loop(const Resource& resource, const ResourceUses& uses) {
  const std::optional<ir::Block> loop = resource.opening.block().loop();
  if (!loop || resource.kind == ResourceKind::kCursor) return false;
  const auto is_in_loop = [&](ir::Node node) { return !node.is<ir::Phi>() && node.block().is_in_loop(*loop); };
  const auto is_used_next_round = [&](ir::Value holder) {
    return holder.is<ir::Phi>() && holder.uses().any(is_in_loop);
  };
  return std::none_of(uses.closings.begin(), uses.closings.end(), is_in_loop) &&
         std::none_of(uses.handovers.begin(), uses.handovers.end(), is_in_loop) &&
         std::none_of(uses.holders.begin(), uses.holders.end(), is_used_next_round);
}

class Domain {
 public:
  using State = Open;

  Domain(const ir::Graph& graph, std::span<const Resource> resources, const Facts& facts)
      : facts_(facts), at_node_(graph.node_count()), on_edge_(graph.edge_count()) {
    for (std::size_t i = 0; i < resources.size(); ++i) add(resources[i], Mask{1} << i);
  }

  static State entry() { return {}; }

  void step(State& state, ir::Node node) const {
    state.release(at_node_[node.id()].releases);
    state.on[0] |= at_node_[node.id()].opens;
    const auto call = state.all() != 0 ? node.as<ir::Call>() : std::nullopt;
    if (call && facts_.summary(*call).has(Behaviour::kNeverReturns)) state = {};
  }

  bool cross(State& state, ir::Edge edge) const {
    state.release(on_edge_[edge.id()]);
    if (!edge.is_exception() || state.all() == 0) return true;
    const std::optional<ir::Node> thrower = edge.from().last();
    state = thrower && ir::is_followed(edge, ir::Follow::kExpected) ? after_failure(state, *thrower) : State();
    return true;
  }

  static bool join(State& into, const State& other) {
    const State before = into;
    for (std::size_t path = 0; path < into.on.size(); ++path) into.on[path] |= other.on[path];
    return into.on != before.on;
  }

  /// What is lost at `node`, given the state before it.
  State lost_at(State state, ir::Node node) const {
    if (state.all() == 0) return {};
    if (node.is<ir::Return>()) {
      state.release(at_node_[node.id()].releases);
      return state;
    }
    const auto exit = node.as<ir::Throw>();
    const auto call = node.as<ir::Call>();
    const bool leaves = exit ? leaves_method(*exit) : call && call->may_throw_out_declared();
    State lost = leaves ? after_failure(state, node) : State();
    lost.on[0] |= state.on[0] & at_node_[node.id()].replaces;
    return lost;
  }

 private:
  struct Step {
    Mask opens = 0;
    Mask replaces = 0;
    Mask releases = 0;
    Mask fails_gently = 0;  ///< It only wraps these, or closes them when it fails.
  };

  // A `close` that fails has still done all that can be done.
  State after_failure(State state, ir::Node node) const {
    const Failure chance = chance_of_declared_failure(node, facts_);
    if (chance == Failure::kNone) return {};
    state.release(at_node_[node.id()].releases);
    const auto call = node.as<ir::Call>();
    const bool is_unlikely = chance == Failure::kUnlikely || (call && is_closing(*call));
    const Mask unlikely = is_unlikely ? ~Mask{0} : at_node_[node.id()].fails_gently;
    const Mask likely = state.on[0] | state.on[1];
    return {{0, likely & ~unlikely, state.on[2] | (likely & unlikely)}};
  }

  void add(const Resource& resource, Mask bit) {
    ResourceUses uses(resource.value, facts_);
    if (!uses.is_complete || !add_owner(resource, uses, bit)) return;
    at_node_[resource.opening.id()].opens |= bit;
    if (is_replaced_in_loop(resource, uses)) at_node_[resource.opening.id()].replaces |= bit;
    release_where_not_opened(resource.opening, bit);
    for (const ir::Value holder : uses.holders) {
      if (const auto wrapping = holder.call()) at_node_[wrapping->id()].fails_gently |= bit;
      for (const ir::Use use : holder.uses()) {
        const auto call = use.as<ir::Call>();
        if (!call) continue;
        if (call->has(kClosesOnFailure) || only_tests_for_null(*call, holder)) at_node_[use.id()].fails_gently |= bit;
        if (call->has(kTellsIfOpen) || call->has(kTellsIfClosed)) release_where_closed(*call, bit);
      }
      release_where_null(holder, bit);
    }
    std::size_t seen = 0;
    for (const std::vector<ir::Node>* releases : {&uses.closings, &uses.returns, &uses.handovers}) {
      for (const ir::Node release : *releases) {
        at_node_[release.id()].releases |= bit;
        if (++seen <= kMostReleases) release_where_skipped_on_purpose(release, resource, uses, bit);
      }
    }
  }

  void release_where_skipped_on_purpose(ir::Node release, const Resource& resource, const ResourceUses& uses,
                                        Mask bit) {
    const ir::Block opened_in = resource.opening.block();
    for (const ir::Edge guard : ir::guards(release.block(), kMostGuards)) {
      const std::optional<ir::Condition> condition = guard.condition();
      if (!condition || (guard.from() != opened_in && guard.from().dominates(opened_in))) continue;
      if (!decides_ownership(condition->left, resource, uses)) continue;
      // Where the holder is null, `release_where_null` knows which edge that is.
      if (condition->right.is_null() && holds(uses, condition->left)) continue;
      for (const ir::Edge other : guard.from().out()) on_edge_[other.id()] |= other == guard ? 0 : bit;
    }
  }

  /// Adds the closings of the connection or statement that made it. False if the resource needs no watching.
  bool add_owner(const Resource& resource, ResourceUses& uses, Mask bit) {
    const auto call = resource.opening.as<ir::Call>();
    if (!call || !call->has(kClosedWithReceiver) || call->is_static()) return true;
    const ir::Value owner = call->operand(0);
    if (resource.kind == ResourceKind::kCursor) {
      // The statement's own finding, if there is one, says it all.
      const std::vector<ir::Value> origins = ir::few_sources(owner).value_or(std::vector<ir::Value>());
      const bool is_opened_here = std::any_of(origins.begin(), origins.end(), [&](ir::Value origin) {
        return origin.call() && facts_.get<Openers>().opened_by(*origin.call()) != ResourceKind::kNone;
      });
      if (is_opened_here) return false;
    }
    const ResourceUses of_owner(owner, facts_);
    if (resource.kind == ResourceKind::kStream && !add_later_requests(*call, of_owner, uses)) return false;
    if (of_owner.closings.empty()) return of_owner.is_complete;
    uses.closings.insert(uses.closings.end(), of_owner.closings.begin(), of_owner.closings.end());
    for (const ir::Value holder : of_owner.holders) release_where_null(holder, bit);
    return of_owner.is_complete;
  }

  /// A connection gives the same stream to whoever asks next. False if that may be other code, or this is not the
  /// first.
  bool add_later_requests(ir::Call request, const ResourceUses& of_owner, ResourceUses& uses) const {
    if (!of_owner.handovers.empty() || !of_owner.returns.empty()) return false;
    for (const ir::Use use : request.operand(0).uses()) {
      const auto other = use.as<ir::Call>();
      if (!other || *other == request || &other->callee() != &request.callee()) continue;
      if (other->dominates(request)) return false;
      const ResourceUses later(other->value(), facts_);
      for (const auto list : {&ResourceUses::closings, &ResourceUses::returns, &ResourceUses::handovers})
        (uses.*list).insert((uses.*list).end(), (later.*list).begin(), (later.*list).end());
    }
    return true;
  }

  // A test that repeats one before the opening has the same outcome.
  void release_where_not_opened(ir::Node opening, Mask bit) {
    for (const ir::Edge guard : ir::guards(opening.block(), kMostGuards)) {
      const std::optional<ir::Condition> known = guard.condition();
      if (!known || are_too_many(known->left.uses_of_equals())) continue;
      for (const ir::Use use : known->left.uses_of_equals()) {
        if (!use.is<ir::Branch>() || use.id() < opening.id()) continue;
        for (const ir::Edge edge : use.block().out()) {
          const std::optional<ir::Condition> later = edge.condition();
          const bool is_opposite = later && later->relation == ir::negated(known->relation) &&
                                   later->left.same_as(known->left) && later->right.same_as(known->right);
          if (is_opposite) on_edge_[edge.id()] |= bit;
        }
      }
    }
  }

  void release_where_closed(ir::Call question, Mask bit) {
    for (const ir::Use use : question.uses()) {
      const auto branch = use.as<ir::Branch>();
      if (!branch || !branch->is_equality() || branch->right().integer() != 0) continue;
      on_edge_[(question.has(kTellsIfClosed) ? branch->when_different() : branch->when_equal()).id()] |= bit;
    }
  }

  void release_where_null(ir::Value holder, Mask bit) {
    for (const ir::Use use : holder.uses()) {
      const auto branch = use.as<ir::Branch>();
      if (branch && branch->null_tested()) on_edge_[branch->when_equal().id()] |= bit;
    }
  }

  const Facts& facts_;
  std::vector<Step> at_node_;
  std::vector<Mask> on_edge_;  ///< What is known not to be open there.
};

std::vector<Resource> resources_of(const ir::Graph& graph, const Openers& openers) {
  std::vector<Resource> resources;
  const Method& method = graph.method();
  for (std::size_t position = 0; !method.annotations().empty() && position < method.parameter_count(); ++position) {
    const ir::Value parameter = graph.parameter(position);
    if (promises_to_close(method, parameter.id()))
      resources.push_back({parameter, parameter, ResourceKind::kAnnotated});
  }
  for (const ir::Call call : graph.nodes<ir::Call>()) {
    const ResourceKind kind = openers.opened_by(call);
    if (kind != ResourceKind::kNone && !call.is_dead()) resources.push_back({call, resource_of(call), kind});
  }
  return resources;
}

void add_leaks(const ir::Graph& graph, std::span<const Resource> batch, const Facts& facts, std::vector<Leak>& leaks) {
  std::vector<std::optional<Leak>> likeliest(batch.size());
  Dataflow flow(graph, Domain(graph, batch, facts));
  flow.for_each([&](const Open& state, ir::Node node) {
    const Open lost = flow.domain().lost_at(state, node);
    for (const Path path : {Path::kNormal, Path::kException, Path::kUnlikelyException}) {
      for (Mask rest = lost.on[static_cast<std::size_t>(path)]; rest != 0; rest &= rest - 1) {
        const auto index = static_cast<std::size_t>(std::countr_zero(rest));
        std::optional<Leak>& known = likeliest[index];
        const bool is_clearer = known && known->path == path && path == Path::kException &&
                                is_own_throw(node, batch[index].opening) && !is_own_throw(known->exit, known->opening);
        if (known && known->path <= path && !is_clearer) continue;
        known = Leak{batch[index].opening, batch[index].value, batch[index].kind, path, node};
      }
    }
  });
  for (const std::optional<Leak>& leak : likeliest) {
    if (leak) leaks.push_back(*leak);
  }
}

}  // namespace

bool is_own_throw(ir::Node exit, ir::Node opening) {
  return exit.is<ir::Throw>() && ir::reaches(opening, exit, ir::Follow::kNormal);
}

std::vector<Leak> find_leaks(const ir::Graph& graph, const Facts& facts) {
  const std::vector<Resource> resources = resources_of(graph, facts.get<Openers>());
  std::vector<Leak> leaks;
  for (std::size_t first = 0; first < resources.size(); first += kBatch) {
    add_leaks(graph, std::span(resources).subspan(first, std::min(kBatch, resources.size() - first)), facts, leaks);
  }
  return leaks;
}

}  // namespace jscan
