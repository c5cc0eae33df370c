#include <jscan/analysis/generics.hpp>
#include <jscan/analysis/lambdas.hpp>

namespace jscan {

bool is_serializable_lambda(ir::Lambda lambda) {
  // The fourth argument of `LambdaMetafactory.altMetafactory` holds flags; `metafactory` has only three.
  constexpr std::size_t kFlags = 3;
  constexpr std::int64_t kFlagSerializable = 1;
  const std::span<const std::uint16_t> arguments = lambda.bootstrap_arguments();
  const classfile::ConstantPool& pool = lambda.method().owner().file().pool;
  return arguments.size() > kFlags && pool.tag(arguments[kFlags]) == classfile::Tag::kInteger &&
         (pool.integer(arguments[kFlags]) & kFlagSerializable) != 0;
}

std::optional<ir::Value> captured_value(ir::Value value) {
  constexpr ir::Id kLargestCreator = 2048;  // It is searched for each question.
  const Method* creator = value.is<ir::Parameter>() ? value.method().lambda_creator() : nullptr;
  const ir::Graph* body = creator != nullptr ? creator->body() : nullptr;
  if (body == nullptr || body->node_count() > kLargestCreator) return std::nullopt;
  std::optional<ir::Value> captured;
  for (const ir::Lambda lambda : body->nodes<ir::Lambda>()) {
    if (lambda.body() != &value.method()) continue;
    // Equal lambdas may share one body.
    if (captured || value.id() >= lambda.operand_count()) return std::nullopt;
    captured = lambda.operand(value.id());
  }
  return captured;
}

ir::Value behind_captures(ir::Value value) {
  constexpr int kDeepestLambda = 8;
  for (int depth = 0; depth < kDeepestLambda; ++depth) {
    const std::optional<ir::Value> captured = captured_value(value);
    if (!captured) break;
    value = *captured;
  }
  return value;
}

Type operand_type(ir::Lambda reference, std::size_t position) {
  if (position < reference.operand_count()) return reference.operand(position).type();
  // The third argument of both factories is the descriptor of the interface's method, as instantiated.
  constexpr std::size_t kInstantiated = 2;
  const Class& owner = reference.method().owner();
  const unsigned index = reference.bootstrap_arguments()[kInstantiated];
  if (owner.file().pool.tag(index) != classfile::Tag::kMethodType) return {};
  const auto method =
      parse_declaration_signature(owner.file().pool.text(index, classfile::Tag::kMethodType), owner.loader());
  const std::size_t passed = position - reference.operand_count();
  return method && passed + 1 < method->types.size() ? method->types[passed].erasure : Type();
}

}  // namespace jscan
