#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::checks {

/// What a judge concludes, with no words: rules that apply, each with its kind's `Evidence` of enums and
/// figures.
template <typename Evidence>
struct Findings {
  struct Finding {
    const report::Rule* rule;
    Evidence evidence;
  };
  std::vector<Finding> findings{};

  void raise(const report::Rule& rule, Evidence evidence) {
    findings.push_back({&rule, std::move(evidence)});
  }

  /// The first of the findings that give the verdict; null if it is `held`.
  const Finding* gravest() const {
    const auto found =
        std::ranges::max_element(findings, {}, [](const Finding& each) { return each.rule->effect; });
    return found == findings.end() || found->rule->effect < report::Effect::inconclusive ? nullptr : &*found;
  }
  report::Verdict verdict() const {
    const Finding* finding = gravest();
    return finding == nullptr ? report::Verdict::held : report::verdict_of(finding->rule->effect);
  }
};

}  // namespace holdfast::checks
