#include "support/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace jscan {
namespace {

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

}  // namespace

Workers::Workers(unsigned count) {
  const unsigned wanted = count == 0 ? usable_cores() : count;
  threads_.reserve(wanted);
  try {
    for (unsigned worker = 1; worker < wanted; ++worker) threads_.emplace_back([this, worker] { serve(worker); });
  } catch (const std::exception&) {
    // The system limits threads or memory. Those that started do the work, with the same result.
  }
}

Workers::~Workers() {
  task_ = nullptr;
  ++round_;
  round_.notify_all();
}

void Workers::parallel_for(std::size_t count, const Task& task, std::size_t long_tasks) {
  if (count < 2 || threads_.empty()) {
    for (std::size_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  task_ = &task;
  count_ = count;
  long_tasks_ = long_tasks;
  next_ = 0;
  busy_ = static_cast<std::uint32_t>(threads_.size());
  ++round_;
  round_.notify_all();
  drain(0);
  for (std::uint32_t busy = busy_; busy != 0; busy = busy_) busy_.wait(busy);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::serve(unsigned worker) {
  for (std::uint32_t seen = 0;; ++seen) {
    round_.wait(seen);
    if (task_ == nullptr) return;
    drain(worker);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void Workers::drain(unsigned worker) {
  // Neighbouring indexes share data, so a thread takes several; few enough that all finish together.
  const std::size_t batch = std::clamp<std::size_t>(count_ / (std::size_t{64} * size()), 1, 64);
  try {
    for (std::size_t turn = next_++; turn < count_; turn = next_++) {
      const bool is_long = turn < long_tasks_;
      const std::size_t start = is_long ? turn : long_tasks_ + (turn - long_tasks_) * batch;
      if (start >= count_) return;
      const std::size_t end = is_long ? start + 1 : std::min(start + batch, count_);
      for (std::size_t index = start; index < end; ++index) (*task_)(index, worker);
    }
  } catch (...) {
    next_ = count_;
    const std::lock_guard guard(failure_lock_);
    failure_ = std::current_exception();
  }
}

}  // namespace jscan
