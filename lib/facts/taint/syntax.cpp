#include "facts/taint/syntax.hpp"

#include <bitset>
#include <charconv>
#include <optional>

#include <jscan/strings.hpp>

namespace jscan::taint {
namespace {

/// A set of ASCII characters.
using Letters = std::bitset<128>;

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Text without any of these breaks out of nothing.
constexpr std::string_view kPunctuation = "<'\"\n/;&|$()`";
constexpr std::string_view kParentFolder = R"(\.\.)";
constexpr std::size_t kWide = 100;  // An atom with this many letters is an "anything but".

Letters letters_in(std::string_view text) {
  Letters letters;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < letters.size()) letters.set(letter);
  }
  return letters;
}

Letters range(std::size_t first, std::size_t last) {
  Letters letters;
  for (std::size_t letter = first; letter <= last && letter < letters.size(); ++letter) letters.set(letter);
  return letters;
}

char take(std::string_view& regex) {
  if (regex.empty()) return '\0';
  const char first = regex.front();
  regex.remove_prefix(1);
  return first;
}

std::string_view take_through(std::string_view& regex, char last) {
  const std::string_view taken = regex.substr(0, regex.find(last));
  regex.remove_prefix(std::min(taken.size() + 1, regex.size()));
  return taken;
}

Letters take_escape(std::string_view& regex) {
  const char name = take(regex);
  Letters letters;
  switch (name) {
    case 'd':
    case 'D':
      letters = letters_in(kDigits);
      break;
    case 'w':
    case 'W':
      letters = letters_in(kDigits) | letters_in(kAlphabet) | letters_in("_");
      break;
    case 's':
    case 'S':
      letters = letters_in(" \t\r\n\f");
      break;
    case 'p':
    case 'P': {
      const std::string_view kind = take_through(regex, '}');
      const bool has_punctuation = kind.starts_with("{P") || kind == "{Graph" || kind == "{ASCII";
      letters = has_punctuation ? range(' ', '~') : kind.starts_with("{C") ? range(0, 31) : letters_in(kAlphabet);
      break;
    }
    case 'n':
    case 'R':
    case 'v':
      return letters_in("\n");
    default:
      return letters_in({&name, 1});
  }
  return name < 'a' ? ~letters : letters;
}

/// A character as it is, or as `\x20` or `\u0020`. None, and nothing is taken, at any other escape.
std::optional<std::size_t> take_letter(std::string_view& regex) {
  if (!regex.starts_with('\\')) return static_cast<unsigned char>(take(regex));
  const std::size_t size = regex.starts_with("\\x") ? 4 : regex.starts_with("\\u") ? 6 : 0;
  std::size_t code = 0;
  if (size == 0 || regex.size() < size || std::from_chars(&regex[2], regex.data() + size, code, 16).ec != std::errc())
    return std::nullopt;
  regex.remove_prefix(size);
  return code;
}

Letters take_class(std::string_view& regex) {
  const bool is_negated = regex.starts_with('^');
  if (is_negated) take(regex);
  Letters letters;
  while (!regex.empty() && !regex.starts_with(']')) {
    const std::optional<std::size_t> first = take_letter(regex);
    if (!first) {
      take(regex);
      letters |= take_escape(regex);
    } else if (regex.starts_with('-') && !regex.starts_with("-]")) {
      take(regex);
      letters |= range(*first, take_letter(regex).value_or('~'));
    } else {
      letters |= range(*first, *first);
    }
  }
  take(regex);
  return is_negated ? ~letters : letters;
}

/// Calls `visit` with what each atom matches, and with nothing at the end of each alternative.
template <class Visit>
void for_each_atom(std::string_view regex, Visit visit) {
  while (!regex.empty()) {
    const char first = take(regex);
    if (first == '{') {
      take_through(regex, '}');
    } else if (first == '(' && regex.starts_with("?:")) {
      regex.remove_prefix(2);
    } else if (first == '|') {
      visit(Letters{});
    } else if (std::string_view("()*+?").find(first) == std::string_view::npos) {
      visit(first == '['    ? take_class(regex)
            : first == '\\' ? take_escape(regex)
            : first == '.'  ? ~letters_in("\n")
            : first == '$'  ? letters_in("^")
                            : letters_in({&first, 1}));
    }
  }
  visit(Letters{});
}

Hazards disarmed_without(const Letters& absent) {
  if ((letters_in(kPunctuation) & ~absent).none()) return kAllHazards;
  Hazards hazards = 0;
  if (absent['<']) hazards |= bit_of(Hazard::kMarkup);
  if (absent['\'']) hazards |= bit_of(Hazard::kSql, Hazard::kXpath) | kApostrophe;
  if (absent['\n']) hazards |= bit_of(Hazard::kLine);
  if (absent['"']) hazards |= kQuoted;
  if (absent['/']) hazards |= kPathHazards;
  if (absent['.']) hazards |= bit_of(Hazard::kPath);
  if (absent[')']) hazards |= bit_of(Hazard::kLdap);
  return hazards;
}

bool is_inside(std::string_view prefix, char quote) { return std::ranges::count(prefix, quote) % 2 != 0; }

// As in `… WHERE id = `. A piece that is not known may have opened a quote.
bool compares_without_quotes(std::string_view prefix) {
  return (prefix.ends_with('=') || prefix.ends_with("= ")) && !is_inside(prefix, '\'') &&
         prefix.find(kUnknownPiece) == std::string_view::npos && contains(lower_case(prefix), "where ");
}

