#include "engine/bench/drift.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/report/changes.hpp"

namespace holdfast::checks::bench {
namespace {

constexpr std::size_t rows_of_drift = 10;

std::string after_drift(const Spec& spec, const std::string& since, const Judgement& judged) {
  const Evidence* worst = nullptr;
  for (const auto& [rule, evidence] : judged.findings) {
    if (rule == &rules::drift && !evidence.hold->is_inherited &&
        (worst == nullptr || evidence.comparison->change > worst->comparison->change))
      worst = &evidence;
  }
  if (worst == nullptr) return "";
  return fmt::format("find where it went with `{} {} --good {}`, or move `since` if it is deliberate",
                     holdfast_command(spec.common, "bisect"), shell_quote(worst->series->name()),
                     shell_quote(since));
}

report::CheckResult measure_drift(const Spec& whole, const Context& context, const Result<Revision>& since,
                                  const std::string& name) {
  const Spec spec = focused(whole, {Focus::Threshold::drift});
  Observations seen{.collection_error = CollectionError{&rules::base_unusable, since ? "" : since.error()}};
  if (since) {
    Context there = context;
    there.reference = {.commit = since->commit};
    seen = collect(spec, there);
  }
  if (seen.collection_error && seen.collection_error->rule == &rules::base_unusable) {
    seen.collection_error->rule = &rules::since_unusable;
    seen.collection_error->next = "set `since` to a tag or a commit that builds";
  }
  Judgement judged = judge(spec, seen);
  for (auto& finding : judged.findings) {
    if (finding.rule == &rules::regression) finding.rule = &rules::drift;
  }
  report::CheckResult result = describe(spec, seen, judged);
  if (const std::string next = after_drift(spec, name, judged); !next.empty()) result.next = next;
  return result;
}

report::Table table_of_drift(const report::CheckResult& drift, const std::string& since) {
  report::Table table{.title = "Drift since " + since,
                      .columns = {"number", "worse by", "interval", "allowed", "verdict"}};
  for (const auto& [number, comparison, movement] : report::changes_of(drift)) {
    if (table.rows.size() == rows_of_drift) break;
    table.rows.push_back({number->name, percent(comparison->change),
                          comparison->low && comparison->high
                              ? fmt::format("{} to {}", percent(*comparison->low), percent(*comparison->high))
                              : "",
                          percent(comparison->threshold),
                          std::string(name_of(number->verdict.value_or(report::Verdict::inconclusive)))});
  }
  return table;
}

void join_numbers(std::vector<report::Number>& numbers, std::vector<report::Number> drifted) {
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < numbers.size(); ++place) places.emplace(numbers[place].name, place);
  for (auto& number : drifted) {
    number.drift = std::exchange(number.comparison, std::nullopt);
    number.pairing.reset();
    const auto place = places.find(number.name);
    if (place == places.end()) {
      numbers.push_back(std::move(number));
    } else if (number.drift) {
      report::Number& own = numbers[place->second];
      own.drift = std::move(number.drift);
      own.verdict = std::max(own.verdict, number.verdict);
      own.promise += (own.promise.empty() ? "" : ", ") + number.promise;
    }
  }
}

}  // namespace

bool has_drift(const Spec& spec) {
  return std::ranges::any_of(spec.holds, [](const NumberRule& hold) { return hold.drift.has_value(); });
}

report::CheckResult with_drift(const Spec& spec, const Context& context,
                               std::optional<report::CheckResult> others) {
  const auto since = context.sides.revision(spec.since);
  const std::string name = since ? since->name : spec.since;
  report::CheckResult drift = measure_drift(spec, context, since, name);
  const std::string lead = fmt::format("since {}: ", name);
  const report::Table table = table_of_drift(drift, name);
  for (auto& finding : drift.findings) finding.message.insert(0, lead);
  drift.summary.insert(0, lead);

  report::CheckResult result = others ? std::move(*others) : blank_result(spec.common, "bench");
  if (!others) std::tie(result.controls, result.seed) = std::tie(drift.controls, drift.seed);
  if (!others || drift.verdict > result.verdict) {
    std::tie(result.verdict, result.result, result.summary, result.next) =
        std::tie(drift.verdict, drift.result, drift.summary, drift.next);
  } else if (drift.verdict == report::Verdict::held) {
    result.summary += "; held since " + name;
  }
  result.runs += drift.runs;
  result.findings.insert(result.findings.end(), drift.findings.begin(), drift.findings.end());
  join_numbers(result.numbers, std::move(drift.numbers));
  if (!table.rows.empty()) result.tables.push_back(table);
  if (since) result.facts.push_back({"since", fmt::format("{} ({})", name, short_commit(since->commit))});
  return result;
}

}  // namespace holdfast::checks::bench
