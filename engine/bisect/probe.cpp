#include <holdfast/bisect/probe.hpp>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/record/rules.hpp>

namespace holdfast::bisect {
namespace {

/// Runs the check as it is, and takes each error that breaks it for a symptom.
Trial try_whole_check(const checks::Check& check, checks::Context& context) {
  const auto result = check.run(context);
  Trial trial{.obstacle = obstacle_in(result), .runs = result.runs};
  for (const auto& finding : result.findings) {
    if (result.verdict != report::Verdict::broken || finding.level != report::Level::error) continue;
    trial.symptoms.push_back({printable(finding.subject), finding.rule});
    // A command that crashes has other output too, which says nothing of the output it would have had.
    if (finding.rule == checks::record::rules::exit_changed.id) {
      return {.symptoms = {trial.symptoms.back()}, .obstacle = finding.message, .runs = result.runs};
    }
  }
  return trial;
}

}  // namespace

Probe probe_for(const checks::Check& check, const Request& request) {
  for (const auto make : {flake_probe, bench_probe}) {
    if (auto probe = make(check, request)) return std::move(*probe);
  }
  return {.model = record_model(),
          .attempt = [&](auto& context, auto& /*evidence*/) { return try_whole_check(check, context); }};
}

std::string obstacle_in(const report::Check& result) {
  if (result.verdict == report::Verdict::held || result.verdict == report::Verdict::broken) return "";
  for (const auto& finding : result.findings) {
    if (finding.level == report::Level::error) return finding.message + '\n' + finding.detail;
  }
  return result.summary + "; " + result.next;
}

}  // namespace holdfast::bisect
