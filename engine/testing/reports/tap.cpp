// The Test Anything Protocol, versions 12 to 14. A subtest's lines are indented, and come before its own
// point, or after it in braces.
#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include "engine/testing/reports/messages.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

std::optional<std::size_t> plan_of(std::string_view line) {
  if (!line.starts_with("1..")) return std::nullopt;
  std::size_t count = 0;
  const auto parsed = std::from_chars(line.data() + 3, line.data() + line.size(), count);
  const auto rest = trim(line.substr(static_cast<std::size_t>(parsed.ptr - line.data())));
  if (parsed.ec != std::errc() || !(rest.empty() || rest.starts_with('#'))) return std::nullopt;
  return count;
}

/// A test point's description and result. None if the line is no test point.
std::optional<Case> point_of(std::string_view line) {
  const bool ok = !line.starts_with("not ");
  if (!ok) line.remove_prefix(4);
  if (line != "ok" && !line.starts_with("ok ")) return std::nullopt;
  line = trim(line.substr(2));
  const auto digits = std::min(line.find_first_not_of("0123456789"), line.size());
  if (digits == line.size() || line[digits] == ' ') line = trim(line.substr(digits));
  if (line == "-" || line.starts_with("- ")) line.remove_prefix(1);

  Case test;
  bool may_be_directive = true;  // only the first bare # can start one
  for (std::size_t at = 0; at < line.size() && test.skipped == 0; ++at) {
    if (line[at] == '\\' && at + 1 < line.size() && (line[at + 1] == '#' || line[at + 1] == '\\')) {
      test.name += line[++at];
      continue;
    }
    if (line[at] == '#' && may_be_directive && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\\')) {
      const std::string word = lower(trim(line.substr(at + 1)).substr(0, 5));
      if (starts_with_any(word, "skip", "todo")) test.skipped = 1;
      if (test.skipped == 1 || word == "time=") break;
      may_be_directive = false;
    }
    test.name += line[at];
  }
  test.name = std::string(trim(test.name));
  if (test.skipped == 0) (ok ? test.passed : test.failed) = 1;
  return test;
}

/// The value under `key` in a point's diagnostics: the rest of its line, or the block below it.
std::string diagnostic(std::string_view text, std::string_view key) {
  std::string value;
  std::optional<std::size_t> key_indent;
  for_each_line(text, [&](std::string_view line) {
    const auto content = trim(line);
    if (key_indent) {
      if (!content.empty() && indent_of(line) <= *key_indent) return false;
      if (!content.empty()) value.append(content).append("\n");
    } else if (content.starts_with(key)) {
      key_indent = indent_of(line);
      auto rest = trim(content.substr(key.size()));
      if (rest.size() > 1 && (rest.front() == '\'' || rest.front() == '"'))
        rest = rest.substr(1, rest.size() - 2);
      if (!rest.starts_with('|') && !rest.starts_with('>')) value = rest;
    }
    return true;
  });
  return value;
}

class TapLines {
 public:
  /// False once the producer has given up.
  bool take(std::string_view line) {
    const std::size_t indent = indent_of(line);
    const auto content = trim(line);
    if (!content.empty()) settle_brace(content, indent);
    if (take_yaml(line, content, indent)) return true;
    if (lower(content.substr(0, 9)) == "bail out!") {
      incomplete(fmt::format("the run gave up: \"{}\"", shorten(content, 200)));
      return false;
    }
    if (auto point = point_of(content); point && content.ends_with(" {")) {
      braced_.push_back({content, indent});
      enforce_limits(0, braced_.size());
    } else if (point) {
      take_point(std::move(*point), indent);
    } else if (content == "}" && !braced_.empty() && braced_.back().indent == indent) {
      const auto opening = braced_.back().line;
      braced_.pop_back();
      take_point(*point_of(opening.substr(0, opening.size() - 2)), indent);
    } else if (const auto plan = plan_of(content)) {
      explain();
      // Plans add up, since a script may run several producers in a row.
      auto& planned = level_at(indent).planned;
      planned = planned.value_or(0) + *plan;
    } else if (content.starts_with("# Error: ") &&
               contains(content, " generated asynchronous activity after the test ended")) {
      // Node fails the run for this, and no test.
      report_.stray_failures.push_back(shorten(content.substr(9), 300));
    } else if (content.starts_with('#') && !content.starts_with("# Subtest") && explaining_) {
      diagnostics_.append(trim(content.substr(1))).append("\n");
    }
    return true;
  }

