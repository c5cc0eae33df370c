// The classes that a class file names.
#pragma once

#include <string_view>
#include <vector>

#include <jscan/classfile.hpp>

namespace jscan::linkage {

/// Those in its constants, descriptors, generic signatures and annotations that are kept at run time. The list may
/// have repeats. Throws `InputError`.
void add_mentions(const classfile::ClassFile& file, std::vector<std::string_view>& names);

/// The classes and nested annotations among the values of those annotations.
void add_annotation_values(const classfile::ClassFile& file, std::vector<std::string_view>& names);

}  // namespace jscan::linkage
