// The line that stands for a class, a member or a node.
#pragma once

#include <tsl/robin_map.h>

#include <jscan/facts.hpp>

#include "engine/sketch.hpp"

namespace jscan {

/// Lines that take a search are remembered, since one class may have thousands of findings.
class Locator {
 public:
  explicit Locator(const Facts& facts) : facts_(facts) {}

  Sketch::Place of(const Class& type);
  Sketch::Place of(const Method& method);
  Sketch::Place of(const Field& field);
  Sketch::Place of(ir::Node node);

 private:
  template <class Declared>
  int line_of(const Declared& declared);

  const Facts& facts_;
  tsl::robin_map<const Declaration*, int> lines_;
};

}  // namespace jscan
