#include "engine/numbers/text/labels.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/unit_words.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {
namespace {

constexpr std::size_t longest_label = 300;
constexpr auto nowhere = std::string_view::npos;

/// The length of the arrow, bullet, box-drawing character or "±" at `at`; else 0.
std::size_t symbol_at(std::string_view text, std::size_t at) {
  const auto rest = text.substr(at);
  if (rest.size() >= 3 && (rest[0] == '\xE2' || rest.starts_with("\uFF1A"))) return 3;
  return rest.size() >= 2 && rest[0] == '\xC2' && rest[1] != '\xB5' ? 2 : 0;
}

/// One space for each stretch of padding, symbols, hidden moments and leaders such as "....".
std::string with_single_spaces(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size() && result.size() < 2 * longest_label;) {
    const char c = text[at];
    std::size_t gap = is_blank(c) || c == hidden_mark ? 1 : symbol_at(text, at);
    if (is_among(c, ".-=*~") && char_at(text, at + 1) == c && char_at(text, at + 2) == c) {
      gap = std::min(text.find_first_not_of(c, at), text.size()) - at;
    }
    if (gap == 0) result += c;
    if (gap > 0 && !result.ends_with(' ')) result += ' ';
    at += std::max<std::size_t>(gap, 1);
  }
  return result;
}

/// The words before a number, back to the start of its clause.
std::string label_before(const ScannedLine& line, std::size_t index) {
  const auto text = line.before(index);
  return clean_label(index == 0 ? text : text.substr(text.find_last_of(",;|") + 1));
}

/// The words after a number, as in "3 passed, 2 failed in 5 s". `claimed` is whether none are left over.
std::string label_after(const ScannedLine& line, std::size_t index, bool& claimed) {
  const auto text = line.before(index + 1);
  const auto end = text.find_first_of(",;|()[]");
  auto words = trim(text.substr(0, end));
  claimed = end == nowhere;
  if (end == nowhere && index + 1 < line.numbers.size()) {
    claimed = !ends_as_key(words);
    if (!claimed) return "";
    for (const std::string_view link : {" in", " at", " of", " after", " for"}) {
      if (!words.ends_with(link)) continue;
      words.remove_suffix(link.size());
      claimed = false;
    }
  }
  return clean_label(words);
}

/// For a line that starts with a bare number: words that no number has taken, or the heading above it.
std::string spare_label(const ScannedLine& line, std::string_view above) {
  for (std::size_t index = 1; index <= line.numbers.size(); ++index) {
    if (index < line.numbers.size() && !line.numbers[index].label.empty()) break;
    if (auto label = clean_label(line.before(index)); !label.empty()) return label;
  }
  auto heading = ends_as_key(above) ? clean_label(above) : "";
  return heading.empty() ? "value" : heading;
}

/// GNU time writes "0.01user 99%CPU (0major+107minor)pagefaults": each word clings to its own number.
bool label_by_clinging_words(ScannedLine& line) {
  if (line.numbers.size() < 2) return false;
  std::vector<std::string_view> words;
  for (std::size_t index = 1; index <= line.numbers.size(); ++index) {
    const auto text = line.before(index);
    words.emplace_back(text.begin(), std::ranges::find_if_not(text, is_letter));
    if (words.back().empty()) return false;
  }
  for (std::size_t index = 0; index < words.size(); ++index) line.numbers[index].label = words[index];
  return true;
}

void label_line(ScannedLine& line, std::string_view above) {
  if (label_by_clinging_words(line)) return;
  auto& numbers = line.numbers;
  bool claimed = false;
  bool headed = false;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (!std::exchange(claimed, false)) numbers[index].label = label_before(line, index);
    if (index == 0) headed = !numbers[0].label.empty();
    if (numbers[index].label.empty()) numbers[index].label = label_after(line, index, claimed);
    claimed = claimed && !numbers[index].label.empty();
  }
  // In "1.5 +- 0.1 s elapsed" and "20+0 records in" the words are about the first number above all.
  for (auto index = numbers.size(); index-- > 1;) {
    const bool joined = is_plus_minus(line.before(index)) || line.before(index) == "+";
    if (joined && numbers[index - 1].label.empty()) numbers[index - 1].label = numbers[index].label;
  }
  std::string inherited = numbers[0].label.empty() ? spare_label(line, above) : "";
  for (auto& number : numbers) {
    if (!number.label.empty()) {
      inherited = number.label;
      headed = headed || &number != numbers.data();
      continue;
    }
    number.label = inherited;
    if (headed) continue;
    // "512 bytes copied, 0.1 s, 5 kB/s": the words are about the first number, so say what the others are.
    const auto dimension = measure_of(number.unit).dimension;
    if (dimension == measure_of(numbers[0].unit).dimension) continue;
    number.label += dimension == "time" ? ":time" : dimension.ends_with("/time") ? ":rate" : "";
  }
}

