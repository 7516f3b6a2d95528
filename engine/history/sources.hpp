#pragma once
// What runs are made from.

#include <string>
#include <string_view>

#include "engine/history/run.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::history {

/// All but what only the repository knows: `parents`, `committed` and `on_default_branch`. A failure says why
/// the report does not belong in a history.
Result<Run> summarise(const report::Report& report, Lists& lists);

/// The runs in github-action-benchmark's data.js, or in its JSON alone. Each suite becomes a check of its own
/// name, unless `check` names one. Throws an Error that says where the file is wrong.
History read_benchmark_action(std::string_view text, const std::string& check);

}  // namespace holdfast::history