  Report finish() {
    if (!braced_.empty() && !contains(braced_.back().line, " # ")) settle_brace("", 0);
    explain();
    drop_timings();
    if (levels_.size() > 1 || !braced_.empty()) incomplete("the TAP stream is cut off inside a subtest");
    if (!levels_.front().planned) incomplete("the TAP stream has no plan, so it may be cut off");
    check_plan(levels_.front(), "the TAP stream");
    // A suite's name is known only after its tests, so they point to it.
    for (std::size_t index = 0; index < report_.cases.size(); ++index) {
      std::string& id = report_.cases[index].id;
      id = nested(path_of(suite_of_case_[index]), id);
      for (auto suite = suite_of_case_[index]; suite != 0; suite = suites_[suite].parent) {
        if (!suites_[suite].only_groups) report_.cases[index].group = suites_[suite].name;
      }
    }
    return std::move(report_);
  }

 private:
  struct Level {
    std::size_t indent = 0;
    std::size_t suite = 0;
    std::size_t points = 0;
    std::optional<std::size_t> planned{};
    bool has_failure = false;
    std::size_t first_case = 0;
  };
  struct Subtest {
    std::size_t parent = 0;
    std::string name{};
    bool only_groups = false;  ///< as opposed to a test with steps, which becomes their `group`
  };

  /// A point that ends in a brace. It is taken when the brace closes, as if it came after its subtests.
  struct Braced {
    std::string_view line{};
    std::size_t indent = 0;
    bool opened = false;
  };

  /// The line after a brace tells whether that opens subtests or only ends a name.
  void settle_brace(std::string_view content, std::size_t indent) {
    if (braced_.empty() || braced_.back().opened) return;
    const Braced point = braced_.back();
    braced_.back().opened = content == "}" || (indent > point.indent && content != "---");
    if (braced_.back().opened) return;
    braced_.pop_back();
    take_point(*point_of(point.line), point.indent);
  }

  /// With --timing, bats ends each name in its duration, which would make it another test in every run.
  void drop_timings() {
    static const Regex timing(R"((?: #)? in \d+ ?(?:ms|sec)(?: # timeout after \d+s)?$)");
    auto& cases = report_.cases;
    if (!std::ranges::all_of(cases,
                             [](const Case& test) { return test.skipped > 0 || timing.found_in(test.name); }))
      return;
    for (auto& test : cases) {
      test.crashed |= contains(test.name, " # timeout after ");
      test.name = timing.replace_all(test.name, "");
      test.id = timing.replace_all(test.id, "");
    }
  }

  std::string path_of(std::size_t suite) const {
    return suite == 0 ? "" : nested(path_of(suites_[suite].parent), suites_[suite].name);
  }

  /// Only the first reason is kept.
  void incomplete(std::string message) {
    if (report_.defects.empty()) report_.defects.push_back({Flaw::incomplete, std::move(message)});
  }

  void check_plan(const Level& level, std::string_view what) {
    if (!level.planned || *level.planned == level.points) return;
    incomplete(
        fmt::format("{} has {}, but its plan says {}", what, plural(level.points, "result"), *level.planned));
  }

  bool take_yaml(std::string_view line, std::string_view content, std::size_t indent) {
    if (!yaml_indent_) {
      if (content == "---" && indent > 0 && after_point_) yaml_indent_ = indent;
      after_point_ = after_point_ && (content.empty() || content.starts_with('#'));
      return yaml_indent_.has_value();
    }
    const bool left = !content.empty() && indent < *yaml_indent_;
    if (left || (content == "..." && indent == *yaml_indent_)) {
      yaml_indent_.reset();
      return !left;
    }
    if (content == "type: 'suite'" && just_closed_ != 0) suites_[just_closed_].only_groups = true;
    if (explaining_) diagnostics_.append(line.substr(std::min(*yaml_indent_, line.size()))).append("\n");
    return true;
  }

  /// The level of a line. Each four spaces deeper open one, since a suite's first child may be a suite.
  Level& level_at(std::size_t indent) {
    while (levels_.back().indent < indent) {
      enforce_limits(suites_.size(), levels_.size());
      suites_.push_back({.parent = levels_.back().suite});
      levels_.push_back({.indent = std::min(indent, levels_.back().indent + 4),
                         .suite = suites_.size() - 1,
                         .first_case = report_.cases.size()});
    }
    auto level = levels_.rbegin();
    while (level->indent > indent) ++level;
    return *level;
  }

