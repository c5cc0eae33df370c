// Regular files on disk.
#pragma once

#include <cstdint>
#include <string>

#include "archive/bytes.hpp"

namespace jscan::archive {

// Everything here throws `InputError`, also for a pipe or a device, whose reading might never end.
class File {
 public:
  explicit File(const std::string& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::size_t size() const;
  // The mapping outlives the file.
  Blob map() const;
  Bytes read(std::size_t offset, std::size_t count, Arena& arena) const;

 private:
  int descriptor_;
};

Blob map_file(const std::string& path);
Bytes read_file(const std::string& path, std::uint64_t limit, Arena& arena);

// The pages of a mapping are read again when they are next touched.
void release_pages_of(const Blob& blob);

}  // namespace jscan::archive
