#include "engine/numbers/unit_words.hpp"

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

constexpr std::size_t longest_unit = 32;

std::size_t skip_padding(std::string_view text, std::size_t at) {
  static const Regex padding(R"(^[ \t\x{A0}\x{202F}\x{2009}]*)");
  return at + padding.find(text.substr(at))[0].size();
}

std::size_t unit_word_end(std::string_view text, std::size_t at) {
  const auto limit = at + longest_unit;
  while (at < text.size() && at < limit) {
    const auto rest = text.substr(at);
    if (starts_with_any(rest, "\u00B5", "\u03BC")) {
      at += 2;
    } else if (is_letter(rest[0]) || (rest[0] == '/' && is_letter(char_at(rest, 1)))) {
      at += 1;
    } else {
      break;
    }
  }
  return at;
}

/// "4k_read", "4k.bin" and "3x3" are names.
bool continues_name(std::string_view text, std::size_t at) {
  const char c = char_at(text, at);
  return is_digit(c) || is_letter(c) || c == '_' ||
         ((c == '.' || c == '-') && is_letter(char_at(text, at + 1)));
}

/// After a space, many spellings of units are more often plain words, or the next number's label.
bool reads_as_word(std::string_view word, const Measure& measure, std::string_view after) {
  const char next = char_at(after, skip_padding(after, 0));
  if (after.starts_with('=') || (after.starts_with(':') && (word == "min" || word.size() == 1))) return true;
  if (is_any(word, "min", "x") && (is_digit(next) || next == '=')) return true;
  if (word.size() == 1) return !contains("smhxkKMGTB", word);
  return measure.dimension == "request" ||
         (measure.dimension.empty() && measure.times == 1 && !contains(word, "/"));
}

bool states_unit(std::string_view word) {
  const Measure measure = measure_of(word);
  return measure.known && !measure.dimension.empty() && measure.dimension != "request" &&
         !is_any(word, "min", "m", "h", "b");
}

}  // namespace

std::string_view unit_after(std::string_view rest) {
  const auto begin = skip_padding(rest, 0);
  const auto from = rest.substr(begin);
  if (from.starts_with('%')) return from.substr(0, 1);
  if (from.starts_with("\u00D7") && !is_digit(char_at(from, skip_padding(from, 2)))) return from.substr(0, 2);

  auto word = from.substr(0, unit_word_end(from, 0));
  if (word.empty() || continues_name(from, word.size())) return {};
  // "1.2M items/s", "900 requests per second"
  if (const auto tail = from.substr(word.size()); tail.starts_with(' ') && !contains(word, "/")) {
    const bool per = tail.starts_with(" per ");
    const auto longer = from.substr(0, unit_word_end(from, word.size() + (per ? 5 : 1)));
    const bool prefixed = word.size() <= 2 && contains("kKMGT", word.substr(0, 1)) && !word.ends_with('B');
    if ((per || prefixed) && measure_of(longer).known && measure_of(longer).dimension.ends_with("/time")) {
      return longer;
    }
  }
  const Measure measure = measure_of(word);
  if (!measure.known || (begin > 0 && reads_as_word(word, measure, from.substr(word.size())))) return {};
  return word;
}

std::string_view bracketed_unit_after(std::string_view rest) {
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  if (!rest.starts_with('[') && !rest.starts_with('(')) return {};
  const auto word = rest.substr(1, unit_word_end(rest, 1) - 1);
  const bool closed = char_at(rest, word.size() + 1) == (rest[0] == '[' ? ']' : ')');
  return closed && states_unit(word) ? word : std::string_view();
}

std::string unit_in_label(std::string_view label) {
  if (label.ends_with(')') || label.ends_with(']')) {
    const auto open = label.find_last_of("([");
    if (open == std::string_view::npos) return "";
    auto inside = trim(label.substr(open + 1, label.size() - open - 2));
    if (inside.starts_with("in ")) inside.remove_prefix(3);
    return states_unit(inside) ? std::string(inside) : "";
  }
  const auto cut = label.find_last_of(" _.:");
  const auto word = label.substr(cut + 1);
  if (word.size() > longest_unit || word.empty()) return "";
  const auto stem = cut == std::string_view::npos ? std::string_view() : label.substr(0, cut);
  if (ends_with_any(stem, "_per", " per")) {
    const auto counted = stem.substr(0, stem.size() - 4);
    const auto unit = std::string(counted.substr(counted.find_last_of(" _.:") + 1)) + "/" + std::string(word);
    return states_unit(unit) ? unit : "";
  }
  // No unit of one word has a digit, and numbered labels are too many for the cache of measures.
  if (contains_any(word, "0123456789") && !contains(word, "/")) return "";
  // "ops_s" and "mb_sec" are rates as often as "wall_s" is a time.
  const auto lowered = lower(word);
  if (lowered == "s" || lowered == "sec" || lowered == "second" || word == "B") return "";
  // In a column's header, "us" may well be vmstat's user time.
  if (lowered == "us" && !label.ends_with("_us")) return "";
  // "read/s" is a rate, but "parse/ms" and "BM_copy/bytes" are names.
  if (contains(word, "/") && !measure_of(word.substr(0, word.find('/'))).known &&
      !ends_with_any(lowered, "/s", "/sec")) {
    return "";
  }
  return states_unit(word) ? std::string(word) : "";
}

}  // namespace holdfast::numbers
