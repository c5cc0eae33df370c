// Interprets one method in one context, on abstract values.
//
// `frame.cpp` has the control flow, `instructions.cpp` all else but calls, and `calls.cpp` the calls that are followed.
// `library_calls.cpp`, `container_calls.cpp` and `constant_calls.cpp` have the calls that are modelled, `checks.cpp`
// what tests show, and `sinks.cpp` what arrives at a sink.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "facts/taint/solver.hpp"

namespace jscan::taint {

/// What the IR knows.
Constant constant_of(ir::Value value);
/// `number` as a value of that kind, unless it is too large.
Constant real_constant(double number, ir::Kind kind);
/// A new object of that class, which may be null.
Object fresh_object(const Class* type);
/// Is data that merely is no constant worth a finding of low confidence?
inline bool reports_unknown_origin(const Sink& sink) { return (bit_of(sink.hazard) & kQueryHazards) != 0; }
inline bool is_console(const FieldRef* field) { return field != nullptr && field->is("java.lang.System", "in"); }

/// A call as it is written, or as a lambda, a method reference or reflection makes it.
struct Invocation {
  ir::Node place;
  const MethodRef& callee;
  Vector<Value> operands;
  bool has_receiver = false;
  bool is_virtual = false;
  bool is_written = false;  ///< Then `place` is a call with these very operands.

  std::span<const Value> arguments() const { return std::span(operands).subspan(has_receiver ? 1 : 0); }
  /// `argument` is as in `MethodTrait`. An operand that is not there is harmless.
  Value operand(int argument) const {
    const int position = argument + (has_receiver ? 1 : 0);
    return position >= 0 && std::cmp_less(position, operands.size()) ? operands[position] : Value{};
  }
  Value receiver() const { return operand(MethodTrait::kReceiver); }
  /// The operand that a trait names, or else the first.
  Value subject(const Model& model) const {
    return operand(model.argument != MethodTrait::kWhole ? model.argument : has_receiver ? MethodTrait::kReceiver : 0);
  }
  /// Stands for the last operand of a call that is not written, such as the element that a filter tests.
  static constexpr ir::Id kLastOperand = ir::kNoId - 1;
  /// A check of the operand at `position`, in the terms of the calling method.
  Check check_of(std::size_t position, Hazards hazards) const;
};

class Frame {
 public:
  /// `idleness` counts the calls in a row that were followed although no untrusted data was at hand.
  Frame(Solver& solver, const ir::Graph& graph, int idleness) : solver_(solver), graph_(graph), idleness_(idleness) {}

  Outcome run(std::span<const Value> operands, const Heap& heap);

 private:
  struct State {
    Heap heap;
    Vector<Check> checked;
  };

  /// Where an object is made: at a node, by a callee, as that callee's n-th object.
  struct Site {
    const void* maker;
    ObjectId serial;
    ObjectId id;
    ObjectId earlier;  ///< As in `last_sites_`, for the node's previous site.
  };

  void run_block(ir::Block block);
  void leave(ir::Block block);
  void flow_to_handlers(ir::Node node);
  void flow(ir::Edge edge, const Check& check = {});
  void leave_branch(ir::Branch branch);
  void leave_switch(ir::Switch choice);
  void finish(ir::Return exit);
  void note(const Check& check);
  Value read(ir::Value operand);
  Value as_evidence(Value value, ir::Kind kind) const;

  Value evaluate(ir::Node node);
  Value evaluate_call(ir::Call call);
  Value concatenate(ir::Node node);
  Value get_field(ir::GetField access);
  void put_field(ir::PutField access);
  std::optional<Value> recently_stored(ir::Node reader);
  Value new_array(ir::NewArray node);
  Value load(Cell& cell, ir::Node place);
  Value object_in(Cell& cell, ir::Node place, bool is_home);
  void raise(const Class* type, const Taint& taint);
  Value catch_thrown(ir::Caught handler) const;
  void put(ir::Node place, const Value& container, const Constant& key, const Value& value);
  std::optional<ObjectId> object_at(ir::Node place, const void* maker = nullptr, ObjectId serial = 0);
  bool survives_a_turn(ObjectId id, ir::Node place) const;
  void place_object(ObjectId id, ir::Node place, Object object);
  Value allocate(ir::Node place, Object object, const void* maker = nullptr);

