// The state of the taint analysis that outlasts one method: summaries, long-lived places and what was found.
//
// `solver.cpp` chooses the methods to start at, and `cells.cpp` keeps the long-lived places.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "facts/taint/context_key.hpp"
#include "facts/taint/heap.hpp"
#include "facts/taint/models.hpp"
#include "facts/taint/properties.hpp"

namespace jscan::taint {

/// What a method does in one context. In `heap` the objects that the caller supplied come first.
struct Outcome {
  Value result = Value::nothing();  ///< It exists if the method returns at all.
  Heap heap;
  Vector<ObjectId> written;                            ///< The objects that it changed or made.
  Vector<Check> checked;                               ///< What holds for its operands once it has returned.
  std::vector<std::pair<const Class*, Taint>> thrown;  ///< The exceptions that carry data.
  std::vector<std::pair<const Sink*, Taint>> sinks;    ///< Those that it reaches, if it belongs to a dependency.
  std::vector<Slot> statics;                           ///< What a static initialiser gave to its class's fields.
};

/// A place that outlives a request: a field, an attribute of a session, or a field of an object kept in one of those.
struct Cell {
  static constexpr std::string_view kAnyKey{};

  Value value;
  Object shape{.is_open = true};       ///< What is known of the object in it.
  const Field* field = nullptr;        ///< Its readers are those of this field,
  std::vector<const Method*> readers;  ///< or these,
  Cell* whole = nullptr;               ///< or those of the cell that it is a part of.
  bool is_filled_late = false;         ///< It is a map that gains keys while the program runs, as a cache does.
  std::set<std::string_view> keys;     ///< The keys under which the map in it was given data, or `kAnyKey`.
  int version = 0;                     ///< Counts the changes to it and its parts.
};

/// A call that is being followed.
struct Activation {
  const Method* method;
  ir::Node call;
  std::span<const Trace* const> inputs;
};

class Solver : Recycler {
 public:
  explicit Solver(const Facts& of) : facts(of), resources(of.program()) {}

  /// Starts at each method with a source or a sink, and goes on to the callers that data reaches.
  std::vector<Flow> solve();
  /// Runs `method` on operands of which only its annotations tell anything. Gives the data that leaves it.
  Taint run_root(const Method& method, std::int64_t allowance);

  /// Does a call of this method matter without data of a request: for data that it gives, or for a sink of `hazards`
  /// nearby?
  bool is_wanted(const Method& method, Hazards hazards) const;
  /// Goes up whenever something is learnt that makes the method's summaries stale.
  int revision(const Method& method) const;

  void reach(const Sink& sink, ir::Node place, const Taint& taint);
  std::string_view keep(std::string text) { return *strings_.insert(std::move(text)).first; }

  /// What a field holds when nothing is known of its object.
  Cell& cell_of(const Field& field);
  Cell& part_of(Cell& cell, const Field& field);
  /// An attribute of a request, a session or an application, by its name or else by the class that sets it.
  Cell& attribute(std::string_view name) { return attributes_[name]; }
  void store(Cell& cell, ir::Node place, const Value& value, const Heap& heap, std::string_view key = Cell::kAnyKey,
             int depth = 0);

  const Facts& facts;
  Models models;
  Traces traces;
  Resources resources;
  std::unordered_map<ContextKey, Outcome, ContextKey::Hash> summaries;
  std::unordered_map<const Method*, int> context_counts;
  std::vector<Activation> stack;
  std::int64_t fuel = 0;  ///< The steps that the current root may still take before calls are no longer followed.

  std::optional<ir::Node> watched;           ///< A node whose constant strings are collected,
  std::vector<std::string> watched_strings;  ///< here,
  std::vector<Constant> watched_operands;    ///< and what its last operand is in each visit.

 private:
  struct Progress {
    int revision = 0;
    int runs = 0;
    int distance = 0;  ///< The returns and long-lived places between a source and this method.
    bool is_queued = false;
    bool has_climbed = false;  ///< Its callers are run to show what reaches its sinks.
    Taint leaked;
  };
  struct Roots;

  void enqueue(const Method& method, int distance = 0);
  void mark_near(const Method& method, Hazards hazards, int levels);
  bool is_near(const Method& method, Hazards hazards, int levels) const;
  void enqueue_with_callers(const Method& method, int levels);
  void pass_to_callers(const Method& method, const Taint& leaked);
  void find_roots(const ir::Graph& graph, Roots& roots);
  bool is_entry(const Method& method) const;
  const Trace* from_source(const Trace* trace);
  void describe(const Field& field, Cell& cell);
  void run_initialiser(const Class& type);
  void wake_readers(Cell& cell);

  std::unordered_map<const Method*, Progress> progress_;
  std::deque<const Method*> queue_;
  int distance_ = 0;  ///< Of the current root.
  /// By a method's index: the sinks that a few calls lead to, and how many more calls may come before.
  std::vector<std::pair<Hazards, int>> near_;
  std::unordered_map<const Field*, Cell> fields_;
  std::unordered_map<std::string_view, Cell> attributes_;
  std::map<std::pair<const Cell*, const Field*>, Cell> parts_;
  std::unordered_set<const Class*> initialised_;
  bool is_initialising_ = false;
  std::unordered_set<std::string> strings_;
  std::map<std::tuple<const ir::Graph*, ir::Id, const Sink*>, std::size_t> flow_positions_;
  std::vector<Flow> flows_;
};

}  // namespace jscan::taint
