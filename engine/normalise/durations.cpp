// A duration is masked only where its place or its label says that it is how long something took. Anywhere
// else it may be a result, a setting or part of a name.

#include <optional>

#include <holdfast/normalise/builtin.hpp>
#include <holdfast/normalise/lines.hpp>

namespace holdfast::normalise {
namespace {

constexpr std::string_view duration_mask = "<duration>";
/// How far back a label's context is read, which keeps a line with many durations linear.
constexpr std::size_t context_reach = 48;

struct Timing {
  std::size_t start = 0;
  std::size_t end = 0;
  bool fractional = false;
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
    return starts_with_any(block.from(start), {"µs", "μs"}) ? start + 3 : at;
  }
  const std::size_t end = block.skip(start, is_letter);
  const auto unit = block.slice(start, end);
  for (const std::string_view known :
       {"ms", "s", "sec", "us", "ns", "m", "h", "secs", "second", "seconds", "msec", "millis", "milliseconds",
        "microseconds", "min", "mins", "minute", "minutes"}) {
    if (unit == known) return end;
  }
  return at;
}

/// The duration whose first number ends at `at`: `12 ms`, `1.5s`, `1m30s`, `1 minute 2.5 seconds`.
std::optional<Timing> timing_at(const Block& block, std::size_t at) {
  Timing timing{.start = block.skip_back(at, is_digit), .end = unit_end(block, at)};
  if (timing.end == at) return std::nullopt;
  if (block[timing.start - 1] == '.' && is_digit(block[timing.start - 2])) {
    timing.start = block.skip_back(timing.start - 1, is_digit);
    timing.fractional = true;
  }
  if (is_word(block[timing.start - 1]) && !block.has_before(timing.start, "\\t")) return std::nullopt;
  // Only hours and minutes go on with a smaller unit. Alone, `5 m` may as well be metres.
  for (int part = 0; part < 2; ++part) {
    const auto unit = block.slice(block.skip(at, is_blank), timing.end);
    if (unit != "h" && unit != "m" && !unit.starts_with("min")) break;
    const std::size_t next = block[timing.end] == ' ' ? timing.end + 1 : timing.end;
    at = decimal_end(block, next);
    if (at == next || unit_end(block, at) == at) {
      if (unit == "m" && block[timing.end - 2] == ' ') return std::nullopt;
      break;
    }
    timing.end = unit_end(block, at);
  }
  const bool rate = block[timing.end] == '/' || block.has(timing.end, " per ") || block.has(timing.end, " ±");
  return rate || is_word(block[timing.end]) ? std::nullopt : std::optional(timing);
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
        if (timing->fractional && block_.has_before(timing->start, "  ") && ends_column(timing->end))
          mask(*timing);
        if (ends_column(timing->end) && block_.has(timing->end - 4, " sec")) mask(*timing);
        return;
      case LineKind::other:
        return elsewhere(*timing);
    }
  }

  /// `at` may start a key whose value is a bare number: `duration_ms: 1.5`, `"Elapsed":0.01`, `time="0.2"`.
  void with_key(std::size_t at) {
    if (is_word(block_[at - 1]) && !block_.has(at - 5, "exec_")) return;
    std::size_t end = at;
    while (end < at + 20 && is_word(block_[end])) ++end;
    const auto key = block_.slice(at, end);
    const auto start =
        block_.skip(end, [](char c) { return is_blank(c) || c == ':' || c == '=' || c == '"'; });
    if (start == end || !is_digit(block_[start])) return;
    line_ = lines_.around(at);
    const bool named =
        spells_any(key, {"duration_ms", "durationms", "duration_s", "durationinseconds", "elapsed_ms"}) ||
        (key == "Elapsed" && block_[at - 1] == '"') ||
        (key == "time" && (block_.has(end, "=\"") || block_[at - 1] == '_'));
    const bool heads_line = at == line_.indented && spells_any(key, {"time", "duration", "elapsed"});
    std::size_t stop = decimal_end(block_, start);
    while (block_.has_shape(stop, ":99")) stop = decimal_end(block_, stop + 1);
    if (block_.has_shape(stop, "e-9")) stop = block_.skip(stop + 2, is_digit);
    // A bare whole number after such a plain word could be anything.
    const bool clocked =
        heads_line && block_.skip(start, is_digit) < stop && (ends_line(stop) || block_[stop] == ',');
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
  bool ends_column(std::size_t at) const { return ends_line(at) || block_.has(at, "   "); }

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
    if (block_[at - 1] == '\t') return starts_with_any(block_.from(line_.start), {"ok  \t", "FAIL\t"});
    return block_.has_before(at, "\\t") && block_.has(line_.start, "{\"");
  }

  /// Places that only one runner uses: Go's package line, nextest, Catch2's `-d yes`, pytest's `--durations`,
  /// CTest's totals and the shell's `time`.
  bool in_known_place(const Timing& timing) const {
    const auto after = block_.from(timing.end);
    if (is_go_summary(timing.start) || after.starts_with("*proc")) return true;
    if (timing.start == line_.indented) {
      return timing.fractional && starts_with_any(after, {": ", " call ", " setup ", " teardown "}) &&
             block_[timing.end - 1] == 's' && !is_letter(block_[timing.end - 2]);
    }
    const auto before = block_.slice(line_.indented, block_.skip_back(timing.start, is_blank));
    if (after.starts_with("] "))
      return spells_any(before, {"pass [", "fail [", "slow [", "leak [", "summary ["});
    return before == "Total Test time (real) =" || before == "real" || before == "user" || before == "sys";
  }

  /// The word that ends at or just before `at`, past blanks and one `:` or `=`.
  std::string_view word_before(std::size_t at) const {
    at = block_.skip_back(at, [](char c) { return is_blank(c) || c == '"'; });
    if (block_[at - 1] == ':' || block_[at - 1] == '=') {
      at = block_.skip_back(at - 1, [](char c) { return is_blank(c) || c == '"'; });
    }
    return block_.slice(block_.skip_back(at, is_letter), at);
  }

  /// Whether any of the last few words before `at` passes `test`.
  bool any_word_before(std::size_t at, auto test) const {
    const std::size_t first = at - std::min(at - line_.start, context_reach);
    for (std::size_t start = first; start < at; ++start) {
      std::size_t end = start;
      while (end < at && (is_letter(block_[end]) || is_digit(block_[end]))) ++end;
      if (end > start && test(block_.slice(start, end))) return true;
      start = end;
    }
    return false;
  }

  bool is_measurement(std::size_t at) const {
    return any_word_before(at, [](std::string_view word) {
      if ((word[0] | 0x20) == 'p' && word.size() > 2 && is_digit(word[1]) && is_digit(word[2])) return true;
      return spells_any(
          word, {"mean", "median", "avg", "average", "min", "max", "best", "worst", "fastest", "slowest",
                 "latency", "bench", "benchmark", "per", "timeout", "limit", "should", "must", "expected"});
    });
  }

  bool is_labelled(const Timing& timing) const {
    const auto label = word_before(timing.start);
    const auto label_start = static_cast<std::size_t>(label.data() - block_.text().data());
    if (spells_any(label, {"took", "elapsed", "duration", "runtime"}) || block_.has(timing.end, " elapsed"))
      return true;
    if (spells(label, "after")) return timing.fractional;
    if (spells(label, "time")) {
      const auto kind = word_before(label_start);
      return kind.empty() || block_.has(label_start + 4, "=") ||
             spells_any(kind, {"total", "elapsed", "test", "testing", "run", "running", "build", "execution",
                               "wall"});
    }
    // "finished in 2s" and "3 tests in 2s" are reports; "responds in 2s" is a name or a promise.
    return spells(label, "in") &&
           (timing.fractional || any_word_before(label_start, [](std::string_view word) {
              return is_digit(word[0]) || (word.size() > 3 && spells(word.substr(word.size() - 2), "ed")) ||
                     spells_any(word, {"done", "ran", "built", "complete", "ready", "successful", "ok"});
            }));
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
      if (starts_with_any(start, {"PASS ", "FAIL "}))
        return block_.replace(timing.start - 2, timing.end + 1, "");
      if (start.starts_with('[') || !is_measurement(timing.start)) mask(timing);
      return;
    }
    if (block_.has_before(timing.start, "[< ") && block_.has(timing.end, "]\n")) {
      return mask({.start = timing.start - 2, .end = timing.end});
    }
    if (!is_labelled(timing) || is_measurement(timing.start)) return;
    // These summaries go on with a breakdown, an estimate or rates, all of which follow from the timing.
    const auto rest = block_.slice(timing.end, line_.end);
    if (starts_with_any(start, {"Finished in ", "Duration ", "Time: "}) &&
        (starts_with_any(rest, {", estimated ", " (transform ", " (files took "}) ||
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
