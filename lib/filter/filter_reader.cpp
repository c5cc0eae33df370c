// From the XML of a filter file to matchers, with SpotBugs' meanings.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

#include "filter/matcher.hpp"
#include "filter/xml_file.hpp"

namespace jscan {
namespace {

using Kind = Matcher::Kind;

constexpr int kDeepestNesting = 100;

struct Element {
  std::string_view name;
  Kind kind;
  std::string_view attributes;
};

constexpr std::array<Element, 18> kElements{{
    {"Match", Kind::kAll, "class classregex disabled"},
    {"And", Kind::kAll, "disabled"},
    {"Or", Kind::kAny, "disabled"},
    {"Not", Kind::kNot, "disabled"},
    {"Bug", Kind::kBug, "pattern code category"},
    {"BugPattern", Kind::kBug, "name"},
    {"BugCode", Kind::kBug, "name"},
    {"Class", Kind::kClass, "name role"},
    {"Package", Kind::kPackage, "name"},
    {"Method", Kind::kMethod, "name params returns role"},
    {"Field", Kind::kField, "name type role"},
    {"Local", Kind::kLocal, "name"},
    {"Source", Kind::kSource, "name"},
    {"Type", Kind::kType, "descriptor role typeParameters"},
    {"Annotation", Kind::kAnnotation, "name"},
    {"Confidence", Kind::kConfidence, "value"},
    {"Priority", Kind::kConfidence, "value"},
    {"Rank", Kind::kRank, "value"},
}};

std::vector<std::string> listed(std::string_view text, std::string_view separators = ",") {
  const std::vector<std::string_view> pieces = split(text, separators);
  return {pieces.begin(), pieces.end()};
}

std::optional<Part::Role> role_of(std::string_view role) {
  if (role.empty() || role.ends_with("_DEFAULT") || role == "TYPE_FOUND") return std::nullopt;
  return role == "METHOD_CALLED" ? Part::Role::kCallee : Part::Role::kOther;
}

class FilterReader {
 public:
  explicit FilterReader(const TextFile& file) : xml_(file, "FindBugsFilter") { entries_.file_name = file.name; }

  Filter::Entries read() {
    read_entries(xml_.root(), 0);
    return std::move(entries_);
  }

 private:
  void read_entries(pugi::xml_node root, int depth) {
    for (const pugi::xml_node node : root.children()) {
      if (std::string_view(node.attribute("disabled").value()) == "true") continue;
      if (local_name(node) == local_name(root) && depth < kDeepestNesting) {
        read_entries(node, depth + 1);  // One filter pasted into another.
      } else if (auto matcher = read_node(node, depth)) {
        entries_.all.push_back({std::move(*matcher), xml_.place(node)});
      }
    }
  }

  void warn(pugi::xml_node node, std::string cause) {
    entries_.warnings.push_back({xml_.place(node), std::move(cause)});
  }

  std::optional<Matcher> read_node(pugi::xml_node node, int depth) {
    if (depth > kDeepestNesting) xml_.fail(node, fmt::format("nested more than {} deep", kDeepestNesting));
    if (node.type() != pugi::node_element) {
      warn(node, "text outside a comment is ignored");
      return std::nullopt;
    }
    const std::string_view name = local_name(node);
    if (name == "FirstVersion" || name == "LastVersion") {
      warn(node, fmt::format("`{}` needs a history database, and matches nothing", name));
      return Matcher{.kind = Kind::kAny};
    }
    const auto* element =
        std::find_if(kElements.begin(), kElements.end(), [&](const Element& known) { return known.name == name; });
    if (element == kElements.end()) {
      std::array<std::string_view, kElements.size()> names;
      std::transform(kElements.begin(), kElements.end(), names.begin(),
                     [](const Element& known) { return known.name; });
      warn(node, fmt::format("unknown element `{}` is ignored{}", name, suggestion(name, names)));
      return std::nullopt;
    }
    check_attributes(node, *element);
    if (element->kind == Kind::kAll || element->kind == Kind::kAny || element->kind == Kind::kNot) {
      return read_compound(node, element->kind, depth);
    }
    for (const pugi::xml_node child : node.children()) {
      const std::string what = child.type() == pugi::node_element ? fmt::format("`{}`", child.name()) : "text";
      warn(child, fmt::format("{} inside `{}` is ignored", what, name));
    }
    return read_leaf(node, element->kind);
  }

  void check_attributes(pugi::xml_node node, const Element& element) {
    const std::vector<std::string_view> known = split(element.attributes, " ");
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if (node.attribute(attribute.name()) != attribute) {
        xml_.fail(node, fmt::format("malformed XML: the attribute `{}` is given twice", name));
      }
      if (name.starts_with("xmlns") || name == "disabled" || std::count(known.begin(), known.end(), name) > 0) continue;
      warn(node,
           fmt::format("unknown attribute `{}` of `{}` is ignored{}", name, element.name, suggestion(name, known)));
    }
  }

