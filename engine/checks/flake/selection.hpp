#pragma once
// How each runner is told to run only some tests.

#include <holdfast/checks/flake/presets.hpp>

namespace holdfast::checks::flake {

using Tests = std::vector<TestName>;

Words select_googletest(const Tests& tests);
Words select_catch2(const Tests& tests);
Words select_ctest(const Tests& tests);
Words select_pytest(const Tests& tests);
Words select_go(const Tests& tests);
Words select_node(const Tests& tests);
/// `words` with its placeholders filled in.
Words select_by_template(const Words& words, const Tests& tests);

// These runners would run more than both the user's filter and the selection allow. Selected tests come from
// runs under the user's filter, so that can go.
void narrow_catch2(Words& command, Words& selection);
void narrow_go(Words& command, Words& selection);
void narrow_node(Words& command, Words& selection);

}  // namespace holdfast::checks::flake
