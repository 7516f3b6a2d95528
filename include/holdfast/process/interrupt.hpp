#pragma once

namespace holdfast::process {

/// From now on INT, TERM, HUP and QUIT end the running children instead of this process, so that it can still
/// write its reports. A second signal skips the children's grace period. A closed pipe becomes a write error.
void catch_interrupts();
/// The first signal caught; 0 if none.
int interrupt_signal();

}  // namespace holdfast::process
