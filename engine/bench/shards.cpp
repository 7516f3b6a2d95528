// A suite's benchmarks are dealt to the shards. Each judges its own, within the error budget of the whole
// check.

#include <algorithm>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {

std::string numbers_to_judge(const Spec& spec, const Observations& seen) {
  std::set<std::string> names;
  for (const auto& target : find_targets(spec, seen).targets) {
    if (target.paired || target.hold->has_limit()) names.insert(target.series->name());
  }
  return dump_json({{"judged", names}}, -1);
}

report::CheckResult pool(const std::vector<report::CheckResult>& parts) {
  report::CheckResult whole = *std::max_element(
      parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.verdict < b.verdict; });
  whole.observations.clear();
  whole.numbers.clear();
  whole.findings.clear();
  whole.profiles.clear();
  whole.runs = 0;
  std::set<std::string> owed;
  std::set<std::string> judged;
  std::set<std::pair<std::string, std::string>> told;
  for (const auto& part : parts) {
    whole.runs += part.runs;
    whole.profiles.insert(whole.profiles.end(), part.profiles.begin(), part.profiles.end());
    const Json observations = *parse_json(part.observations);
    for (const auto& name : observations.value("judged", Json::array()))
      owed.insert(name.is_string() ? name.get<std::string>() : "");
    for (const auto& number : part.numbers) {
      if (number.verdict) judged.insert(number.name);
      whole.numbers.push_back(number);
    }
    for (const auto& finding : part.findings) {
      if (told.emplace(finding.rule, finding.message).second) whole.findings.push_back(finding);
    }
  }
  std::erase_if(owed, [&](const std::string& name) { return judged.contains(name); });
  if (!owed.empty() && whole.verdict < report::Verdict::untrusted) {
    whole.result = "UNTRUSTED";
    whole.summary =
        whole.raise(rules::shard_missing, "no shard judged " + join_some({owed.begin(), owed.end()}, 3))
            .message;
    whole.next = "see that every shard lists the same benchmarks, and that all reports are merged";
  } else if (const auto summary = summarise_numbers(whole)) {
    whole.summary = *summary;
  }
  return whole;
}

}  // namespace holdfast::checks::bench