Hazards hazard_of_attribute(std::string_view prefix) {
  const std::size_t last = prefix.find_last_of("<>[]");
  const char bracket = last != std::string_view::npos ? prefix[last] : '\0';
  return bracket == '<' ? bit_of(Hazard::kMarkup) : bracket == '[' ? bit_of(Hazard::kXpath) : 0;
}

// As in `<img alt='`.
bool is_in_attribute(std::string_view prefix) {
  const std::size_t quote = prefix.rfind('\'');
  return quote != std::string_view::npos && prefix.substr(0, quote).ends_with('=') &&
         hazard_of_attribute(prefix) == bit_of(Hazard::kMarkup) && prefix.rfind('<') < quote;
}

}  // namespace

Hazards disarmed_without(std::string_view part) {
  if (part == ".." || part == "../") return bit_of(Hazard::kPath);
  return part.size() == 1 ? disarmed_without(letters_in(part)) : 0;
}

Hazards disarmed_by_replacing(std::string_view part, std::string_view replacement) {
  if (part == "'" && replacement == "''") return bit_of(Hazard::kSql);
  if (part == ".." && replacement.find('.') == std::string_view::npos) return bit_of(Hazard::kPath);
  // Taking out a longer part, such as `../`, may leave another in its place.
  return part.size() == 1 ? disarmed_without(letters_in(part) & ~letters_in(replacement)) : 0;
}

Hazards disarmed_by_replacing_matches(std::string_view regex, std::string_view replacement) {
  if (regex == "'") return disarmed_by_replacing(regex, replacement);
  if (regex == kParentFolder) return disarmed_by_replacing("..", replacement);
  Letters removed;
  Letters last;
  int atoms = 0;
  for_each_atom(regex, [&](const Letters& letters) {
    if (letters.none() && atoms == 1) removed |= last;
    atoms = letters.none() ? 0 : atoms + 1;
    last = letters;
  });
  return replacement.find('$') == std::string_view::npos ? disarmed_without(removed & ~letters_in(replacement)) : 0;
}

Hazards disarmed_by_finding_none(std::string_view regex) {
  return disarmed_by_replacing_matches(regex, "") | (contains(regex, kParentFolder) ? bit_of(Hazard::kPath) : 0);
}

Hazards disarmed_by_matching(std::string_view regex) {
  Letters admitted;
  for_each_atom(regex, [&](const Letters& letters) { admitted |= letters; });
  if (admitted.count() >= kWide) return disarmed_without(~admitted);
  Hazards left = 0;
  if (admitted['<']) left |= bit_of(Hazard::kMarkup);
  if (admitted['\'']) left |= bit_of(Hazard::kSql, Hazard::kXpath) | kApostrophe;
  if (admitted['"']) left |= kQuoted;
  if (admitted['/'] && admitted['.']) left |= kPathHazards;
  if (admitted['('] && admitted[')'] && admitted['=']) left |= bit_of(Hazard::kLdap);
  if (admitted[' '] && (admitted[';'] || admitted['|'] || admitted['`'])) left |= bit_of(Hazard::kCommand);
  return kAllHazards & ~left;
}

bool settles_host(std::string_view prefix) {
  const std::size_t scheme = prefix.find("://");
  if (scheme != std::string_view::npos) return prefix.find_first_of("/?#", scheme + 3) != std::string_view::npos;
  // A query starts here, or goes on after an address that is not known.
  if (prefix == "?" || (prefix.starts_with(kUnknownPiece) && prefix.ends_with('&'))) return true;
  return prefix.size() > 1 && !prefix.starts_with("//") && prefix.find_first_of("/?#") != std::string_view::npos;
}

Hazards opened_by(std::string_view prefix) {
  Hazards hazards = 0;
  if (is_inside(prefix, '\'') && !prefix.starts_with('\'')) hazards |= bit_of(Hazard::kSql, Hazard::kXpath);
  if (prefix.ends_with('=') && prefix.find('(') != std::string_view::npos) hazards |= bit_of(Hazard::kLdap);
  if (prefix.find('<') != std::string_view::npos) hazards |= bit_of(Hazard::kMarkup);
  if (prefix.ends_with(' ') || prefix.ends_with(kUnknownPiece)) hazards |= bit_of(Hazard::kCommand);
  return hazards;
}

void place_after(std::string_view prefix, Taint& taint) {
  if (taint.trace == nullptr) return;
  taint.spliced |= opened_by(prefix);
  if (prefix.empty()) return;
  if (compares_without_quotes(prefix)) taint.revive(kBare, bit_of(Hazard::kSql));
  if (prefix.ends_with("=\"")) taint.revive(kQuoted, hazard_of_attribute(prefix));
  Hazards settled = kRooted;
  if (prefix.ends_with('\'') || is_inside(prefix, '\'')) settled |= kBare;
  if ((taint.untrusted & kApostrophe) == 0 && is_in_attribute(prefix)) taint.untrusted &= ~bit_of(Hazard::kMarkup);
  if (settles_host(prefix)) settled |= bit_of(Hazard::kUrl);
  if (prefix.starts_with('/') && contains(prefix, "?")) settled |= bit_of(Hazard::kPath);
  taint.remove(settled);
}

}  // namespace jscan::taint