  /// Ends the subtests that `point` sums up, and says whether they stand in for it.
  bool close_subtests(const Case& point, std::size_t indent) {
    bool has_cases = false, has_failure = false;
    just_closed_ = 0;
    for (; levels_.back().indent > indent; levels_.pop_back()) {
      const Level& inner = levels_.back();
      has_cases |= inner.points > 0;
      has_failure |= inner.has_failure;
      check_plan(inner, fmt::format("the subtest \"{}\"", point.id));
      if (levels_[levels_.size() - 2].indent <= indent) suites_[just_closed_ = inner.suite].name = point.id;
      if (point.skipped > 0 && inner.has_failure) skip_failures_from(inner.first_case);
    }
    subtests_passed_ = !has_failure;
    return has_cases;
  }

  /// A subtest that is marked TODO as a whole is expected to have failures.
  void skip_failures_from(std::size_t first) {
    for (Case& test : std::span(report_.cases).subspan(first)) test.skipped += std::exchange(test.failed, 0);
  }

  void take_point(Case point, std::size_t indent) {
    explain();
    after_point_ = true;
    const std::size_t number = ++level_at(indent).points;
    point.id = point.name.empty() ? fmt::format("test {}", number) : shorten(point.name, name_limit);
    const bool is_suite = close_subtests(point, indent);
    levels_.back().has_failure |= point.failed > 0;
    explaining_ = point.failed > 0;
    if (is_suite) {
      if (explaining_) failed_suite_ = point.id;
      return;
    }
    enforce_limits(report_.cases.size() + 1, 0);
    report_.cases.push_back(std::move(point));
    suite_of_case_.push_back(levels_.back().suite);
  }

  /// Gives the latest failure the diagnostics that followed it.
  void explain() {
    if (!std::exchange(explaining_, false)) return;
    failed_suite_ ? explain_suite(*failed_suite_) : explain_test(report_.cases.back());
    failed_suite_.reset();
    diagnostics_.clear();
  }

  /// Node says whether a suite failed through its subtests, or through a hook or code of its own.
  void explain_suite(const std::string& name) {
    const std::string type = diagnostic(diagnostics_, "failureType:");
    if (!type.empty() && type != "subtestsFailed") {
      Case suite;
      explain_test(suite);
      report_.stray_failures.push_back(
          fmt::format("\"{}\" failed outside its subtests: {}", name, suite.message));
    } else if (subtests_passed_) {
      report_.stray_failures.push_back(fmt::format("\"{}\" failed, though its subtests passed", name));
    }
  }

  void explain_test(Case& test) const {
    test.crashed = means_crash(diagnostic(diagnostics_, "failureType:")) ||
                   means_crash(diagnostic(diagnostics_, "signal:"));
    const std::string error = diagnostic(diagnostics_, "error:");
    // Node's diagnostics are mostly bookkeeping, and its stacks mostly its own frames.
    static const Regex own_frame(R"((?m)^.*(?:\bnode:|\(<anonymous>\)).*\n)");
    const bool from_node = contains(diagnostics_, "failureType:");
    describe_failure(test, error.empty() ? diagnostic(diagnostics_, "message:") : error,
                     from_node ? fmt::format("{}\n{}", trim(error),
                                             own_frame.replace_all(diagnostic(diagnostics_, "stack:"), ""))
                               : diagnostics_);
    const auto places = mentioned_places(diagnostic(diagnostics_, "location:"));
    if (!places.empty()) test.place = places.front();
  }

  Report report_;
  std::vector<Level> levels_{1};
  std::vector<Subtest> suites_{1};
  std::vector<Braced> braced_;
  std::vector<std::size_t> suite_of_case_;
  std::optional<std::size_t> yaml_indent_;
  std::string diagnostics_;
  std::optional<std::string> failed_suite_;  ///< the suite, if the point being explained is one
  bool subtests_passed_ = false;
  std::size_t just_closed_ = 0;  ///< the subtest that the latest point sums up
  bool after_point_ = false;
  bool explaining_ = false;
};

}  // namespace

bool looks_like_tap(std::string_view text) {
  // Many programs print "ok", so a bare point is not enough.
  static const Regex sign(
      R"((?m)^(?:TAP version 1|1\.\.\d{1,19}[ \t\r]*(?:#|$)|ok 1 - |not ok 1|Bail out!))");
  return sign.found_in(text);
}

std::optional<Report> read_printed_tap(std::string_view text) {
  return looks_like_tap(text) ? std::optional(read_tap(text)) : std::nullopt;
}

Report read_tap(std::string_view text) {
  TapLines lines;
  for_each_line(text, [&](std::string_view line) { return lines.take(line); });
  return lines.finish();
}

}  // namespace holdfast::testreports
