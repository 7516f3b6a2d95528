#pragma once

#include <functional>

#include <holdfast/checks/check.hpp>
#include <holdfast/checks/trees.hpp>

namespace holdfast::gate {

/// Runs the check's `setup` and then `work`, by default the check itself. Times it, masks its secrets, and
/// turns a failed `setup`, a thrown Error or an interrupt into a finding.
report::Check execute(const checks::Check& check, checks::Context& context, checks::ProjectTrees& trees,
                      const std::function<report::Check()>& work = {});

/// Gives a check that did not hold a next step, if its kind had none for it.
void ensure_next_step(report::Check& result);

/// Masks the values in all of a result's text. Output is masked as it is read; this catches the rest, such as
/// a value written into a command line or an error message.
void mask_result(report::Check& result, const std::vector<std::string>& secrets);

}  // namespace holdfast::gate
