#include "facts/taint/solver.hpp"

#include "facts/taint/frame.hpp"

namespace jscan {
namespace taint {
namespace {

constexpr int kMostRuns = 6;
constexpr int kCallerLevels = 2;
constexpr int kNearLevels = 4;
constexpr int kFarthestLocal = 2;
constexpr int kFarthestRequest = 6;
constexpr std::size_t kMostCallers = 16;

// Each root brings some fuel of its own. What it leaves goes to a pool, from which any root may take a share.
constexpr std::int64_t kFirstPool = 100'000;
constexpr std::int64_t kLargestShare = 50'000;
constexpr std::int64_t kFuelPerHandler = 10'000;
constexpr std::int64_t kFuelPerSource = 1000;

std::int64_t own_fuel(const Method& method, int distance, int runs) {
  const std::int64_t size = method.body()->node_count();
  if (distance > 1 || runs > 2) return 0;
  if (!method.annotations().empty() && handles_requests(method)) return kFuelPerHandler;
  return distance == 0 && runs == 1 ? kFuelPerSource + 6 * size : kFuelPerSource / 4 + 3 * size;
}

Flow::Origin origin_of(const Sink& sink, ir::Node place, const Taint& taint) {
  const Hazards hazard = bit_of(sink.hazard);
  // A proxy passes on another server's page on purpose.
  const bool is_relayed = !taint.is_requested && sink.hazard == Hazard::kMarkup;
  if ((taint.untrusted & hazard) != 0 && !is_relayed) return Flow::Origin::kRemote;
  if (((taint.local | taint.untrusted) & hazard) == 0) return Flow::Origin::kUnknown;
  if ((hazard & kPlaceHazards) != 0) return Flow::Origin::kLocal;
  // An argument in a list stays one argument, whatever it holds.
  const std::optional<ir::Call> call = place.as<ir::Call>();
  const bool is_parsed = sink.hazard != Hazard::kCommand ||
                         (call && call->argument_count() != 0 && call->callee().parameter(0).is("java.lang.String"));
  return (taint.spliced & hazard) != 0 && is_parsed ? Flow::Origin::kSpliced : Flow::Origin::kLocal;
}

}  // namespace

/// The methods that are worth starting at only if the program also has something else.
struct Solver::Roots {
  std::vector<std::pair<const Method*, Hazards>> lesser_sources;
  std::vector<std::pair<const Method*, Hazards>> sinks;
  std::vector<const Method*> pages;
  std::vector<const Method*> local_places;  ///< They read local data, and make a path or open a URL.
};

std::vector<Flow> Solver::solve() {
  Roots roots;
  std::size_t method_count = 0;
  for (const Class* type : facts.program().classes()) {
    method_count += type->methods().size();
    for (const Method& method : type->methods()) {
      if (method.body() != nullptr) find_roots(*method.body(), roots);
    }
  }
  Hazards lesser = 0;
  for (const auto& [method, hazards] : roots.lesser_sources) lesser |= hazards;
  near_.resize(method_count);
  for (const auto& [method, hazards] : roots.sinks) mark_near(*method, hazards & lesser, kNearLevels);
  for (const auto& [method, hazards] : roots.lesser_sources) {
    if (is_near(*method, hazards, kFarthestLocal)) enqueue(*method, 1);
  }
  for (const Method* method : roots.pages) enqueue(*method, 1);
  // Pages come first, so that a field that holds one is known before data arrives.
  std::ranges::sort(roots.pages);
  std::stable_partition(queue_.begin(), queue_.end(),
                        [&](const Method* one) { return std::ranges::binary_search(roots.pages, one); });
  for (const auto& [method, hazards] : roots.sinks) {
    if ((hazards & kQueryHazards) != 0) enqueue_with_callers(*method, kCallerLevels);
  }

  std::int64_t pool = kFirstPool;
  for (; !queue_.empty(); queue_.pop_front()) {
    const Method& method = *queue_.front();
    Progress& progress = progress_[&method];
    progress.is_queued = false;
    distance_ = progress.distance;
    const std::int64_t own = own_fuel(method, progress.distance, ++progress.runs);
    const std::int64_t share = std::clamp<std::int64_t>(pool / 4, 0, kLargestShare);
    if (own + share < method.body()->node_count()) continue;
    const Taint leaked = run_root(method, own + share);
    pool = std::max<std::int64_t>(pool + fuel - share, 0);
    pass_to_callers(method, leaked);
  }
  for (const Method* method : roots.local_places) {
    if (!progress_.contains(method)) run_root(*method, 0);
  }
  return std::move(flows_);
}

void Solver::mark_near(const Method& method, Hazards hazards, int levels) {
  auto& [known, known_levels] = near_[method.index()];
  if (hazards == 0 || ((hazards & ~known) == 0 && levels <= known_levels)) return;
  known |= hazards;
  known_levels = std::max(known_levels, levels);
  const auto climb = [&](const Method& callee) {
    if (levels == 0 || facts.callers(callee).size() > kMostCallers) return;
    for (const ir::Node caller : facts.callers(callee)) mark_near(caller.method(), hazards, levels - 1);
  };
  climb(method);
  for (const Method* declared : facts.overridden(method)) climb(*declared);
}

// Is such a sink a few calls away from it, or from a caller that it returns to?
bool Solver::is_near(const Method& method, Hazards hazards, int levels) const {
  if (method.index() < near_.size() && (near_[method.index()].first & hazards) != 0) return true;
  const std::span<const ir::Node> callers = facts.callers(method);
  if (levels == 0 || callers.size() > kMostCallers || method.result().is_void()) return false;
  return std::ranges::any_of(callers, [&](ir::Node caller) { return is_near(caller.method(), hazards, levels - 1); });
}

bool Solver::is_wanted(const Method& method, Hazards hazards) const {
  if (is_near(method, hazards, 0)) return true;
  const auto found = progress_.find(&method);
  return found != progress_.end() && (found->second.has_climbed || found->second.leaked.trace != nullptr);
}

void Solver::pass_to_callers(const Method& method, const Taint& leaked) {
  Progress& progress = progress_[&method];
  const Taint before = progress.leaked;
  progress.leaked.add(leaked.known());
  progress.leaked.spliced = 0;
  if (progress.leaked == before || progress.distance > (leaked.is_requested ? kFarthestRequest : kFarthestLocal))
    return;
  const auto pass = [&](const Method& callee) {
    for (const ir::Node caller : facts.callers(callee)) {
      if (leaked.is_requested || is_near(caller.method(), leaked.sought(), 1))
        enqueue(caller.method(), progress.distance + 1);
    }
  };
  pass(method);
  for (const Method* declared : facts.overridden(method)) pass(*declared);
}

void Solver::find_roots(const ir::Graph& graph, Roots& roots) {
  const Method& method = graph.method();
  const auto is_bound = [](const Method* one) { return !one->annotations().empty() && bound_operands(*one) != 0; };
  if (is_bound(&method) || std::ranges::any_of(facts.overridden(method), is_bound)) enqueue(method);
  for (const ir::Lambda lambda : graph.nodes<ir::Lambda>()) {
    if (models.of(lambda.implementation()).action == Action::kSource) enqueue(method);
  }
  bool has_local_source = false;
  bool names_place = false;
  for (const ir::Call call : graph.nodes<ir::Call>()) {
    const Model& model = models.of(call.callee());
    if (model.action == Action::kSource) enqueue(method);
    if (model.action == Action::kNetworkSource) roots.lesser_sources.emplace_back(&method, kAllHazards);
    if (model.action == Action::kOpensPage) {
      roots.pages.push_back(&method);
      roots.sinks.emplace_back(&method, bit_of(Hazard::kMarkup));
    }
    if (model.action == Action::kRecalls && call.argument_count() != 0) {
      attribute(call.argument(0).string().value_or(method.owner().name())).readers.push_back(&method);
    }
    const bool reads_console =
        call.callee().is_constructor() && call.argument_count() != 0 && is_console(call.argument(0).field());
    if (model.action == Action::kLocalSource || reads_console) {
      roots.lesser_sources.emplace_back(&method, kLocalHazards & ~kPlaceHazards);
      has_local_source = true;
    }
    for (const auto& [sink, argument] : model.sinks) {
      const bool is_constant =
          argument >= 0 && std::cmp_less(argument, call.argument_count()) && call.argument(argument).is_constant();
      if (is_constant || sink->needs_page) continue;
      roots.sinks.emplace_back(&method, bit_of(sink->hazard));
      names_place |= (bit_of(sink->hazard) & kPlaceHazards) != 0;
    }
  }
  if (has_local_source && names_place) roots.local_places.push_back(&method);
}

void Solver::enqueue(const Method& method, int distance) {
  Progress& progress = progress_[&method];
  if (progress.runs >= kMostRuns) return;
  progress.distance = progress.revision == 0 ? distance : std::min(progress.distance, distance);
  ++progress.revision;
  if (!std::exchange(progress.is_queued, true)) queue_.push_back(&method);
}

void Solver::enqueue_with_callers(const Method& method, int levels) {
  enqueue(method, 1);
  if (levels == 0 || is_entry(method) || std::exchange(progress_[&method].has_climbed, true)) return;
  for (const ir::Node caller : facts.callers(method)) enqueue_with_callers(caller.method(), levels - 1);
}

// May it be called with operands that no call in the inputs shows?
bool Solver::is_entry(const Method& method) const {
  return method.is_exported() || facts.callers(method).empty() || !facts.overridden(method).empty();
}

int Solver::revision(const Method& method) const {
  const auto found = progress_.find(&method);
  return found != progress_.end() ? found->second.revision : 0;
}

Taint Solver::run_root(const Method& method, std::int64_t allowance) {
  const ir::Graph* graph = method.body();
  if (graph == nullptr) return {};
  fuel = allowance;
  std::uint64_t bound = bound_operands(method);
  for (const Method* declared : facts.overridden(method)) bound |= bound_operands(*declared);

  Heap heap;
  std::vector<Value> operands;
  for (const ir::Parameter parameter : graph->nodes<ir::Parameter>()) {
    Value& value = operands.emplace_back();
    const Type type = parameter.value().type();
    if (!models.can_hold_data(type)) continue;
    if (parameter.id() < 64 && (bound >> parameter.id() & 1U) != 0) {
      value.taint = Taint::from_request(traces.source(parameter));
      if (type.is("java.net.URL")) value.taint.spliced = bit_of(Hazard::kUrl);
    } else if (is_entry(method)) {
      value.taint = Taint::of_unknown_origin();
    }
    if (type.is("java.lang.String")) continue;
    const auto id = static_cast<ObjectId>(heap.size());
    heap.set(id, {.is_open = true, .is_shared = parameter.value().is_this()});
    value.objects.add(id);
  }
  const Outcome outcome = Frame(*this, *graph, 0).run(operands, heap);
  for (Value& operand : operands) operand.taint = {};
  operands.push_back(outcome.result);
  Taint leaked = outcome.heap.held_by(operands);
  for (const auto& [type, taint] : outcome.thrown) leaked.add(taint);
  return leaked;
}

const Trace* Solver::from_source(const Trace* trace) {
  for (auto caller = stack.rbegin(); caller != stack.rend(); ++caller) {
    trace = traces.rebase(trace, caller->call, caller->inputs);
  }
  return trace;
}

void Solver::reach(const Sink& sink, ir::Node place, const Taint& taint) {
  const Flow::Origin origin = origin_of(sink, place, taint);
  if (origin == Flow::Origin::kUnknown && ((taint.unknown & bit_of(sink.hazard)) == 0 || !reports_unknown_origin(sink)))
    return;
  const auto [position, is_new] = flow_positions_.try_emplace({&place.graph(), place.id(), &sink}, flows_.size());
  if (is_new) flows_.push_back({&sink, place, Flow::Origin::kUnknown, {}});
  Flow& flow = flows_[position->second];
  if (origin <= flow.origin) return;

  std::vector<FlowStep> path;
  for (const Trace* at = from_source(taint.trace); at != nullptr; at = at->previous) path.push_back(at->step);
  std::reverse(path.begin(), path.end());
  if (path.empty()) return;
  flow.origin = origin;
  flow.path = std::move(path);
}

}  // namespace taint

TaintFlows::TaintFlows(const Facts& facts) : flows_(taint::Solver(facts).solve()) {}

bool serves_requests(const Class& type) {
  return std::ranges::any_of(type.top_level().methods(), [](const Method& method) {
    return taint::takes_request(method) || taint::handles_requests(method);
  });
}

bool always_passes_false(ir::Call call, const Facts& facts) {
  taint::Solver solver(facts);
  solver.watched = call;
  solver.run_root(call.method(), taint::kFuelPerHandler);
  return !solver.watched_operands.empty() &&
         std::ranges::all_of(solver.watched_operands,
                             [](const taint::Constant& one) { return one.is_integer() && one.integer == 0; });
}

std::vector<std::string> possible_strings(ir::Value value, const Facts& facts) {
  if (const auto text = value.string()) return {std::string(*text)};
  taint::Solver solver(facts);
  solver.watched = value;
  solver.run_root(value.method(), taint::kFuelPerHandler);
  const std::span<const ir::Node> callers = facts.callers(value.method());
  if (solver.watched_strings.empty() && callers.size() <= taint::kMostCallers) {
    for (const ir::Node caller : callers) solver.run_root(caller.method(), taint::kFuelPerHandler);
  }
  return std::move(solver.watched_strings);
}

}  // namespace jscan
