#pragma once

#include <functional>

#include "engine/checks/check.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::gate {

/// Runs the check's `setup` and server, and then `work`, by default the check itself. Times it, and
/// turns a failed `setup`, a thrown Error or an interrupt into a finding. If the context's tree is a
/// checkout, that is built already.
report::CheckResult execute(const checks::Check& check, checks::Context& context, sides::ProjectSides& sides,
                            const std::function<report::CheckResult()>& work = {});

/// The same for a verdict on a change, which a CI job must have checked out.
report::CheckResult execute_on_change(const checks::Check& check, checks::Context& context,
                                      sides::ProjectSides& sides,
                                      const std::function<report::CheckResult()>& work = {});

/// The result of a check that is not run. `word` is as CheckResult::result.
report::CheckResult skipped(const checks::Check& check, std::string_view word, std::string reason);

/// The last step for every result: gives it a next step if it needs one.
report::CheckResult finished(report::CheckResult result, const checks::CheckConfig& common);

}  // namespace holdfast::gate
