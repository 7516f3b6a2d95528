#pragma once
// What the three claims of `holdfast prove` share.

#include "engine/checks/command_line.hpp"
#include "engine/checks/context.hpp"

namespace holdfast::checks {

struct Claim {
  report::ClaimKind kind = report::ClaimKind::faster;
  Words subjects{};            ///< names or globs of numbers or tests; empty for the default
  std::optional<double> by{};  ///< how much faster, as a fraction
  std::optional<Seconds> budget{};
  Words overlay{};  ///< more paths that the base takes from head
};

namespace claim_rules {

inline constexpr report::Rule shown{"claim-shown", report::Effect::note, "The change does what it claims."};
inline constexpr report::Rule refuted{"claim-refuted", report::Effect::broken,
                                      "The runs contradict what the change claims."};
inline constexpr report::Rule not_shown{"claim-not-shown", report::Effect::untrusted,
                                        "The runs neither show nor contradict what the change claims."};
inline constexpr report::Rule edited{
    "claim-source-edited", report::Effect::note,
    "The change edits a test, a benchmark or a setting that its claim rests on."};

}  // namespace claim_rules

struct Proof {
  const report::Rule* rule = &claim_rules::not_shown;
  std::string sentence{};  ///< fit to quote
  std::string detail{};
  std::string next{};
  bool is_a_finding = false;  ///< the result has said it already
};

/// The changed files that are not the code which a claim is about.
struct Apparatus {
  // As overlays, relative to the project.
  Words benchmarks{};  ///< with their data
  Words tests{};       ///< with their fixtures and helpers
  Words settings{};    ///< of the runner, the harness and holdfast
  std::vector<ChangedFile> texts{};
  Words code{};  ///< all the other changed files
};
Apparatus apparatus_of(const Context& context, const CheckConfig& common);
Words joined(std::initializer_list<Words> lists);

/// Ends `result` with the proof, and with the diffs of the apparatus.
void conclude(report::CheckResult& result, const Claim& claim, std::string subject, const Proof& proof,
              const Apparatus& apparatus);

}  // namespace holdfast::checks
