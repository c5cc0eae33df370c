#include "catalog/pack/readers.hpp"
#include "catalog/pack/setting.hpp"
#include "catalog/pack/syntax.hpp"

namespace jscan::catalog {
namespace {

std::string no_trait(std::string_view text) {
  return ticked(text) + " is no trait: write a word, perhaps followed by `.receiver` or by `.0` for an argument";
}

void add_method_models(const std::string& name, const Setting& list, Pack& pack) {
  const std::optional<MethodTrait> trait = parse_method_trait(name);
  if (!trait) list.fail(no_trait(name));
  pack.trait_uses.push_back({name.substr(0, name.find('.')), false, list.place()});
  for (const Setting& item : list.items()) pack.method_models.push_back({item.method_pattern(pack.storage), *trait});
}

void read_methods(const Setting& methods, Pack& pack) {
  for (const Setting& entry : methods.entries()) {
    if (entry.is_table()) {  // `closes.receiver` without quotes.
      for (const Setting& target : entry.entries()) add_method_models(entry.key() + "." + target.key(), target, pack);
    } else {
      add_method_models(entry.key(), entry, pack);
    }
  }
}

void read_classes(const Setting& classes, Pack& pack) {
  for (const Setting& entry : classes.entries()) {
    if (!is_word(entry.key())) entry.fail(ticked(entry.key()) + " is no trait of a class: write one word");
    pack.trait_uses.push_back({entry.key(), true, entry.place()});
    for (const Setting& item : entry.items()) {
      std::string_view name = trimmed(pack.storage.keep(item.string()));
      const bool takes_in_subtypes = name.ends_with('+');
      if (takes_in_subtypes) name.remove_suffix(1);
      const bool is_in_any_package = name.starts_with("*.") && name.rfind('.') == 1 && !takes_in_subtypes;
      if (!is_class_name(name.substr(is_in_any_package ? 2 : 0)))
        item.fail(ticked(item.string()) + " is not a class's name with dots and perhaps a `+`");
      pack.class_models.push_back({ClassName(name), takes_in_subtypes, Trait(entry.key())});
    }
  }
}

}  // namespace

void read_models(const Source& source, Pack& pack) {
  const Setting file = Setting::parse(source, 0, source.lines().size());
  file.allow_only({"methods", "classes"});
  if (const auto methods = file.find("methods")) read_methods(*methods, pack);
  if (const auto classes = file.find("classes")) read_classes(*classes, pack);
}

void read_summaries(const Source& source, Pack& pack) {
  std::size_t number = 0;
  for (const std::string& line : source.lines()) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> cells = cells_of(line, '\t');
    if (cells.size() != 4 || cells[0].find('.') != std::string_view::npos || !cells[2].starts_with('(')) {
      source.fail(number, "expected an owner with slashes, a name, a descriptor and traits, parted by tabs");
    }
    std::vector<MethodTrait>& traits = pack.summaries[method_key(cells[0], cells[1], cells[2])];
    for (const std::string_view word : cells_of(cells[3], ' ')) {
      if (word.empty()) continue;
      const std::optional<MethodTrait> trait = parse_method_trait(word);
      if (!trait) source.fail(number, no_trait(word));
      traits.push_back(*trait);
    }
  }
}

}  // namespace jscan::catalog
