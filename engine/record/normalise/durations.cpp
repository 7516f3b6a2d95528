// A duration is masked only where its place or its label says that it is how long something took. Anywhere
// else it may be a result, a setting or part of a name.

#include <optional>

#include "engine/record/normalise/builtin.hpp"
#include "engine/record/normalise/lines.hpp"

namespace holdfast::normalise {
namespace {

constexpr std::string_view duration_mask = "<duration>";
/// How far back a label's context is read, which keeps a line with many durations linear.
constexpr std::size_t context_reach = 48;

struct Timing {
  std::size_t start = 0;
  std::size_t end = 0;
  bool fractional = false;
  bool coarse = false;  ///< in whole minutes or hours, as data more often is than a timing
};

/// The end of `12` or `1.5` at `at`.
std::size_t decimal_end(const Block& block, std::size_t at) {
  at = block.skip(at, is_digit);
  return block.has_shape(at, ".9") ? block.skip(at + 1, is_digit) : at;
}

/// The end of the unit of time at `at`, perhaps after a space; `at` if there is none.
std::size_t unit_end(const Block& block, std::size_t at) {
  const std::size_t start = block[at] == ' ' ? at + 1 : at;
  if (static_cast<unsigned char>(block[start]) >= 0x80) {
    return starts_with_any(block.from(start), "µs", "μs") ? start + 3 : at;
  }
  if (!is_among(block[start], "msunh")) return at;
  const std::size_t end = block.skip(start, is_letter);
  const auto unit = block.slice(start, end);
  const bool known = is_any(unit, "ms", "s", "sec", "us", "ns", "m", "h", "secs", "second", "seconds", "msec",
                            "millis", "milliseconds", "microseconds", "min", "mins", "minute", "minutes");
  return known ? end : at;
}

/// The duration whose first number ends at `at`: `12 ms`, `1.5s`, `1m30s`, `1 minute 2.5 seconds`.
std::optional<Timing> timing_at(const Block& block, std::size_t at) {
  Timing timing{.end = unit_end(block, at)};
  if (timing.end == at) return std::nullopt;
  timing.start = block.skip_back(at, is_digit);
  if (block[timing.start - 1] == '.' && is_digit(block[timing.start - 2])) {
    timing.start = block.skip_back(timing.start - 1, is_digit);
    timing.fractional = true;
  }
  if (is_word(block[timing.start - 1]) && !block.has_before(timing.start, "\\t")) return std::nullopt;
  // Only hours and minutes go on with a smaller unit. Alone, `5 m` may as well be metres.
  for (int part = 0; part < 2; ++part) {
    const auto unit = block.slice(block.skip(at, is_blank), timing.end);
    if (!is_any(unit, "h", "m") && !starts_with_any(unit, "min")) break;
    const std::size_t next = block[timing.end] == ' ' ? timing.end + 1 : timing.end;
    at = decimal_end(block, next);
    if (at == next || unit_end(block, at) == at) {
      if (unit == "m" && block[timing.end - 2] == ' ') return std::nullopt;
      timing.coarse = true;
      break;
    }
    timing.end = unit_end(block, at);
  }
  const bool rate = block[timing.end] == '/' || block.has(timing.end, " per ") || block.has(timing.end, " ±");
  return rate || is_word(block[timing.end]) ? std::nullopt : std::optional(timing);
}

constexpr auto result_words =
    vocabulary("mean", "median", "avg", "average", "min", "max", "best", "worst", "fastest", "slowest",
               "latency", "bench", "benchmark", "per", "timeout", "limit", "should", "must", "expected");
constexpr auto report_words = vocabulary("done", "ran", "built", "complete", "ready", "successful");
constexpr auto status_words = vocabulary("passed", "ok", "failed", "pass", "fail", "skipped", "skip");
constexpr auto timing_words = vocabulary("took", "elapsed", "duration", "runtime");

/// Whether it says that a number is what was measured or asked for.
bool marks_result(std::string_view word) {
  const bool percentile = (word[0] | 0x20) == 'p' && word.size() > 2 && word.size() <= Lowered::longest &&
                          is_digit(word[1]) && is_digit(word[2]);
  return percentile || result_words.has(word);
}

/// Whether it says that something was done.
bool marks_report(std::string_view word) {
  const bool past = word.size() > 3 && word.size() <= Lowered::longest && (word.back() | 0x20) == 'd' &&
                    (word[word.size() - 2] | 0x20) == 'e';
  return is_digit(word.front()) || past || report_words.has(word);
}

class DurationMasker {
 public:
  explicit DurationMasker(Block& block) : block_(block), lines_(block) {}

