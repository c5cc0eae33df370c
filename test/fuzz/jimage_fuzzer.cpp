// Reads its input as a jimage.
#include <cstddef>
#include <cstdint>

#include "archive/jimage_source.hpp"
#include "support/exercise_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::shared_ptr<const jscan::ClassSource> image;
  try {
    jscan::archive::Allowance allowance(size);
    image = jscan::archive::open_jimage({"modules", ""}, {{data, size}, nullptr}, allowance);
  } catch (const jscan::InputError&) {
    return 0;
  }
  jscan::test::exercise(*image);
  return 0;
}
