#include <algorithm>
#include <set>

#include "engine/base/json.hpp"
#include "engine/gate/gate.hpp"

namespace holdfast::gate {

digest::Statement attestation(const report::Report& report, const std::string& report_sha256,
                              const Project& policy) {
  std::vector<std::string> passed;
  std::vector<std::string> warned;
  std::vector<std::string> failed;
  for (const auto& check : report.checks) {
    if (check.verdict == report::Verdict::skipped) continue;
    (check.fails_gate()                       ? failed
     : check.verdict == report::Verdict::held ? passed
                                              : warned)
        .push_back(check.name);
  }
  const Json configuration{{"name", policy.prefix + policy.file_name},
                           {"digest", {{"sha256", policy.sha256}}}};
  const Json predicate{{"result", report::exit_code(report) != 0 ? "FAILED"
                                  : warned.empty()               ? "PASSED"
                                                                 : "WARNED"},
                       {"configuration", Json::array({configuration})},
                       {"passedTests", passed},
                       {"warnedTests", warned},
                       {"failedTests", failed}};
  digest::Statement statement{.subjects = {{"report.json", report_sha256}},
                              .predicate_type = "https://in-toto.io/attestation/test-result/v0.1",
                              .predicate = dump_json(predicate, -1)};
  // A dirty tree is not its commit, and the result of one shard or of some checks is not the commit's.
  std::set<std::string> reported;
  for (const auto& check : report.checks) reported.insert(check.name);
  const bool all_selected = std::ranges::all_of(
      policy.entries, [&](const Entry& entry) { return reported.contains(entry.check->common().name); });
  const bool whole = all_selected && report.complete && (!report.shard || report.shard->count == 1);
  if (whole && report.git && report.git->commit && report.git->dirty == false) {
    statement.subjects.push_back({"source", *report.git->commit, "gitCommit"});
  }
  return statement;
}

}  // namespace holdfast::gate