  /// `at` is the end of a number that may have a unit.
  void with_unit(std::size_t at) {
    const auto timing = timing_at(block_, at);
    if (!timing) return;
    line_ = lines_.around(at - 1);
    switch (line_.kind) {
      case LineKind::result:
        if (closes_line(*timing)) mask(*timing);
        return;
      case LineKind::ticked:
        return after_tick(*timing);
      case LineKind::name:
        // node-tap's directive, and the line with which Node 18 and 20 end a suite.
        if (block_.has_before(timing->start, "# time=") ||
            (timing->fractional && block_.has(line_.indented, "▶") && closes_line(*timing))) {
          mask(*timing);
        }
        return;
      case LineKind::ctest:
        if (ends_line(timing->end) && block_.has_before(timing->end, " sec")) mask(*timing);
        return;
      case LineKind::other:
        return elsewhere(*timing);
    }
  }

  /// `at` may start a key whose value is a bare number: `duration_ms: 1.5`, `"Elapsed":0.01`, `time="0.2"`.
  void with_key(std::size_t at) {
    if (is_word(block_[at - 1]) && !block_.has(at - 5, "exec_")) return;
    // No key goes on after "time", and each "<timestamp>" does.
    if ((block_[at] | 0x20) == 't' && is_word(block_[at + 4])) return;
    std::size_t end = at;
    while (end < at + 20 && is_word(block_[end])) ++end;
    const auto key = block_.slice(at, end);
    const auto start =
        block_.skip(end, [](char c) { return is_blank(c) || c == ':' || c == '=' || c == '"'; });
    if (start == end || !is_digit(block_[start])) return;
    line_ = lines_.around(at);
    const bool named =
        is_any(Lowered(key), "duration_ms", "durationms", "duration_s", "durationinseconds", "elapsed_ms") ||
        (key == "Elapsed" && block_[at - 1] == '"') ||
        (key == "time" && (block_.has(end, "=\"") || block_[at - 1] == '_'));
    const bool heads_line = at == line_.indented && key == "Time";
    std::size_t stop = decimal_end(block_, start);
    while (block_.has_shape(stop, ":99")) stop = decimal_end(block_, stop + 1);
    if (block_.has_shape(stop, "e-9")) stop = block_.skip(stop + 2, is_digit);
    // JUnit's `Time: 0.012` and PHPUnit's `Time: 00:00.012`; with no fraction it could be the time of day.
    const bool clocked = heads_line && block_[block_.skip_back(stop, is_digit) - 1] == '.' &&
                         (ends_line(stop) || block_[stop] == ',');
    if (line_.kind == LineKind::other && (named || clocked) && unit_end(block_, stop) == stop &&
        block_[stop] != '-') {
      mask({.start = start, .end = stop});
    }
  }

  /// Go prints `(cached)` in place of a package's timing. `at` may be its bracket.
  void cached(std::size_t at) {
    line_ = lines_.around(at);
    if (block_.has(at, "(cached)") && is_go_summary(at)) mask({.start = at, .end = at + 8});
  }

  /// The summary of Perl's prove, whose timings run to the end of the line. `at` may end its first number.
  void wallclock(std::size_t at) {
    if (!block_.has(at, " wallclock secs")) return;
    line_ = lines_.around(at);
    if (block_.has(line_.start, "Files=")) mask({.start = block_.skip_back(at, is_digit), .end = line_.end});
  }

 private:
  /// Padding goes too, since it shrinks as the number grows.
  void mask(const Timing& timing) {
    std::size_t start = timing.start;
    while (start > line_.indented && block_[start - 1] == ' ' && !is_word(block_[start - 2]) &&
           (block_[start - 2] == ' ' || block_[start - 2] == '[')) {
      --start;
    }
    block_.replace(start, timing.end, duration_mask);
  }

