#pragma once

#include <array>
#include <cerrno>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <holdfast/base/result.hpp>

namespace holdfast::store {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { close(); }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

/// Shared while a child is started. Only Linux can make a pipe or a socket that closes on exec from the
/// first.
inline std::shared_mutex inheritance_mutex;

/// Calls `open`, which gives new descriptors, so that no child ever inherits one.
auto uninherited(const auto& open) {
  const std::lock_guard lock(inheritance_mutex);
  const auto descriptors = open();
  for (const int each : descriptors) fcntl(each, F_SETFD, FD_CLOEXEC);
  return descriptors;
}

struct Pipe {
  explicit Pipe(int flags = 0) {
    const auto ends = uninherited([] {
      std::array<int, 2> made{};
      if (pipe(made.data()) != 0)
        throw Error("cannot make a pipe: " + std::generic_category().message(errno));
      return made;
    });
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
    for (const int end : ends) {
      if (flags != 0) fcntl(end, F_SETFL, flags);
    }
  }

  Descriptor reader;
  Descriptor writer;
};

}  // namespace holdfast::store