/// What a row is about: "parse:" in "parse: p50 3 ms, p95 5 ms", "parse" in "parse p50=3ms p95=5ms".
std::string subject_of(const ScannedLine& line) {
  const auto& first = line.numbers[0].label;
  if (const auto colon = first.rfind(": "); colon != nowhere) return first.substr(0, colon + 1);
  if (trim(line.before(0)).ends_with(':')) return first + ":";
  return trim(line.before(0)).ends_with('=') ? first.substr(0, first.rfind(' ')) : first;
}

/// A label that several different rows use takes each row's subject, so that the rows may change places.
void qualify_shared_labels(const std::vector<ScannedLine*>& rows) {
  std::unordered_map<std::string, std::set<std::string_view>> first_labels;
  const auto each_later_number = [&](const auto& visit) {
    for (auto* row : rows) {
      for (auto& number : row->numbers) {
        if (!number.label.starts_with(row->numbers[0].label)) visit(*row, number);
      }
    }
  };
  each_later_number([&](const ScannedLine& row, const Number& number) {
    first_labels[number.label].insert(row.numbers[0].label);
  });
  each_later_number([&](const ScannedLine& row, Number& number) {
    if (first_labels.at(number.label).size() > 1) number.label = subject_of(row) + " " + number.label;
  });
}

}  // namespace

bool ends_as_key(std::string_view text) { return trim(text).ends_with(':') || trim(text).ends_with('='); }

std::string clean_label(std::string_view text) {
  std::string spaced = with_single_spaces(text);
  for (const auto* noise : {"[ ]", "( )", "{\"", "{'"}) spaced = replace_all(spaced, noise, "");
  std::string_view label = spaced;
  label.remove_prefix(std::min(label.find_first_not_of(" -*>|:;,=)]}+\"'`"), label.size()));
  if (starts_with_any(label, "# ", ". ")) label.remove_prefix(2);
  for (std::size_t size = 0; size != label.size();) {
    size = label.size();
    label = label.substr(0, label.find_last_not_of(" :=.-|,;([{<~$*\"'`") + 1);
    if (ends_with_any(label, "->", "=>", " >", " #")) label.remove_suffix(2);
  }
  if ((label.starts_with('(') && !contains(label, ")")) ||
      (label.starts_with('[') && !contains(label, "]"))) {
    label.remove_prefix(1);
  }
  const auto wordy = [](char c) { return is_letter(c) || is_digit(c) || (c & 0x80) != 0; };
  if (std::ranges::none_of(label, wordy)) return "";
  return shorten(printable(trim(label)), longest_label);
}

std::string mask_of(const ScannedLine& line) {
  std::string mask;
  for (std::size_t index = 0; index <= line.numbers.size(); ++index) {
    const auto text = line.before(index);
    std::string_view previous;
    for (std::size_t at = 0; at < text.size();) {
      const auto symbol = symbol_at(text, at);
      const auto piece = text.substr(at, std::max<std::size_t>(symbol, 1));
      at += piece.size();
      const char c = piece[0];
      // A redraw can blank a comma, and commas never tell two numbers apart.
      if (is_blank(c) || c == ',' || piece == "\u00A0") continue;
      const bool in_word = symbol == 0 && (is_letter(c) || is_digit(c) || (c & 0x80) != 0);
      if (in_word || piece != previous) mask += piece;
      previous = piece;
    }
    if (index < line.numbers.size()) mask += '\n';
  }
  return mask;
}

void label_by_words(std::vector<ScannedLine>& lines) {
  std::vector<ScannedLine*> rows;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (!lines[at].needs_labels()) continue;
    if (lines[at].numbers.size() > 1) rows.push_back(&lines[at]);
    const bool has_heading = at > 0 && lines[at - 1].numbers.empty();
    label_line(lines[at], has_heading ? std::string_view(lines[at - 1].text) : "");
  }
  qualify_shared_labels(rows);
}

}  // namespace holdfast::numbers
