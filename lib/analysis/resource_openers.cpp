// Finds the methods that return a resource for their caller to close, from those that open one outwards.
#include <algorithm>

#include <jscan/analysis/resources.hpp>

namespace jscan {
namespace {

constexpr ClassName kAutoCloseable{"java.lang.AutoCloseable"};
constexpr ClassName kCreatesObligation{"edu.umd.cs.findbugs.annotations.CreatesObligation"};
constexpr Trait kCursor{"cursor"};
constexpr Trait kOpensStream{"opens-stream"};
constexpr Trait kOpensDatabaseResource{"opens-database-resource"};
constexpr Trait kOpensCursor{"opens-cursor"};
constexpr Trait kClosedWithReceiver{"closed-with-receiver"};
constexpr Trait kMakesConnection{"makes-connection"};
constexpr Trait kRecordsNextCall{"records-next-call"};
constexpr std::size_t kMostImplementations = 16;

ResourceKind declared_kind(const MethodRef& callee) {
  for (const MethodTrait& modelled : callee.traits()) {
    if (modelled.trait == kOpensStream) return ResourceKind::kStream;
    if (modelled.trait == kOpensDatabaseResource) return ResourceKind::kDatabase;
    if (modelled.trait == kOpensCursor) return ResourceKind::kCursor;
  }
  const Method* target = callee.target();
  const bool is_annotated =
      target != nullptr && !target->annotations().empty() && target->annotation(kCreatesObligation) != nullptr;
  return is_annotated ? ResourceKind::kAnnotated : ResourceKind::kNone;
}

// A method that returns an `Object` may return a stream on one path in a hundred.
bool returns_closeable(const Method& method) { return method.result().is_a(kAutoCloseable); }

/// The stream of a connection that came from elsewhere is its owner's to close.
bool has_own_receiver(ir::Call call) { return !call.is_static() && call.operand(0).is_result_of(kMakesConnection); }

bool returns_field(const Method* method) {
  return method->body() != nullptr && method->body()->nodes<ir::Return>().any([](ir::Return exit) {
    return exit.returned() && exit.returned()->field() != nullptr;
  });
}

}  // namespace

Openers::Openers(const Facts& facts) {
  std::size_t count = 0;
  for (const Class* type : facts.program().classes()) count += type->methods().size();
  returned_.resize(count);

  std::vector<const Method*> pending;
  std::vector<bool> is_pending(count);
  const auto add = [&](const Method& method) {
    if (is_pending[method.index()] || !returns_closeable(method) || method.body() == nullptr) return;
    is_pending[method.index()] = true;
    pending.push_back(&method);
  };
  for (const Class* type : facts.program().classes()) {
    for (const Method& method : type->methods()) add(method);
  }

  const auto is_opener = [&](const Method* method) { return returned_[method->index()].kind != ResourceKind::kNone; };
  const auto mark = [&](const Method& method, Returned returned) {
    returned_[method.index()] = returned;
    for (const ir::Node caller : facts.callers(method)) add(caller.method());
  };
  while (!pending.empty()) {
    const Method& method = *pending.back();
    pending.pop_back();
    is_pending[method.index()] = false;
    const Returned returned = is_opener(&method) ? Returned() : returned_by(*method.body(), facts);
    if (returned.kind == ResourceKind::kNone) continue;
    mark(method, returned);
    for (const Method* declared : facts.overridden(method)) {
      if (!declared->is_input() || !declared->is_abstract()) continue;
      const std::span<const Method* const> all = facts.overriders(*declared);
      if (all.size() > kMostImplementations || !returns_closeable(*declared)) continue;
      // Connections are often shared behind such a method. Streams hardly ever are, so one that opens is enough.
      if (std::all_of(all.begin(), all.end(), is_opener)) {
        mark(*declared, returned);
      } else if (!is_opener(declared) && returned.kind == ResourceKind::kStream &&
                 std::none_of(all.begin(), all.end(), returns_field)) {
        mark(*declared, {returned.kind, true});
      }
    }
  }
}

ResourceKind Openers::opened_by(ir::Call call) const {
  if (call.kind() != ir::Kind::kReference && call.dispatch() != ir::Call::Dispatch::kSpecial)
    return ResourceKind::kNone;
  if (!call.is_static() && call.operand(0).is_result_of(kRecordsNextCall)) return ResourceKind::kNone;
  const ResourceKind declared = declared_kind(call.callee());
  if (declared == ResourceKind::kStream && call.has(kClosedWithReceiver) && !has_own_receiver(call))
    return ResourceKind::kNone;
  // `super(file)` opens the object under construction, which belongs to whoever wrote `new`.
  if (declared != ResourceKind::kNone) return resource_of(call).is_this() ? ResourceKind::kNone : declared;
  const Method* target = call.target();
  return target != nullptr && target->is_input() ? returned_[target->index()].kind : ResourceKind::kNone;
}

bool Openers::is_guess(ir::Call call) const {
  const Method* target = call.target();
  return target != nullptr && target->is_input() && returned_[target->index()].is_guess &&
         declared_kind(call.callee()) == ResourceKind::kNone;
}

Openers::Returned Openers::returned_by(const ir::Graph& graph, const Facts& facts) const {
  for (const ir::Call call : graph.nodes<ir::Call>()) {
    const ResourceKind kind = opened_by(call);
    if (kind == ResourceKind::kNone || call.is_dead()) continue;

    const ResourceUses uses(resource_of(call), facts);
    if (!uses.is_complete || uses.returns.empty() || !uses.handovers.empty()) continue;
    return {graph.method().result().has(kCursor) ? ResourceKind::kCursor : kind,
            is_guess(call) || returns_field(&graph.method())};
  }
  return {};
}

}  // namespace jscan
