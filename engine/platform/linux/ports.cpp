#include "engine/process/ports.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "engine/base/integer.hpp"
#include "engine/platform/linux/descriptor.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::process {
namespace {

sockaddr_in loopback(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

bool connects(int family, const auto& address) {
  const store::Descriptor client(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{1, 0};
  setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

/// Each as "socket:[INODE]", among its other open files.
std::set<std::string> files_open_in(int group) {
  namespace fs = std::filesystem;
  std::set<std::string> files;
  std::error_code gone;
  for (const auto& process : fs::directory_iterator("/proc", gone)) {
    const auto pid = parse_integer(process.path().filename().native(), 1, std::numeric_limits<int>::max());
    if (!pid || getpgid(*pid) != group) continue;
    for (fs::directory_iterator file(process.path() / "fd", gone), end; file != end; file.increment(gone))
      files.insert(fs::read_symlink(file->path(), gone));
  }
  return files;
}

}  // namespace

int free_port() {
  const store::Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0)
    throw Error(fmt::format("cannot find a free port on loopback: {}", std::strerror(errno)));
  return ntohs(address.sin_port);
}

bool accepts_connections(int port) {
  // A server that listens on "localhost" may have only the second.
  return connects(AF_INET, loopback(port)) ||
         connects(AF_INET6, sockaddr_in6{AF_INET6, loopback(port).sin_port, 0, in6addr_loopback, 0});
}

std::set<int> listening_ports(int group) {
  // The columns are the slot, the address, the peer, the state (0A is LISTEN), five others and the inode.
  static const Regex listening(R"(^\s*\d+: \w+:(\w{4}) \S+ 0A(?: +\S+){5} +(\d+))");
  std::set<int> ports;
  const auto files = group == 0 ? std::set<std::string>{} : files_open_in(group);
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream rows(table);
    for (std::string row; !files.empty() && std::getline(rows, row);) {
      const auto match = listening.find(row);
      if (!match.empty() && files.contains(fmt::format("socket:[{}]", match[2])))
        ports.insert(std::stoi(std::string(match[1]), nullptr, 16));
    }
  }
  return ports;
}

}  // namespace holdfast::process
