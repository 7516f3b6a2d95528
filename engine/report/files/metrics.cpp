// OpenMetrics text that GitLab can read too. GitLab cuts each line at "#" and splits it as a shell would.
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers {
namespace {

std::string metric_label(std::string_view name, std::string_view value) {
  const auto plain = [](char c) { return c != '#' && c != '"' && c != '\\'; };
  return fmt::format("{}=\"{}\"", name, percent_encode(single_line(value, 500), plain));
}

class Gauge {
 public:
  Gauge(std::string_view name, std::string_view help) : name_(name), help_(help) {}

  /// Two names can be the same once made printable, and a repeated series would spoil the whole file.
  void set(const std::vector<std::string>& labels, double value) {
    const auto [series, is_new] = series_.insert(join(labels, ","));
    if (is_new && std::isfinite(value)) lines_ += fmt::format("{}{{{}}} {}\n", name_, *series, value);
  }
  std::string text() const {
    return lines_.empty() ? "" : fmt::format("# TYPE {0} gauge\n# HELP {0} {1}\n{2}", name_, help_, lines_);
  }

 private:
  std::string_view name_;
  std::string_view help_;
  std::set<std::string> series_;
  std::string lines_;
};

}  // namespace

std::string to_metrics(const report::Report& report) {
  Gauge held("holdfast_check_held", "1 if the check held, else 0.");
  Gauge median("holdfast_number_median", "The median, in the unit of the label.");
  Gauge change("holdfast_number_change", "The change from the base as a fraction, positive when worse.");
  Gauge tests("holdfast_tests", "How many tests had each result.");
  Gauge failing("holdfast_test_failure_rate", "The share of its runs that a test failed.");
  for (const auto& check : report.checks) {
    if (check.verdict == report::Verdict::skipped) continue;
    const auto in_check = metric_label("check", check.name);
    held.set({in_check}, check.verdict == report::Verdict::held ? 1 : 0);
    for (const auto& number : check.numbers) {
      if (!wording::worth_listing(number)) continue;
      const auto of_number = metric_label("number", number.name);
      median.set({in_check, of_number, metric_label("unit", number.unit)}, number.median);
      if (number.comparison) change.set({in_check, of_number}, number.comparison->change);
    }
    std::map<std::string_view, int> results;
    for (const auto& test : check.tests) {
      ++results[test.result];
      const double runs = static_cast<double>(test.failed) + test.passed;
      if (test.failed > 0) failing.set({in_check, metric_label("test", test.id)}, test.failed / runs);
    }
    for (const auto& [result, count] : results) tests.set({in_check, metric_label("result", result)}, count);
  }
  return held.text() + median.text() + change.text() + tests.text() + failing.text() + "# EOF\n";
}

}  // namespace holdfast::writers
