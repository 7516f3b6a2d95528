#include <cmath>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/judging.hpp>
#include <holdfast/checks/flake/rules.hpp>
#include <holdfast/stats/rates.hpp>

namespace holdfast::checks::flake {
namespace {

/// How `failing` follows the runs' order; empty if it does not.
std::string pattern_of(const RunSet& failing, int runs) {
  const int count = failing.count;
  if (count == 0 || count >= runs || failing.last > runs) return "";
  if (runs >= 4 && count == 1 && failing.first == 1)
    return "only in the first run: look for a cold cache, or something that the first run creates";
  if (runs >= 4 && count == runs - 1 && failing.first == 2)
    return "in every run after the first: look for something that a run leaves behind";
  // Independent failures fall into one given arrangement once in C(runs, count).
  const double arrangements = std::lgamma(runs + 1) - std::lgamma(count + 1) - std::lgamma(runs - count + 1);
  if (count == 1 || arrangements < std::log(200)) return "";
  if (failing.last == count)
    return fmt::format("only in the first {} runs: look for something that warms up", count);
  if (failing.first == runs - count + 1)
    return fmt::format("in every run from run {} on: look for something that builds up", failing.first);
  const bool alternates =
      (failing.odd == count && count == (runs + 1) / 2) || (failing.odd == 0 && count == runs / 2);
  return alternates ? "in every second run: look for something that one run leaves and the next removes" : "";
}

std::string subject_options(const Spec& spec) {
  std::string options;
  if (!spec.report.empty()) options += "--report " + shell_quote(spec.report) + " ";
  if (!spec.runner.empty()) options += "--runner " + spec.runner + " ";
  if (spec.common.timeout) options += fmt::format("--timeout {:g}s ", spec.common.timeout->count());
  const auto& argv = spec.common.run;
  return options + (is_shell(argv) ? "--cmd " + shell_quote(argv[2]) : "-- " + shell_join(argv));
}

}  // namespace

std::string rate_in_words(int failed, int samples) {
  const auto interval = stats::rate_interval(failed, samples);
  return fmt::format("{} of {} ({}; 95% interval {} to {})", failed, samples,
                     percent(static_cast<double>(failed) / samples), percent(interval.low),
                     percent(interval.high));
}

std::string runs_in_words(const RunSet& runs) {
  return runs.count == 1 ? fmt::format("run {}", runs.first)
                         : fmt::format("{} runs, from run {}", runs.count, runs.first);
}

std::string command_again(const Spec& spec, const std::string& options) {
  if (spec.common.configured)
    return fmt::format("holdfast check {} {}", shell_quote(spec.common.name), options);
  return fmt::format("holdfast hunt {} {}{}{}", options,
                     spec.jobs > 1 ? fmt::format("--jobs {} ", spec.jobs) : "",
                     spec.shuffle == false ? "--no-shuffle " : "", subject_options(spec));
}

std::string why_command(const Spec& spec, const std::string& id) {
  const std::string test = id.empty() ? "" : " " + shell_quote(id);
  if (spec.common.configured) return "holdfast why " + shell_quote(spec.common.name) + test;
  return fmt::format("holdfast why{} {}", test,
                     spec.common.run.empty() ? "-- COMMAND" : subject_options(spec));
}

void note_dependence(report::Check& result, const Observations& seen, const RunSet& failing,
                     const std::string& subject) {
  if (seen.downloaded || seen.shard.count > 1) return;
  const std::string pattern = pattern_of(failing, seen.runs);
  if (pattern.empty()) return;
  auto& finding = result.raise(rules::not_independent,
                               fmt::format("{} failed {}", subject.empty() ? "it" : subject, pattern));
  finding.subject = subject;
}

}  // namespace holdfast::checks::flake