  /// Also true at the end of a line that `go test -json` quotes.
  bool ends_line(std::size_t at) const {
    return block_[at] == '\n' || block_[at] == '\r' || block_.has(at, "\\n\"");
  }

  /// Whether it stands in brackets of its own at the end of the line.
  bool closes_line(const Timing& timing) const {
    const char open = block_[timing.start - 1];
    const char close = open == '(' ? ')' : open == '[' ? ']' : '>';
    const std::size_t end = block_.has(timing.end, " total") ? timing.end + 6 : timing.end;
    if ((open != '(' && open != '[' && open != '<') || block_[timing.start - 2] != ' ' ||
        block_[end] != close)
      return false;
    return ends_line(end + 1) || (block_[end + 1] == '.' && ends_line(end + 2)) ||
           (timing.fractional && block_.has(end + 1, " # "));
  }

  /// These runners leave out a short timing altogether, so it is removed rather than masked.
  void after_tick(const Timing& timing) {
    if (closes_line(timing) && block_[timing.end] != ' ')
      return block_.replace(timing.start - 2, timing.end + 1, "");
    if (!ends_line(timing.end) || block_[timing.start - 1] != ' ' || !block_.has(timing.end - 2, "ms"))
      return;
    const auto before = block_.slice(line_.start, timing.start);
    const bool vitest = before.ends_with(" test) ") || before.ends_with(" tests) ") ||
                        before.ends_with("ed) ") || before.find(" > ") != std::string_view::npos;
    if (vitest) block_.replace(timing.start - 1, timing.end, "");
  }

  bool is_go_summary(std::size_t at) const {
    if (block_[at - 1] == '\t') return starts_with_any(block_.from(line_.start), "ok  \t", "FAIL\t");
    return block_.has_before(at, "\\t") && block_.has(line_.start, "{\"");
  }

  /// Places that only one runner uses: Go's package line, nextest, Catch2's `-d yes`, pytest's `--durations`,
  /// CTest's totals and the shell's `time`.
  bool in_known_place(const Timing& timing) const {
    const auto after = block_.from(timing.end);
    if (is_go_summary(timing.start) || starts_with_any(after, "*proc")) return true;
    if (timing.start == line_.indented) {
      return timing.fractional && starts_with_any(after, ": ", " call ", " setup ", " teardown ") &&
             block_[timing.end - 1] == 's' && !is_letter(block_[timing.end - 2]);
    }
    const auto before = block_.slice(line_.indented, block_.skip_back(timing.start, is_blank));
    if (starts_with_any(after, "] "))
      return is_any(before, "PASS [", "FAIL [", "SLOW [", "LEAK [", "Summary [");
    return is_any(before, "Total Test time (real) =", "real", "user", "sys");
  }

  /// The word that ends at or just before `at`, past blanks and one `:` or `=`.
  std::string_view word_before(std::size_t at) const {
    at = block_.skip_back(at, [](char c) { return is_blank(c) || c == '"'; });
    if (block_[at - 1] == ':' || block_[at - 1] == '=') {
      at = block_.skip_back(at - 1, [](char c) { return is_blank(c) || c == '"'; });
    }
    return block_.slice(block_.skip_back(at, [](char c) { return is_letter_or_digit(c); }), at);
  }
  std::size_t start_of(std::string_view word) const {
    return static_cast<std::size_t>(word.data() - block_.text().data());
  }

  /// Whether one of the last few words before `at` passes `test`.
  bool follows(std::size_t at, auto test) const {
    bool found = false;
    block_.each_word(at - std::min(at - line_.start, context_reach), at,
                     [&](std::string_view word) { found |= test(word); });
    return found;
  }

