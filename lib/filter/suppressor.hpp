// One name in one `@SuppressFBWarnings`, and where it stands.
#pragma once

#include <string>
#include <string_view>

#include <jscan/program.hpp>

#include "filter/annotations.hpp"

namespace jscan {

struct Suppressor {
  const Class* owner = nullptr;
  const Field* field = nullptr;
  const Method* method = nullptr;
  int parameter = -1;  ///< In the descriptor.
  const Annotation* annotation = nullptr;
  SuppressedName name;

  bool is_on_package() const;
  /// The register of the parameter.
  int slot() const;
  /// The same for all copies of one written annotation, also in the variants of a multi-release jar.
  std::string identity() const;
};

}  // namespace jscan
