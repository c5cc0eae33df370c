#include <algorithm>
#include <array>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/analysis/lambdas.hpp>
#include <jscan/analysis/serial_form.hpp>

namespace jscan {
namespace {

/// A class that had the interface forced on it refuses in any one of the methods that a stream calls.
bool refuses_streams(const Method& method) {
  constexpr MethodPattern kHooks{"*#writeObject|readObject|writeExternal|readExternal(*)"};
  return method.matches(kHooks) && method.descriptor().starts_with("(Ljava/io/Object") && only_throws(method);
}

/// Judges a type that is not serializable itself by the first few dozen of its subtypes among the inputs.
Writable writable_by_subtypes(const Class& type, const Facts& facts) {
  std::array<const Class*, 48> queue{&type};
  std::size_t count = 1;
  bool some_are = false;
  bool some_are_not = false;
  for (std::size_t next = 0; next < count; ++next) {
    const Class& below = *queue[next];
    const bool is_serializable = below.is_a(kSerializable) || !below.is_complete();
    some_are |= is_serializable;
    some_are_not |= !is_serializable && !below.is_abstract();
    if (is_serializable) continue;
    for (const Class* subtype : facts.subtypes(below)) {
      if (count == queue.size()) return Writable::kPerhaps;
      queue[count++] = subtype;
    }
  }
  if (some_are && !some_are_not && !type.is_interface()) return Writable::kYes;
  if (some_are || !some_are_not) return Writable::kPerhaps;
  return type.is_abstract() ? Writable::kUnlikely : Writable::kNo;
}

}  // namespace

bool is_serializable_class(const Class& type) {
  return type.is_a(kSerializable) && !type.is_interface() && !type.is_enum();
}

bool means_to_be_serializable(const Class& type) {
  return type.field("serialVersionUID") != nullptr || std::ranges::any_of(type.interfaces(), [](const Class* listed) {
           return listed->is(kSerializable) || listed->is(kExternalizable);
         });
}

bool is_substituted_by(const Class& type, std::string_view hook) {
  const Method* method = effective_method(type, hook, kReplacerDescriptor);
  return method != nullptr && !may_return_this(*method);
}

const Method* write_object_of(const Class& type) {
  const Method* method = own_method(type, "writeObject", "(Ljava/io/ObjectOutputStream;)V");
  return method != nullptr && method->is_private() ? method : nullptr;
}

bool is_written_itself(const Class& type) {
  return is_serializable_class(type) && !is_substituted_by(type, "writeReplace") &&
         std::ranges::none_of(type.methods(), refuses_streams);
}

bool writes_fields_by_default(const Class& type) {
  constexpr MethodPattern kDefaultWriteObject{"java.io.ObjectOutputStream+#defaultWriteObject()"};
  if (!is_written_itself(type) || type.is_a(kExternalizable) || type.field("serialPersistentFields") != nullptr) {
    return false;
  }
  const Method* write_object = write_object_of(type);
  if (write_object == nullptr) return true;
  // One that sets fields may clear them for the time of writing.
  const ir::Graph* body = write_object->body();
  return body != nullptr && !body->has<ir::PutField>() &&
         body->nodes<ir::Call>().any([&](ir::Call call) { return call.matches(kDefaultWriteObject); });
}

Writable writable(Type type, const Facts& facts) {
  constexpr Trait kUsuallySerializable{"usually-serializable"};
  constexpr Trait kNeverSerializable{"never-serializable"};
  while (type.is_array()) type = type.element();
  const Class* resolved = type.resolved();
  if (resolved == nullptr || !resolved->is_complete() || resolved->is_a(kSerializable)) return Writable::kYes;
  if (resolved->superclass() == nullptr || (resolved->is_abstract() && resolved->has(kUsuallySerializable))) {
    return Writable::kYes;
  }
  if (resolved->origin() == Class::Origin::kJdk && resolved->has(kNeverSerializable)) return Writable::kNo;
  return writable_by_subtypes(*resolved, facts);
}

Writable writable(ir::Value value, const Facts& facts) {
  if (const auto lambda = value.as<ir::Lambda>())
    return is_serializable_lambda(*lambda) ? Writable::kYes : Writable::kNo;
  const Type type = value.type();
  const Class* exact = value.has_exact_type() ? type.resolved() : nullptr;
  if (exact != nullptr) return exact->is_complete() && !exact->is_a(kSerializable) ? Writable::kNo : Writable::kYes;

  const bool is_tested = value.uses_of_equals().any([](ir::Node use) {
    const auto test = use.as<ir::InstanceOf>();
    return test && test->type().is_a(kSerializable);
  });
  return is_tested ? Writable::kYes : writable(type, facts);
}

}  // namespace jscan
