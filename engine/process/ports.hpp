#pragma once
// TCP ports on loopback.

#include <set>

namespace holdfast::process {

/// One that nothing uses now. Throws an Error if there is none.
int free_port();
bool accepts_connections(int port);
/// Those on which the processes of this group listen.
std::set<int> listening_ports(int group);

}  // namespace holdfast::process
