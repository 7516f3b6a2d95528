#pragma once
// A suite raises the same finding for a hundred benchmarks. People are shown it once.

#include <string>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::writers::wording {

struct FoldedFinding {
  report::Finding finding{};
  std::vector<const report::Finding*> members{};  ///< those that it stands for; empty if it is itself
};

/// The gravest first. Findings that the table of changes tells already, and look-alikes, become one each.
std::vector<FoldedFinding> fold_findings(const report::Check& check);
/// The members' messages, a line each.
std::string member_lines(const FoldedFinding& folded);

}  // namespace holdfast::writers::wording
