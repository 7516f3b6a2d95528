#include "engine/process/ports.hpp"

#include <cstring>

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "engine/platform/posix/descriptor.hpp"

namespace holdfast::process {
namespace {

sockaddr_in loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

store::Descriptor open_socket(int family) {
  return store::Descriptor(store::uninherited([&] { return std::array{socket(family, SOCK_STREAM, 0)}; })[0]);
}

bool connects(int family, const auto& address) {
  const store::Descriptor client = open_socket(family);
  const timeval patience{1, 0};
  setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

int free_port() {
  const store::Descriptor probe = open_socket(AF_INET);
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0)
    throw Error(fmt::format("cannot find a free port on loopback: {}", std::strerror(errno)));
  return ntohs(address.sin_port);
}

bool accepts_connections(int port) {
  // A server that listens on "localhost" may have only the second.
  sockaddr_in6 second{};
  second.sin6_family = AF_INET6;
  second.sin6_port = loopback(port).sin_port;
  second.sin6_addr = in6addr_loopback;
  return connects(AF_INET, loopback(port)) || connects(AF_INET6, second);
}

}  // namespace holdfast::process
