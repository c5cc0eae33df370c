#include <jscan/arena.hpp>

#include <sched.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <sanitizer/asan_interface.h>

namespace jscan {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kSlice = std::size_t{64} << 10U;
constexpr std::size_t kSmallChunks = 8;
constexpr std::size_t kShards = 64;

struct Free {
  void operator()(char* memory) const { std::free(memory); }
};

struct alignas(64) Region {
  char* take(std::size_t size) {
    left -= size;
    return std::exchange(next, next + size);
  }

  std::mutex lock;
  char* next = nullptr;
  std::size_t left = 0;
};

}  // namespace

// Each core bumps a pointer in a slice of its own, so its lock is almost never contended. The slices come from one
// chunk, so that no more than one huge page is partly empty.
struct Arena::State {
  char* take_shared(std::size_t size) {
    const std::lock_guard guard(shared.lock);
    if (size <= shared.left) return shared.take(size);
    // A small arena does without huge pages.
    if (size > kHugePage / 4 || chunks.size() < kSmallChunks) return own(std::malloc(size), size);
    shared.next = own(std::aligned_alloc(kHugePage, kHugePage), kHugePage);
    shared.left = kHugePage;
    // Faulting small pages in one by one would cost a scan more than parsing does.
    madvise(shared.next, kHugePage, MADV_HUGEPAGE);
    return shared.take(size);
  }

  char* take(std::size_t size) {
    if (size > kSlice / 32) return take_shared(size);
    Region& shard = shards[static_cast<unsigned>(sched_getcpu()) % kShards];
    const std::lock_guard guard(shard.lock);
    if (size > shard.left) {
      shard.next = take_shared(kSlice);
      shard.left = kSlice;
    }
    return shard.take(size);
  }

  char* own(void* memory, [[maybe_unused]] std::size_t size) {
    if (memory == nullptr) throw std::bad_alloc();
    ASAN_POISON_MEMORY_REGION(memory, size);
    return chunks.emplace_back(static_cast<char*>(memory)).get();
  }

  std::array<Region, kShards> shards;
  Region shared;
  std::vector<std::unique_ptr<char, Free>> chunks;
};

Arena::Arena() : state_(new State) {}

Arena::~Arena() { delete state_; }

void* Arena::allocate(std::size_t size) {
  char* memory = state_->take((size + 7) / 8 * 8);
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

}  // namespace jscan
