#include "archive/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "archive/limits.hpp"

namespace jscan::archive {
namespace {

[[noreturn]] void throw_errno() { throw InputError(std::generic_category().message(errno)); }

}  // namespace

// Without O_NONBLOCK, opening a named pipe waits for a writer.
File::File(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw_errno();
}

File::~File() { close(descriptor_); }

std::size_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw_errno();
  if (!S_ISREG(status.st_mode)) throw InputError("not a regular file: pipes and devices are not read");
  return static_cast<std::size_t>(status.st_size);
}

Blob File::map() const {
  const std::size_t count = size();
  if (count == 0) return {};
  void* start = mmap(nullptr, count, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (start == MAP_FAILED) throw_errno();
  return {{static_cast<const std::uint8_t*>(start), count},
          std::shared_ptr<void>(start, [count](void* mapping) { munmap(mapping, count); }),
          true};
}

Bytes File::read(std::size_t offset, std::size_t count, Arena& arena) const {
  const auto content = arena.array<std::uint8_t>(count);
  for (std::size_t done = 0; done < count;) {
    const ssize_t more = pread(descriptor_, &content[done], count - done, static_cast<off_t>(offset + done));
    if (more < 0) throw_errno();
    if (more == 0) throw InputError("the file shrank while it was read");
    done += static_cast<std::size_t>(more);
  }
  return content;
}

Blob map_file(const std::string& path) { return File(path).map(); }

void release_pages_of(const Blob& blob) {
  if (!blob.is_mapped) return;
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(blob.bytes.data()) % static_cast<std::size_t>(getpagesize());
  madvise(const_cast<std::uint8_t*>(blob.bytes.data()) - into_page, into_page + blob.bytes.size(), MADV_DONTNEED);
}

Bytes read_file(const std::string& path, std::uint64_t limit, Arena& arena) {
  const File file(path);
  const std::size_t size = file.size();
  check_size(size, limit);
  return file.read(0, size, arena);
}

}  // namespace jscan::archive
