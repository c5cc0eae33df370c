#include "catalog/pack/readers.hpp"
#include "catalog/pack/syntax.hpp"

namespace jscan::catalog {

KnownPatterns read_known_patterns(const Source& source, Storage& storage) {
  KnownPatterns known;
  for (std::size_t i = 1; i < source.lines().size(); ++i) {  // The first line names the columns.
    if (source.lines()[i].empty()) continue;
    const std::vector<std::string_view> cells = cells_of(storage.keep(source.lines()[i]), '\t');
    if (cells.size() != 6) source.fail(i + 1, "expected six cells, parted by tabs");
    const std::optional<int> cwe = cells[3].empty() ? 0 : parse_number(cells[3]);
    const std::optional<int> base_rank = parse_number(cells[4]);
    if (!cwe || !base_rank) source.fail(i + 1, "the CWE and the base rank must be numbers");
    known[cells[0]] = {.id = cells[0],
                       .category = cells[1],
                       .code = cells[2],
                       .base_rank = *base_rank,
                       .cwe = *cwe,
                       .spotbugs = cells[5] == "on"};
  }
  return known;
}

}  // namespace jscan::catalog
