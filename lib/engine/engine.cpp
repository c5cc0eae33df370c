#include "engine/engine.hpp"

#include <algorithm>

#include "engine/context.hpp"
#include "engine/declarative.hpp"
#include "engine/merge.hpp"
#include "ir/prefetch.hpp"
#include "program/state.hpp"

namespace jscan {
namespace {

/// Who wants the calls of each method, worked out when the first call is met.
class CalleeTable {
 public:
  CalleeTable(Program::State& program, const Registry::State& registry)
      : arena_(program.arena), registry_(registry), by_id_(program.method_ref_count) {}

  std::span<const CallSubscription> of(const MethodRef& callee) {
    const List* known = by_id_[callee.id()].load(std::memory_order_acquire);
    if (known == nullptr) {
      const std::vector<CallSubscription> found = registry_.subscribers_of(callee);
      known = found.empty() ? &none_ : &arena_.make<List>(arena_.copy(found));
      by_id_[callee.id()].store(known, std::memory_order_release);
    }
    return *known;
  }

 private:
  using List = std::span<const CallSubscription>;

  Arena& arena_;
  const Registry::State& registry_;
  std::vector<std::atomic<const List*>> by_id_;
  List none_;
};

class alignas(64) Checker {
 public:
  Checker(const Facts& facts, const Registry::State& registry, const std::vector<bool>& is_reported,
          CalleeTable& callees, const ScanOptions& options)
      : state_(facts, registry, is_reported), registry_(registry), callees_(callees), options_(options) {
    if (options.time_detectors) timings.resize(registry.detectors.size());
  }

  std::vector<Sketch> check(const Class& type) {
    prefetch(type);
    state_.type = &type;
    is_java_ = type.language() == Language::kJava;
    guarded([&] {
      run_all(registry_.on_classes, type);
      for (const Field& field : type.fields()) {
        if (!field.is_generated()) run_all(registry_.on_fields, field);
      }
    });
    for (const Method& method : type.methods()) {
      if (is_written(method)) guarded([&] { check(method); });
    }
    Context::State::clear(state_.of_class);
    state_.type = nullptr;
    return finish();
  }

  std::vector<Sketch> check(const Subscription<Program>& subscription) {
    is_java_ = true;
    guarded([&] { run(*subscription.detector, [&] { subscription.check(state_.facts.program(), context_); }); });
    return finish();
  }

  std::vector<Timing> timings;

 private:
  /// The graphs have left the cache since they were made, and waiting for each in turn would cost more than checking
  /// it.
  static void prefetch(const Class& type) {
    for (const Method& method : type.methods()) ir::prefetch(method.body());
  }

  std::vector<Sketch> finish() { return finish_drafts(state_.drafts, options_.min_confidence); }

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const InputError& error) {
      const std::string what = state_.method != nullptr ? state_.method->display() : "it";
      state_.facts.program().state().add_problem(state_.type != nullptr ? state_.type->location() : "the program",
                                                 what + " was not analysed: " + error.what());
    }
    Context::State::clear(state_.of_method);
    state_.method = nullptr;
    state_.graph = nullptr;
  }

  template <class Call>
  void run(const Detector::Subscriptions& detector, Call call) {
    if (detector.is_java_only && !is_java_) return;
    if (timings.empty()) return call();
    ++timings[detector.index].count;
    const Stopwatch stopwatch(timings[detector.index].seconds);
    call();
  }

  template <class Subject>
  void run_all(const std::vector<Subscription<Subject>>& subscriptions, const Subject& subject) {
    for (const Subscription<Subject>& one : subscriptions) run(*one.detector, [&] { one.check(subject, context_); });
  }

  void check(const Method& method) {
    state_.method = &method;
    state_.graph = method.body();
    if (!method.is_lambda_body()) {
      run_all(registry_.on_methods, method);
      registry_.on_matching_methods.for_each_match(
          method, [&](const Subscription<Method>& one) { run(*one.detector, [&] { one.check(method, context_); }); });
    }
    if (state_.graph == nullptr) return;
    run_all(registry_.on_graphs, *state_.graph);
    for (const ir::Block block : state_.graph->blocks()) {
      if (block.is_dead()) continue;
      for (const ir::Node node : block.nodes()) check(node);
    }
  }

  void check(ir::Node node) {
    const bool is_generated = node.is_generated();
    for (const NodeSubscription& one : registry_.on_nodes[static_cast<std::size_t>(node.op())]) {
      if (!is_generated || one.detector->covers_implicit)
        run(*one.detector, [&] { one.call(one.check, node, context_); });
    }
    if (const auto call = node.as<ir::Call>()) {
      for (const CallSubscription& one : callees_.of(call->callee())) {
        if (is_generated && !one.detector->covers_implicit) continue;
        run(*one.detector, [&] {
          one.check != nullptr ? one.check(*call, context_) : check_match(*one.rule, *one.match, *call, context_);
        });
      }
    } else if (const auto lambda = node.as<ir::Lambda>()) {
      for (const CallSubscription& one : callees_.of(lambda->implementation())) {
        if (one.check == nullptr) run(*one.detector, [&] { check_match(*one.rule, *one.match, *lambda, context_); });
      }
    }
  }

  Context::State state_;
  Context context_{state_};
  const Registry::State& registry_;
  CalleeTable& callees_;
  const ScanOptions& options_;
  bool is_java_ = true;
};

std::vector<Timing> total_timings(const Registry::State& registry, const std::deque<Checker>& checkers) {
  std::vector<Timing> totals;
  for (const Detector::Subscriptions& detector : registry.detectors) {
    if (!detector.is_selected) continue;
    Timing& total = totals.emplace_back(Timing{std::string(detector.name), 0, 0, "calls"});
    for (const Checker& checker : checkers) {
      total.seconds += checker.timings[detector.index].seconds;
      total.count += checker.timings[detector.index].count;
    }
  }
  return totals;
}

}  // namespace

Detections run_detectors(const Facts& facts, const Registry::State& registry, const std::vector<bool>& is_reported,
                         const ScanOptions& options) {
  Program::State& program = facts.program().state();
  CalleeTable callees(program, registry);
  std::deque<Checker> checkers;
  while (checkers.size() < program.workers->size())
    checkers.emplace_back(facts, registry, is_reported, callees, options);

  std::vector<std::vector<Sketch>> batches(program.inputs.size() + registry.on_program.size());
  const auto check_class = [&](const Class& type, unsigned worker) {
    if (is_reported[type.index()]) batches[type.index()] = checkers[worker].check(type);
  };
  const auto check_program = [&](std::size_t i, unsigned worker) {
    batches[program.inputs.size() + i] = checkers[worker].check(registry.on_program[i]);
  };
  program.for_each_input("detect", check_class, registry.on_program.size(), check_program);
  return {std::move(batches), options.time_detectors ? total_timings(registry, checkers) : std::vector<Timing>()};
}

}  // namespace jscan
