// What Java serialization makes of a class, and of the values of a type.
#pragma once

#include <cstdint>
#include <string_view>

#include <jscan/facts.hpp>

namespace jscan {

constexpr ClassName kSerializable{"java.io.Serializable"};
constexpr ClassName kExternalizable{"java.io.Externalizable"};
constexpr Trait kSerializableByAccident{"serializable-by-accident"};
constexpr std::string_view kReplacerDescriptor = "()Ljava/lang/Object;";

/// An enum is none: its constants are written as their names, whatever it declares.
bool is_serializable_class(const Class& type);
/// Does the class itself show that it is meant to be written, and not just inherit the interface?
bool means_to_be_serializable(const Class& type);
/// Does `writeReplace` or `readResolve` always put another object in this one's place, or refuse it?
bool is_substituted_by(const Class& type, std::string_view hook);
/// The `writeObject` that a stream calls for this class's part of an object, or null.
const Method* write_object_of(const Class& type);
/// Can an object of this very class go through a stream and come back?
bool is_written_itself(const Class& type);
/// Are the fields that it declares written as they stand?
bool writes_fields_by_default(const Class& type);

/// From the best to the worst.
enum class Writable : std::uint8_t {
  kYes,       ///< Or nothing speaks against it.
  kPerhaps,   ///< The type does not promise it, and some of its objects may be.
  kUnlikely,  ///< No class in sight is.
  kNo,
};

Writable writable(Type type, const Facts& facts);
Writable writable(ir::Value value, const Facts& facts);

}  // namespace jscan