  Value invoke(const Invocation& call);
  Value invoke_lambda(ir::Node place, ObjectId function, std::span<const Value> arguments);
  std::optional<Value> invoke_function(const Invocation& call);
  Value construct(ir::Node place, const MethodRef& constructor, std::span<const Value> arguments);
  Vector<const Method*> exact_targets_of(const Invocation& call) const;
  Vector<const Method*> targets_of(const Invocation& call) const;
  std::optional<Value> follow(const Invocation& call, std::span<const Method* const> targets);
  Value apply_summary(const Invocation& call, const Method& target, int idleness);

  Value apply_test(const Invocation& call, const Model& model);
  Check check_along(ir::Edge edge, ir::Branch branch, const Value& left, const Value& right) const;
  void note_required(ir::Call call, std::span<const Value> operands);
  bool certainly_holds(const Value& container, const Constant& sought, bool is_key) const;
  bool has_trusted_keys(const Value& map) const;
  bool is_made_of(ir::Value text, std::span<const ir::Id> names, int depth);
  bool is_vouched_for(ir::Call call);

  void reach(const Sink& sink, ir::Node place, const Taint& taint);
  void check_sinks(const Invocation& call, const Model& model);
  Taint arriving(const Invocation& call, const SinkOperand& operand);

  Value apply_model(const Invocation& call, const Model& model);
  Value apply_default(const Invocation& call);
  Value call_back(const Invocation& call);
  Value result_with(const Invocation& call, const Taint& taint);
  Taint shown(ir::Node place, const Value& value);
  Taint shown(ir::Node place, std::span<const Value> values);

  Value apply_to_container(const Invocation& call, const Model& model);
  std::optional<int> length_of(const Value& list) const;
  void insert(const Invocation& call, std::optional<std::int64_t> position);
  void put_entry(ir::Node place, const Value& map, const Value& key, const Value& value);
  Value look_up(const Invocation& call);
  Value remove(const Value& container, const Constant& key, bool is_list);
  void copy_elements(ir::Node place, const Value& from, const Value& to, bool is_map);
  bool copy_range(const Invocation& call);
  std::optional<Value> take_range(const Invocation& call);
  void clear(const Invocation& call);
  void absorb(ir::Node place, const Value& container, const Taint& taint, int depth = 0);
  std::optional<std::string_view> whole_text(const Value& builder) const;
  bool extend_text(const Invocation& call, Taint& appended);
  Value wrap(const Invocation& call);
  void shuffle(const Value& container);

  std::optional<Value> compute_constant(const Invocation& call);
  Constant join_constants(const Invocation& call);
  std::optional<Value> split_constant(const Invocation& call);
  std::optional<Value> reflect(const Invocation& call);
  std::optional<Value> invoke_reflectively(const Invocation& call);
  const Class* class_of(const Value& value) const;
  std::optional<Value> read_properties(const Invocation& call);

  bool can_hold_data(const Type& type) const { return solver_.models.can_hold_data(type); }
  /// Characters too, as text may be copied one at a time.
  bool can_pass_data(const Type& type) const { return type.primitive() == 'C' || can_hold_data(type); }

  Solver& solver_;
  const ir::Graph& graph_;
  int idleness_;
  int nesting_ = 0;  ///< Of method references and reflection, which start no frame.
  ir::Id block_ = 0;
  Vector<Value> values_;
  Vector<std::optional<State>> entries_;
  Vector<char> is_pending_;
  std::map<std::pair<ir::Id, ir::Id>, Taint> arrivals_;  ///< The data that came to a phi over an edge.
  std::optional<Hazards> screened_;
  State state_;
  Outcome outcome_;
  Heap abandoned_;            ///< What the paths that end in an exception leave behind.
  bool has_written_ = false;  ///< The latest call was given data, and changed an object.
  std::size_t object_count_ = 0;
  Vector<Site> sites_;
  Vector<ObjectId> last_sites_;  ///< By node: how many `sites_` there were once its latest was added.
};

}  // namespace jscan::taint
