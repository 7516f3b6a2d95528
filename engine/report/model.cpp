#include <holdfast/report/model.hpp>

#include <algorithm>
#include <array>

namespace holdfast::report {

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"skipped", "held", "inconclusive", "untrusted", "broken"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Level level) {
  constexpr std::array names{"note", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Pairing pairing) { return pairing == Pairing::together ? "together" : "in-turn"; }

Finding& Check::raise(const Rule& rule, std::string message) {
  if (rule.effect == Effect::inconclusive) verdict = std::max(verdict, Verdict::inconclusive);
  if (rule.effect == Effect::untrusted) verdict = std::max(verdict, Verdict::untrusted);
  if (rule.effect == Effect::broken) verdict = Verdict::broken;
  const Level level = rule.effect == Effect::note           ? Level::note
                      : rule.effect <= Effect::inconclusive ? Level::warning
                                                            : Level::error;
  return findings.emplace_back(Finding{.rule = std::string(rule.id),
                                       .level = level,
                                       .about = std::string(rule.about),
                                       .message = std::move(message),
                                       .place = place});
}

bool Check::fails_gate() const {
  return required && verdict >= (strict ? Verdict::inconclusive : Verdict::untrusted);
}

Verdict overall_verdict(const std::vector<Check>& checks) {
  Verdict worst = Verdict::skipped;
  for (const auto& check : checks) {
    worst = std::max(worst, check.required ? check.verdict : std::min(check.verdict, Verdict::held));
  }
  return worst;
}

int exit_code(const Report& report) {
  if (report.verdict == Verdict::broken) return 1;
  const bool fails = std::any_of(report.checks.begin(), report.checks.end(),
                                 [](const Check& check) { return check.fails_gate(); });
  return fails || report.verdict == Verdict::untrusted || !report.complete ? 3 : 0;
}

}  // namespace holdfast::report
