#include "program/generators.hpp"

#include <algorithm>
#include <array>

namespace jscan {
namespace {

constexpr std::array<std::string_view, 7> kFields{
    "addDefaultEntities",  // Modello's readers
    "jj_nt",               // JavaCC's parser
    "zzLexicalState",      // JFlex
    "_serializedATN",      // ANTLR 4
    "_tokenNames",         // ANTLR 2's parser
    "_production_table",   // CUP's tables
    "STRUCT_DESC",         // Thrift
};
constexpr std::array<std::string_view, 4> kMethods{
    "jjFillToken",         // JavaCC's token manager
    "getGrammarFileName",  // ANTLR 3
    "mk_tokenSet_0",       // ANTLR 2's lexer
    "yyparse",             // jay and BYACC/J
};
// The packages are left open, since libraries often carry a renamed copy of Protocol Buffers.
constexpr std::array<std::string_view, 4> kSuperclasses{"/GeneratedMessage", "/GeneratedMessageV3",
                                                        "/GeneratedMessageLite", "$ExtendableMessage"};

}  // namespace

bool is_made_by_generator(const Class& type) {
  // The generators' runtime libraries have some of these names in their base classes.
  if (type.is_abstract()) return false;
  const auto has_field = [&](std::string_view name) { return type.field(name) != nullptr; };
  const auto has_method = [&](std::string_view name) { return type.method(name) != nullptr; };
  const auto extends = [&](std::string_view name) { return type.file().superclass.ends_with(name); };
  const bool holds_cup_actions =
      type.name().ends_with("$actions") && type.name().find("CUP$") != std::string_view::npos;
  return holds_cup_actions || std::ranges::any_of(kFields, has_field) || std::ranges::any_of(kMethods, has_method) ||
         std::ranges::any_of(kSuperclasses, extends);
}

}  // namespace jscan
