#include <algorithm>
#include <optional>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

/// One benchmark's lines. Its name wraps down the left of them; the mean is on the second line of numbers.
class Catch2Block {
 public:
  void add(const Line& line, bool analysed) {
    static const Regex counts(R"(^(.*?) +\d+ +\d+ +(\S+) ([num]?s|m) *$)");
    static const Regex timed(R"(  \d\S* ?(?:[num]?s?) *$)");
    static const Regex times(R"(^(.*?) +(\S+) ([num]?s|m) +\S+ (?:[num]?s|m) +\S+ (?:[num]?s|m) *$)");
    static const Regex figures(R"(\d ?[num]?s +\S*\d|^ +\d\S*(?: [num]?s?)? *$)");
    const auto match = (first_ ? times : counts).find(line.text);
    if (match.empty() && !damaged_ && !mean_ && figures.found_in(line.text)) damaged_ = &line;
    if (!match.empty() && first_) ++lines_of_times_;
    if (match.empty() && !analysed && !damaged_ && timed.found_in(line.text)) damaged_ = &line;
    if (!match.empty() && !mean_ && (first_ || !analysed)) mean_ = value_of(match[2], match[3]);
    if (!match.empty() && !first_) first_ = &line;
    append(trim(match.empty() ? line.text : match[1]));
  }

  void finish(std::string_view test_case, Results& results) {
    // Without its line, the deviation below would pass for the mean.
    if (damaged_ && lines_of_times_ < 2) {
      results.unread(*damaged_);
    } else if (mean_) {
      results.start(name_, *first_, test_case);
      results.main(*mean_);
    } else if (first_) {
      results.error(name_, "the benchmark did not finish");
    }
    *this = {};
  }

  bool has_mean() const { return mean_.has_value(); }

 private:
  /// Catch2 breaks a word that is too long for the column at its punctuation, or else with a hyphen.
  void append(std::string_view part) {
    constexpr std::size_t column_width = 30;
    if (part.empty()) return;
    const bool one_word = !previous_.empty() && !contains(previous_, " ");
    const bool hyphenated = one_word && previous_.size() >= column_width && previous_.ends_with('-');
    const bool punctuated =
        one_word && (contains("])}>.,:;*+-=&/\\", previous_.substr(previous_.size() - 1)) ||
                     contains("[({<|", part.substr(0, 1)));
    if (hyphenated) name_.pop_back();
    name_.append(name_.empty() || punctuated ? "" : " ").append(part);
    previous_ = part;
  }

  std::string name_;
  std::string_view previous_;
  const Line* first_ = nullptr;
  const Line* damaged_ = nullptr;
  int lines_of_times_ = 0;
  std::optional<Value> mean_;
};

bool is_catch2_rule(std::string_view text, char mark) {
  return text.size() > 20 && text.find_first_not_of(mark) == std::string_view::npos;
}

/// The test case and its sections, from between the two rules above the line of dots at `dots`.
std::string test_case_above(const Lines& lines, std::size_t dots) {
  constexpr std::size_t tallest_heading = 30;
  std::vector<std::string> parts;
  int rules = 0;
  for (auto at = dots; at > 0 && dots - at < tallest_heading && rules < 2; --at) {
    const auto text = trim(lines[at - 1].text);
    if (is_catch2_rule(text, '-')) {
      ++rules;
    } else if (rules == 1) {
      parts.emplace(parts.begin(), text.substr(0, 200));
    }
  }
  return join(parts, " ");
}

}  // namespace

void read_catch2(const Lines& lines, Results& results) {
  const auto is_header = [](const Line& line) {
    return line.text.starts_with("benchmark name  ") && contains(line.text, " samples ");
  };
  if (std::ranges::none_of(lines, is_header)) return;

  enum class Part { outside, header, table } part = Part::outside;
  std::string test_case;
  Catch2Block block;
  bool analysed = true;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = trim(lines[at].text);
    const bool rule = is_catch2_rule(text, '-') || is_catch2_rule(text, '=');
    const bool failed = text.ends_with(": FAILED:") || contains(text, "Benchmark failed (");
    if (text.empty() || rule || failed) block.finish(test_case, results);
    if (failed) results.error(test_case, text.substr(text.rfind("  ") + 1));
    if (is_catch2_rule(text, '.')) test_case = test_case_above(lines, at);
    if (is_header(lines[at])) {
      part = Part::header;
      analysed = !text.ends_with("mean");
    } else if (rule) {
      part = part == Part::header ? Part::table : Part::outside;
    } else if (part == Part::table && !text.empty() && !failed) {
      // Without analysis, no blank line comes between one benchmark and the next.
      if (!analysed && block.has_mean()) block.finish(test_case, results);
      block.add(lines[at], analysed);
    }
  }
  block.finish(test_case, results);
}

Format catch2_format() { return {"catch2", nullptr, read_catch2}; }

}  // namespace holdfast::numbers
