// Places that outlive a request. Each holds all that any path stores there, and a change runs its readers again.
#include "facts/taint/frame.hpp"

namespace jscan::taint {
namespace {

constexpr std::int64_t kFuelPerInitialiser = 2000;
constexpr Trait kPuts{"data-puts"};
constexpr Trait kComputes{"data-computes"};
constexpr int kDeepestPart = 3;
constexpr std::size_t kMostLocalAccesses = 12;

bool is_initialiser_of(const Method& method, const Field& field) {
  return &method.owner() == &field.owner() &&
         (field.is_static() ? method.is_static_initialiser() : method.is_constructor());
}

/// Does it hold a number or a truth value that no framework fills in? Then the inputs show all that it is given.
bool is_flag(const Field& field) {
  const char type = field.type().primitive();
  return (type == 'Z' || type == 'I' || type == 'J') && field.is_input() && !field.is_final() &&
         field.annotations().empty() &&
         (field.is_static() ||
          (!field.is_public() && serves_requests(field.owner()) && &field.owner() == &field.owner().top_level()));
}

bool is_package_text(const Field& field) {
  return field.is_static() && !field.is_public() && !field.is_protected() && field.type().is("java.lang.String");
}

bool is_own_interface(const Type& type) {
  return type.resolved() != nullptr && type.resolved()->is_input() && type.resolved()->is_interface();
}

/// Does a method that runs after the start put a key that is no constant into the map that `access` reads?
bool is_put_into(ir::FieldAccess access) {
  return !access.method().is_initialiser() && access.uses().any([](ir::Node use) {
    const std::optional<ir::Call> call = use.as<ir::Call>();
    return call && (call->has(kPuts) || call->has(kComputes)) && !call->argument(0).is_constant();
  });
}

/// What is known of an object that is made where it is stored.
Object shape_of(ir::Value stored) {
  if (const auto made = stored.as<ir::New>()) return {.type = made->type().resolved(), .is_open = true};
  if (stored.is<ir::Lambda>() && stored.operand_count() == 0) return {.lambda = stored.as<ir::Lambda>()};
  return {.is_open = true};
}

}  // namespace

Cell& Solver::cell_of(const Field& field) {
  const auto [entry, is_new] = fields_.try_emplace(&field);
  Cell& cell = entry->second;
  if (is_new) describe(field, cell);
  return cell;
}

Cell& Solver::part_of(Cell& cell, const Field& field) {
  Cell& whole = cell.whole != nullptr ? *cell.whole : cell;
  Cell& part = parts_[{&whole, &field}];
  part.whole = &whole;
  return part;
}

// What the field's writes show before any data is followed.
void Solver::describe(const Field& field, Cell& cell) {
  cell.field = &field;
  Value value = Value::nothing();
  int writes = 0;
  int initial_writes = 0;
  for (const ir::FieldAccess access : facts.accesses(field)) {
    if (!access.is_write()) continue;
    const ir::Value stored = access.operand(access.operand_count() - 1);
    const Constant constant = constant_of(stored);
    value.add(constant.is_known() ? Value{.constant = constant} : Value{Taint::of_unknown_origin()});
    cell.shape = ++writes == 1 ? shape_of(stored) : Object{.is_open = true};
    initial_writes += is_initialiser_of(access.method(), field) ? 1 : 0;
  }
  if (!value.exists) value = {Taint::of_unknown_origin()};
  if (field.is_static() && field.is_final()) value.taint = {};
  // Other code, or a framework that reads its annotations, may set it unseen.
  const bool is_hidden = (field.is_private() || is_package_text(field)) && field.annotations().empty();
  const bool is_settled = initial_writes != 0 && (field.is_final() || is_hidden);
  if (is_flag(field)) {
    if (writes == 0) value.constant = Constant::of(0);
    if (initial_writes == 0 && !value.is_false()) value.constant = {};
  } else if (!is_settled) {
    value.constant = {};
  }
  if (!is_settled && !is_hidden) cell.shape = {.is_open = true};
  cell.value = value;
  cell.is_filled_late = field.type().is_a("java.util.Map") && std::ranges::any_of(facts.accesses(field), is_put_into);
  const bool holds_settings = field.type().is("java.lang.String") || field.type().is("java.util.Properties") ||
                              field.type().is("java.util.ResourceBundle") ||
                              (cell.shape.type == nullptr && is_own_interface(field.type()));
  if (is_settled && field.is_static() && writes == initial_writes && !value.constant.is_known() && holds_settings) {
    run_initialiser(field.owner());
  }
}

void Solver::run_initialiser(const Class& type) {
  const Method* initialiser = type.method("<clinit>");
  if (is_initialising_ || initialiser == nullptr || initialiser->body() == nullptr ||
      !initialised_.insert(&type).second)
    return;
  is_initialising_ = true;
  std::vector<Activation> callers = std::exchange(stack, {});
  const std::int64_t left = std::exchange(fuel, kFuelPerInitialiser);
  const Outcome outcome = Frame(*this, *initialiser->body(), 0).run({}, {});
  for (const auto& [key, value, is_cached] : outcome.statics) {
    const Field& field = *static_cast<const Field*>(key.declaration);
    const auto is_later_write = [&](ir::FieldAccess access) {
      return access.is_write() && &access.method() != initialiser;
    };
    if ((!field.is_final() && !field.is_private()) || std::ranges::any_of(facts.accesses(field), is_later_write))
      continue;
    Cell& cell = cell_of(field);
    if (value.constant.is_string() || value.constant.form == Constant::Form::kResource)
      cell.value = {.constant = value.constant};
    if (value.objects.size() != 1) continue;
    const Object& object = outcome.heap[*value.objects.begin()];
    cell.shape.settings = object.settings;
    if (is_own_interface(field.type()) && cell.shape.type == nullptr) cell.shape.type = object.type;
  }
  fuel = left;
  stack = std::move(callers);
  is_initialising_ = false;
}

void Solver::store(Cell& cell, ir::Node place, const Value& value, const Heap& heap, std::string_view key, int depth) {
  Taint taint = value.taint.known();
  taint.is_page = value.taint.is_page;
  // A setting or a socket that much of the program reads would cost more than it is worth.
  const Field* field = cell.field;
  if (!taint.is_requested && (field == nullptr || facts.accesses(*field).size() > kMostLocalAccesses))
    taint = {.is_page = taint.is_page};
  Taint joined = cell.value.taint;
  joined.add(taint);
  const bool is_new_key = taint.trace != nullptr && cell.keys.insert(key).second;
  if ((is_new_key || joined != cell.value.taint) && (taint.trace != nullptr || taint.is_page)) {
    taint.trace = traces.extend(from_source(taint.trace), place, FlowStep::Kind::kStored);
    cell.value.add({taint});
    wake_readers(cell);
  }
  for (const ObjectId id : depth < kDeepestPart ? value.objects : ObjectSet{}) {
    const Object& object = heap[id];
    if (object.lambda) continue;
    store(cell, place, object.rest, heap, key, depth + 1);
    for (const auto& [part, held, is_cached] : object.slots) {
      if (held.taint.trace == nullptr && !held.taint.is_page && held.objects.empty()) continue;
      // A cache would pass its keys off as what it holds.
      if (part.form == Constant::Form::kKeys) continue;
      if (part.form == Constant::Form::kField) {
        store(part_of(cell, *static_cast<const Field*>(part.declaration)), place, held, heap, Cell::kAnyKey, depth + 1);
      } else {
        store(cell, place, held, heap, key, depth + 1);
      }
    }
  }
}

void Solver::wake_readers(Cell& cell) {
  Cell& whole = cell.whole != nullptr ? *cell.whole : cell;
  ++whole.version;
  for (const Method* reader : whole.readers) enqueue(*reader, distance_ + 1);
  if (whole.field == nullptr) return;
  for (const ir::FieldAccess access : facts.accesses(*whole.field)) {
    if (!access.is_write()) enqueue(access.method(), distance_ + 1);
  }
}

}  // namespace jscan::taint
