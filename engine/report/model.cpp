#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <holdfast/report/model.hpp>

namespace holdfast::report {

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"skipped", "held", "inconclusive", "untrusted", "broken"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Blame blame) {
  constexpr std::array names{"change", "base", "unknown"};
  return names.at(static_cast<std::size_t>(blame));
}

std::string_view name_of(TestChange change) {
  constexpr std::array names{"new", "edited", "renamed", "removed", "skipped"};
  return names.at(static_cast<std::size_t>(change));
}

std::string_view name_of(Doubt doubt) {
  constexpr std::array names{"few-pairs", "noise", "near-threshold", "outliers", "unconfirmed"};
  return names.at(static_cast<std::size_t>(doubt));
}

std::string_view name_of(ClaimKind kind) {
  constexpr std::array names{"faster", "fix", "stable"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Level level) {
  constexpr std::array names{"note", "warning", "error"};
  return names.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Pairing pairing) { return pairing == Pairing::together ? "together" : "in-turn"; }

Verdict verdict_of(Effect effect) {
  constexpr std::array verdicts{Verdict::skipped, Verdict::skipped, Verdict::inconclusive, Verdict::untrusted,
                                Verdict::broken};
  return verdicts.at(static_cast<std::size_t>(effect));
}

Finding& CheckResult::raise(const Rule& rule, std::string message) {
  return add(rule, {.message = std::move(message)});
}

Finding& CheckResult::add(const Rule& rule, Finding text) {
  verdict = std::max(verdict, verdict_of(rule.effect));
  text.rule = rule.id;
  text.about = rule.about;
  text.level = rule.effect == Effect::note           ? Level::note
               : rule.effect <= Effect::inconclusive ? Level::warning
                                                     : Level::error;
  if (text.place.file.empty()) text.place = place;
  return findings.emplace_back(std::move(text));
}

bool CheckResult::fails_gate() const {
  return required && verdict >= (strict ? Verdict::inconclusive : Verdict::untrusted);
}

std::string title_of(std::string_view project, std::string_view name, std::string_view label) {
  return fmt::format("{}{}{}{}", project, project.empty() ? "" : "/", name,
                     label.empty() ? "" : fmt::format(" [{}]", label));
}

std::optional<Report> with_titles(const Report& report) {
  const auto differ = [](const CheckResult& one, const CheckResult& other) {
    return one.project != other.project || one.label != other.label;
  };
  if (std::ranges::adjacent_find(report.checks, differ) == report.checks.end()) return std::nullopt;
  Report titled = report;
  for (auto& check : titled.checks)
    check.name = title_of(std::exchange(check.project, {}), check.name, std::exchange(check.label, {}));
  return titled;
}

Verdict overall_verdict(const std::vector<CheckResult>& checks) {
  Verdict worst = Verdict::skipped;
  for (const auto& check : checks) {
    worst = std::max(worst, check.required ? check.verdict : std::min(check.verdict, Verdict::held));
  }
  return worst;
}

int exit_code(const Report& report) {
  if (report.verdict == Verdict::broken) return 1;
  const bool fails = std::ranges::any_of(report.checks, &CheckResult::fails_gate);
  return fails || report.verdict == Verdict::untrusted || !report.complete ? 3 : 0;
}

}  // namespace holdfast::report
