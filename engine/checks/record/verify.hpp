#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/record/capture.hpp>
#include <holdfast/checks/record/difference.hpp>
#include <holdfast/checks/record/spec.hpp>
#include <holdfast/checks/record/stored.hpp>

namespace holdfast::checks::record {

struct Observations {
  Record record{};
  /// The digest that the output must have: the record's, unless Spec::loosen changed its text.
  std::string expected_sha256{};
  std::vector<Observed> runs{};
  /// Of the first run whose output differs; none if there is none, or no stored output to diff with.
  std::optional<Difference> difference{};
  std::optional<GitState> git{};  ///< of the user's tree
  bool in_checkout = false;       ///< it ran in a checkout, not in the user's tree
  Machine machine{};
};

/// The digest of a run's output that `spec` compares.
inline const std::string& compared_sha256(const Spec& spec, const Run& run) {
  return spec.raw ? run.output.raw_sha256 : run.output.normalised_sha256;
}

/// What runs a record's own command again, in its folder and with its timeout and secrets.
Spec spec_of(const Record& record, Common common);

/// Runs `spec`'s command in the context's tree, which need not be where the record is stored.
Observations collect(Context& context, const Spec& spec, const Stored& stored, const Echo& echo = {});
/// REPRODUCED, DIFFERENT, FLAKY or UNTRUSTED.
report::Check judge(const Spec& spec, const Observations& observations);

/// The result for a record that is refused before anything runs.
report::Check refusal(const Spec& spec, const report::Rule& rule, const std::string& message,
                      const std::string& next);

}  // namespace holdfast::checks::record
