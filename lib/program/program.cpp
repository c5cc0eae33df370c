#include <jscan/program.hpp>

#include "program/class_builder.hpp"
#include "program/hierarchy.hpp"
#include "program/state.hpp"
#include "support/lists.hpp"

namespace jscan {

Program::State::State(std::unique_ptr<Workers> threads, std::size_t expected_classes)
    : workers(std::move(threads)),
      classes(arena, 2 * expected_classes + 512),
      method_refs(arena, 10 * expected_classes + 512),
      field_refs(arena, 4 * expected_classes + 256) {}

void Program::State::add_problem(std::string place, std::string cause) {
  const std::lock_guard guard(problems_lock);
  problems.push_back({std::move(place), std::move(cause)});
}

void Program::State::number_inputs() {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    ClassBuilder::number(*inputs[i], i);
    for (const Field& field : inputs[i]->fields()) ClassBuilder::number(field, field_count++);
    for (const Method& method : inputs[i]->methods()) ClassBuilder::number(method, method_count++);
  }
}

void Program::State::for_each_input(std::string_view phase, const std::function<void(const Class&, unsigned)>& task,
                                    std::size_t first_count, const Workers::Task& first) const {
  const auto run = [&](std::size_t turn, unsigned worker) {
    if (stop.stop_requested()) throw Cancelled();
    if (turn < first_count) return first(turn, worker);
    const std::size_t position = turn - first_count;
    if (worker == 0 && on_progress) on_progress({phase, position, inputs.size()});
    task(*inputs[position], worker);
    release_input_pages_after(position);
  };
  workers->parallel_for(first_count + inputs.size(), run, first_count);
}

void Program::State::release_input_pages_after(std::size_t position) const {
  constexpr std::size_t kClassesBetweenReleases = 1024;
  if ((position + 1) % (kClassesBetweenReleases + input_sources.size()) != 0) return;
  for (const auto& source : input_sources) source->release_pages();
}

Program::Program(std::unique_ptr<State> state) : state_(std::move(state)) {}

Program::~Program() = default;

std::span<const Class* const> Program::classes() const { return state_->inputs; }

const Class* Program::find(std::string_view internal_name) const { return state_->loaders.front().find(internal_name); }

int Program::jdk_release() const { return state_->jdk_release; }

std::vector<Problem> Program::problems() const {
  const std::lock_guard guard(state_->problems_lock);
  sort_and_drop_repeats(state_->problems);
  return state_->problems;
}

std::vector<std::string> Program::missing_classes() const {
  std::vector<std::string> names;
  state_->classes.for_each([&](const ClassBinding& binding) {
    if (Hierarchy::is_needed(*binding.bound)) names.push_back(binding.bound->dotted_name());
  });
  sort_and_drop_repeats(names);
  return names;
}

}  // namespace jscan
