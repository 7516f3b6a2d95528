#include <algorithm>
#include <array>

#include <holdfast/base/text.hpp>
#include <holdfast/bisect/probe.hpp>
#include <holdfast/checks/bench/check.hpp>
#include <holdfast/checks/bench/rules.hpp>

namespace holdfast::bisect {
namespace {

namespace bench = checks::bench;

constexpr std::array broken_promises{&bench::rules::regression,      &bench::rules::limit_exceeded,
                                     &bench::rules::stale_quote,     &bench::rules::spread_exceeded,
                                     &bench::rules::unstable_number, &bench::rules::shape_changed};

/// Leaves only the entry that `symptom` broke, on its one number, so that no other uses up the budget.
void narrow(bench::Spec& spec, const Symptom& symptom) {
  const auto keep_if = [](bool wanted, auto&... rules) { ((rules = wanted ? rules : std::nullopt), ...); };
  for (std::size_t index = 0; index < spec.holds.size(); ++index) {
    auto& hold = spec.holds[index];
    const bool chosen = static_cast<int>(index) == symptom.promise;

    if (chosen) hold.key = symptom.subject;
    // The good commit cannot be compared with itself.
    keep_if(chosen && symptom.relative, hold.regress);
    keep_if(chosen && !symptom.relative, hold.max, hold.min, hold.spread);
  }
  // A ratio may be made of numbers that other entries define.
  const bool has_operands = std::any_of(spec.holds.begin(), spec.holds.end(), [](const auto& hold) {
    return hold.has_rule() && !hold.ratio.empty();
  });
  std::erase_if(spec.holds, [&](const auto& hold) {
    return !hold.has_rule() && !(has_operands && hold.defines_number());
  });
}

Trial try_bench(const bench::Spec& whole, checks::Context& context, const Evidence& evidence) {
  bench::BenchCheck check(whole);
  // An `accept` entry speaks of one change against its own base.
  check.spec.accepts.clear();
  if (evidence.symptom && evidence.symptom->promise >= 0) narrow(check.spec, *evidence.symptom);
  const auto result = check.run(context);

  Trial trial{.obstacle = obstacle_in(result), .runs = result.runs};
  for (const auto& finding : result.findings) {
    const auto is_its_rule = [&](const report::Rule* rule) { return rule->id == finding.rule; };
    if (std::none_of(broken_promises.begin(), broken_promises.end(), is_its_rule)) continue;
    const auto hold = std::find_if(whole.holds.begin(), whole.holds.end(),
                                   [&](const auto& each) { return each.place == finding.place; });
    trial.symptoms.push_back(
        {.subject = printable(finding.subject),
         .manner = finding.rule,
         .promise = hold == whole.holds.end() ? -1 : static_cast<int>(hold - whole.holds.begin()),
         .relative = finding.rule == bench::rules::regression.id});
    // Numbers that cannot be lined up are not judged.
    if (finding.rule == bench::rules::shape_changed.id) trial.obstacle = finding.message;
  }
  return trial;
}

}  // namespace

std::optional<Probe> bench_probe(const checks::Check& check, const Request& /*request*/) {
  const auto* benchmark = dynamic_cast<const bench::BenchCheck*>(&check);
  if (benchmark == nullptr) return std::nullopt;
  const bench::Spec& spec = benchmark->spec;
  return Probe{.model = bench_model(),
               .unit = "measurement",
               .overlay = spec.overlay,
               .attempt = [&](auto& context, auto& evidence) { return try_bench(spec, context, evidence); }};
}

}  // namespace holdfast::bisect