  bool is_labelled(const Timing& timing) const {
    if (timing.coarse) return false;
    const auto word = word_before(timing.start);
    if (status_words.has(word)) return true;
    if (timing_words.has(word)) return !follows(timing.start, marks_result);
    const Lowered label(word);
    const bool joined = block_[start_of(word) - 1] == '_' || block_[start_of(word) - 1] == '-';
    const Lowered earlier(word_before(start_of(word) - (joined ? 1 : 0)));
    if (is_any(label, "in")) {
      if (status_words.has(earlier)) return true;
      // "finished in 2s" and "3 tests in 2s" are reports; "responds in 2s" is a name or a promise.
      return !follows(start_of(word), marks_result) &&
             (timing.fractional || follows(start_of(word), marks_report));
    }
    const bool timed = is_any(label, "time") && ((!joined && block_.has(start_of(word) + 4, "=")) ||
                                                 is_any(earlier, "", "total", "elapsed", "test", "testing",
                                                        "run", "running", "build", "execution", "wall"));
    const bool labelled =
        timed || block_.has(timing.end, " elapsed") || (is_any(label, "after") && timing.fractional);
    return labelled && !follows(timing.start, marks_result);
  }

  /// pytest centres its summary between two rules, whose lengths then depend on the timing.
  bool mask_ruled_summary(Timing timing) {
    const auto is_rule = [](char c) { return c == '='; };
    if (block_.has_shape(timing.end, " (9:99:99)")) timing.end += 10;
    const bool ruled = block_[line_.start] == '=' && block_.has(timing.end, " =") &&
                       ends_line(block_.skip(timing.end + 1, is_rule));
    if (ruled) block_.replace(line_.start, block_.skip(line_.start, is_rule), "===");
    if (ruled || block_[timing.end - 1] == ')') mask(timing);
    if (ruled) block_.replace(timing.end + 1, block_.skip(timing.end + 1, is_rule), "===");
    return ruled;
  }

  void elsewhere(Timing timing) {
    if (in_known_place(timing)) return mask(timing);
    const auto start = block_.from(line_.indented);
    if (closes_line(timing)) {
      if (starts_with_any(start, "PASS ", "FAIL "))
        return block_.replace(timing.start - 2, timing.end + 1, "");
      const auto word = word_before(timing.start - 1);
      if (word.empty() || start.starts_with('[') || !marks_result(word)) mask(timing);
      return;
    }
    // Maven's total past a minute, and dotnet's below a millisecond.
    if (block_.has(timing.end - 4, " min") && block_.has_shape(timing.start - 3, "99:99") &&
        starts_with_any(start, "[INFO] Total time:")) {
      return mask({.start = timing.start - 3, .end = timing.end});
    }
    if (block_.has_before(timing.start, "Duration: < "))
      return mask({.start = timing.start - 2, .end = timing.end});
    if (block_.has_before(timing.start, "[< ") && block_.has(timing.end, "]\n")) {
      return mask({.start = timing.start - 2, .end = timing.end});
    }
    if (!is_labelled(timing)) return;
    // These summaries go on with a breakdown, an estimate or rates, all of which follow from the timing.
    const auto rest = block_.slice(timing.end, line_.end);
    if (starts_with_any(start, "Finished in ", "Duration ", "Time: ") &&
        (starts_with_any(rest, ", estimated ", " (transform ", " (files took ") ||
         rest.ends_with(" assertions/s.") || rest.ends_with(" sync)"))) {
      timing.end = line_.end;
    }
    if (!mask_ruled_summary(timing)) mask(timing);
  }

  Block& block_;
  Lines lines_;
  Line line_;
};

}  // namespace

void labelled_durations_v1(Block& block, const Surroundings&) {
  DurationMasker masker(block);
  block.sweep(
      [](Lanes a, Lanes b, Lanes c, Lanes d) {
        const Lanes unit = b == ' ' ? c : b;
        const Lanes first = folded(a);
        return (digits(a) & (unit >= 'h')) | ((first == 'd') & (b == 'u') & (d == 'a')) |
               ((first == 'e') & (b == 'l') & (d == 'p')) | ((first == 't') & (b == 'i') & (c == 'm')) |
               ((a == '(') & (b == 'c'));
      },
      [&](std::size_t at) {
        if (block[at] == '(') return masker.cached(at);
        if (!is_digit(block[at])) return masker.with_key(at);
        block[at + 2] == 'w' ? masker.wallclock(at + 1) : masker.with_unit(at + 1);
      });
}

}  // namespace holdfast::normalise
