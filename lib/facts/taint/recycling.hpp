// Memory for the many short-lived arrays and objects of the taint analysis.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <vector>

namespace jscan::taint {

/// Keeps the small blocks that a thread frees, for the next request of that size.
class Recycler {
 public:
  static void* take(std::size_t bytes) {
    const std::size_t bin = bin_of(bytes);
    if (bin >= kBins || bins()[bin] == nullptr) return ::operator new(bin* kStep);
    Block* block = bins()[bin];
    bins()[bin] = block->next;
    return block;
  }
  static void give(void* memory, std::size_t bytes) {
    const std::size_t bin = bin_of(bytes);
    if (bin >= kBins) return ::operator delete(memory);
    bins()[bin] = new (memory) Block{bins()[bin]};
  }

  Recycler() = default;
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;
  /// Frees what the thread has kept.
  ~Recycler() {
    for (Block*& first : bins()) {
      while (Block* block = first) {
        first = block->next;
        ::operator delete(block);
      }
    }
  }

 private:
  struct Block {
    Block* next;
  };
  static constexpr std::size_t kStep = 16;
  static constexpr std::size_t kBins = 128;

  static std::size_t bin_of(std::size_t bytes) { return (bytes + kStep - 1) / kStep; }
  static std::array<Block*, kBins>& bins() {
    thread_local constinit std::array<Block*, kBins> kept{};
    return kept;
  }
};

template <class T>
struct Recycled {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  Recycled() = default;
  template <class Other>
  explicit Recycled(const Recycled<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): the elements may be pointers.
  T* allocate(std::size_t count) { return static_cast<T*>(Recycler::take(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { Recycler::give(memory, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const Recycled&) const = default;
};

/// It must not outlive the thread's `Recycler`.
template <class T>
using Vector = std::vector<T, Recycled<T>>;

}  // namespace jscan::taint
