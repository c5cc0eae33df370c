// The threads of a scan.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace jscan {

/// Threads that are started once and then serve every phase.
class Workers {
 public:
  /// `worker` is below `size()`, and 0 on the calling thread. It indexes state that one thread owns.
  using Task = std::function<void(std::size_t index, unsigned worker)>;

  /// 0 takes the cores that the process may use. There are fewer if the system refuses more.
  explicit Workers(unsigned count);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  unsigned size() const { return static_cast<unsigned>(threads_.size()) + 1; }

  /// Runs `task` for each index below `count`, and rethrows an exception that one of them threw.
  /// The first `long_tasks` are handed out one by one, and the others in runs.
  void parallel_for(std::size_t count, const Task& task, std::size_t long_tasks = 0);

 private:
  void serve(unsigned worker);
  void drain(unsigned worker);

  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::size_t long_tasks_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
  std::atomic<std::uint32_t> busy_ = 0;
  std::mutex failure_lock_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace jscan