  Matcher read_compound(pugi::xml_node node, Kind kind, int depth) {
    Matcher matcher{.kind = kind};
    if (local_name(node) == "Match") {
      if (const pugi::xml_attribute regex = node.attribute("classregex")) {
        matcher.children.push_back({.kind = Kind::kClass, .name = pattern(node, std::string("~") + regex.value())});
      } else if (const pugi::xml_attribute name = node.attribute("class")) {
        matcher.children.push_back({.kind = Kind::kClass, .name = pattern(node, name.value())});
      }
    }
    for (const pugi::xml_node child : node.children()) {
      if (kind == Kind::kNot && !matcher.children.empty()) {
        warn(child, "`Not` negates only its first child, and this one is ignored");
      } else if (auto condition = read_node(child, depth + 1)) {
        matcher.children.push_back(std::move(*condition));
      }
    }
    if (kind == Kind::kNot && matcher.children.empty()) matcher.kind = Kind::kAny;
    std::stable_sort(matcher.children.begin(), matcher.children.end(),
                     [](const Matcher& left, const Matcher& right) { return left.kind < right.kind; });
    return matcher;
  }

  Matcher read_leaf(pugi::xml_node node, Kind kind) {
    Matcher matcher{.kind = kind, .role = role_of(node.attribute("role").value())};
    if (kind == Kind::kBug) {
      read_bug(node, matcher);
    } else if (kind == Kind::kConfidence || kind == Kind::kRank) {
      const std::string_view text = trimmed(required(node, "value"));
      const std::optional<int> number = parse_number(text);
      if (!number) xml_.fail(node, fmt::format("`{}` is not a number", text));
      matcher.number = *number;
    } else if (kind == Kind::kMethod || kind == Kind::kField) {
      read_member(node, matcher);
    } else if (kind == Kind::kPackage) {
      read_package(node, matcher);
    } else {
      matcher.name = pattern(node, required(node, kind == Kind::kType ? "descriptor" : "name"));
    }
    return matcher;
  }

  void read_bug(pugi::xml_node node, Matcher& matcher) {
    const std::string_view name = local_name(node);
    if (name == "Bug") {
      matcher.patterns = listed(node.attribute("pattern").value());
      matcher.codes = listed(node.attribute("code").value());
      matcher.categories = listed(node.attribute("category").value());
    } else {
      (name == "BugCode" ? matcher.codes : matcher.patterns) = listed(required(node, "name"));
    }
  }

  void read_member(pugi::xml_node node, Matcher& matcher) {
    const bool is_method = matcher.kind == Kind::kMethod;
    const pugi::xml_attribute name = node.attribute("name");
    if (!name.empty()) matcher.name = pattern(node, name.value());
    if (const pugi::xml_attribute type = node.attribute(is_method ? "returns" : "type")) {
      matcher.type = trimmed(type.value());
    }
    if (const pugi::xml_attribute types = node.attribute("params"); is_method && !types.empty()) {
      matcher.parameters = listed(types.value(), ", \t\r\n");
    }
    if (name.empty() && !matcher.type && !matcher.parameters) {
      xml_.fail(node, is_method ? "`Method` needs `name`, `params` or `returns`" : "`Field` needs `name` or `type`");
    }
  }

  // SpotBugs appends a class's simple name to the text and matches classes with that. Filters rely on what follows
  // from it: `a.b.*` means `a.b`, and only the last branch of a bare alternation is a package.
  void read_package(pugi::xml_node node, Matcher& matcher) {
    const std::string_view name = trimmed(required(node, "name"));
    if (name.find_first_of("~*+?|()[]{}^$\\") == std::string_view::npos) {
      matcher.name = NamePattern::exact(name);
      return;
    }
    std::string expression = name.starts_with('~') ? "" : "~";
    for (const char letter : name)
      expression += letter == '.' && !name.starts_with('~') ? "\\." : std::string(1, letter);
    matcher.kind = Kind::kClass;
    matcher.name = pattern(node, expression + "\\.[^.]+");
  }

  std::string_view required(pugi::xml_node node, const char* name) const {
    const pugi::xml_attribute attribute = node.attribute(name);
    if (attribute.empty()) xml_.fail(node, fmt::format("`{}` needs the attribute `{}`", node.name(), name));
    return attribute.value();
  }

  NamePattern pattern(pugi::xml_node node, std::string_view text) const {
    try {
      return NamePattern::parse(text);
    } catch (const InputError& error) {
      xml_.fail(node, fmt::format("bad regular expression `{}`: {}", text.substr(1), error.what()));
    }
  }

  XmlFile xml_;
  Filter::Entries entries_;
};

}  // namespace

Filter::Entries read_filter(const TextFile& file) { return FilterReader(file).read(); }

}  // namespace jscan
