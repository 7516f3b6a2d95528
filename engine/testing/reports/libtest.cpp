// What `cargo test` prints. Stable Rust has no other report.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

/// The output of one test program after another. Tests may print between the lines, and even inside one, so
/// the closing list says which tests failed, and the closing counts whether all were seen.
class LibtestOutput {
 public:
  void take(std::string_view line) {
    static const Regex program(R"(^ +(?:Running .*/([^/]+)-[0-9a-f]{16}\)?|(Doc-tests \S+))$)");
    static const Regex start(R"(^running (\d{1,9}) tests?(?: \(.*\))?$)");
    static const Regex listed(R"(^(.+): test$)");
    // A program that exits half-way, even with 0, never gives its totals.
    if (running_ && !closing_ && program.found_in(line)) end_in_crash();
    if (running_) return take_in_program(line);
    if (const auto named = program.find(line); !named.empty()) {
      target_ = std::string(named[1]).append(named[2]);
    } else if (const auto test = listed.find(line); !test.empty() && listing) {
      report_.cases.push_back(case_named(test[1]));
    }
    const auto announced = start.find(line);
    running_ = !announced.empty();
    if (running_) announced_ = std::stoi(std::string(announced[1]));
  }

  Report finish() {
    if (running_) end_in_crash();
    return std::move(report_);
  }

  bool listing = false;

 private:
  Case case_named(std::string_view name) const {
    // A line number would give a documentation test another id after every edit above it.
    static const Regex documented(R"(^(\S+) - .*\(line (\d{1,9})\)$)");
    Case test{.name = std::string(name), .group = target_};
    if (const auto place = documented.find(name); !place.empty()) {
      test.place = {std::string(place[1]), std::stoi(std::string(place[2]))};
      test.name = trim(name.substr(0, name.rfind("(line ")));
    }
    test.id = nested(target_, test.name);
    return test;
  }

  void take_in_program(std::string_view line) {
    static const Regex result(
        R"(test (\S+|\S+ - .*?\(line \d+\))(?: - (?:should panic|compile(?: fail)?))? (?:\.\.\. ?(ignored|FAILED)?|--- (FAILED)))");
    static const Regex section(R"(^---- (.+) stdout ----$)");
    static const Regex totals(
        R"(^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed;(?: (\d{1,9}) ignored; (\d{1,9}) measured;)?)");
    if (const auto counts = totals.find(line); !counts.empty()) {
      const auto count = [&](std::size_t group) {
        return counts[group].empty() ? 0LL : std::stoll(std::string(counts[group]));
      };
      // Any other totals are those of a test program that one of the tests has started.
      if (!has_child_ || count(1) + count(2) + count(3) + count(4) == announced_)
        return end_program(count(1), count(2));
      return end_child();
    }
    static const Regex child(R"(running \d+ tests?$)");
    has_child_ |= child.found_in(line);
    if (line.starts_with("error: test failed") || line.starts_with("  process didn't exit"))
      return end_in_crash();
    if (line == "failures:" || line == "successes:") {
      closing_ = true;
      output_ = nullptr;
      if (line == "failures:") listed_.clear();
    } else if (const auto heading = section.find(line); closing_ && !heading.empty()) {
      output_ = &outputs_[std::string(heading[1])];
    } else if (output_ != nullptr) {
      output_->append(line).push_back('\n');
    } else if (closing_ && line.starts_with("    ")) {
      listed_.emplace(line.substr(4));
    } else if (const auto row = result.find(line); !row.empty()) {
      enforce_limits(report_.cases.size() + rows_.size() + 1, 0);
      rows_.emplace_back(row[1], row[2].empty() ? row[3] : row[2]);
    }
  }

  void end_child() {
    if (output_ != nullptr) return;
    std::erase_if(rows_,
                  [&](const auto& row) { return row.second == "FAILED" && listed_.contains(row.first); });
    listed_.clear();
    closing_ = false;
  }

  void add_rows(const std::set<std::string>& failed) {
    for (const auto& [name, word] : rows_) {
      Case& test = report_.cases.emplace_back(case_named(name));
      (failed.contains(name) || word == "FAILED" ? test.failed
       : word == "ignored"                       ? test.skipped
                                                 : test.passed) = 1;
      if (test.failed > 0) describe_failure(test, "", outputs_[name]);
    }
    rows_.clear();
    outputs_.clear();
    listed_.clear();
    output_ = nullptr;
    running_ = closing_ = has_child_ = false;
  }

  void end_program(long long passed, long long failed) {
    const auto first = std::ssize(report_.cases);
    add_rows(failed > 0 ? std::set(listed_) : std::set<std::string>{});
    const auto count = [&](int Case::*field) {
      return std::count_if(report_.cases.begin() + first, report_.cases.end(),
                           [&](const Case& test) { return test.*field > 0; });
    };
    // A line that a test printed may look like one more pass.
    if (count(&Case::passed) >= passed && count(&Case::failed) == failed) return;
    report_.defects.push_back(
        {Flaw::unreadable,
         fmt::format("cargo counts {} passed and {} failed{}, but its lines name {} and {}", passed, failed,
                     target_.empty() ? "" : " in " + target_, count(&Case::passed), count(&Case::failed))});
  }

  void end_in_crash() {
    report_.stray_failures.push_back(
        fmt::format("the test program {}ended before its last test", target_.empty() ? "" : target_ + " "));
    add_rows({});
  }

  Report report_;
  std::string target_;
  bool running_ = false;
  bool closing_ = false;
  bool has_child_ = false;
  int announced_ = 0;
  std::vector<std::pair<std::string, std::string>> rows_;  ///< each name, and any word that is not "ok"
  std::map<std::string, std::string> outputs_;
  std::string* output_ = nullptr;
  std::set<std::string> listed_;
};

Report read_libtest_lines(std::string_view text, bool listing) {
  LibtestOutput output;
  output.listing = listing;
  for_each_line(text, [&](std::string_view line) {
    output.take(line);
    return true;
  });
  return output.finish();
}

}  // namespace

std::optional<Report> read_libtest(std::string_view text) {
  // With --quiet there are dots in place of the names.
  static const Regex named(R"((?m)^running [1-9]\d* tests?(?: \(.*\))?\r?\n(?s:.*?)test \S.* \.\.\. )");
  if (!contains(text, "running ") || !named.found_in(text)) return std::nullopt;
  return read_libtest_lines(text, false);
}

Report read_libtest_list(std::string_view text) { return read_libtest_lines(strip_ansi(text), true); }

}  // namespace holdfast::testreports
