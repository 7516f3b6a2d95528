#include "engine/store/read_log.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include <poll.h>
#include <sys/inotify.h>

#include "engine/platform/posix/access_times.hpp"
#include "engine/platform/posix/descriptor.hpp"

namespace holdfast::store {
struct ReadLog::State {
  void add(const std::filesystem::path& folder) {
    const std::lock_guard lock(mutex);
    if (!obstacle.empty()) return;
    const int watch = inotify_add_watch(events.get(), folder.c_str(), IN_OPEN | IN_ONLYDIR);
    if (watch >= 0) folders[watch] = folder.native() + "/";
    if (watch < 0 && (errno == ENOSPC || errno == ENOMEM || errno == ENOSYS || errno == EPERM))
      obstacle = "the system allows too few watches (fs.inotify.max_user_watches)";
  }

  void drain() {
    const std::lock_guard lock(mutex);
    alignas(inotify_event) std::array<char, 64 << 10> buffer;
    for (ssize_t size = 0; (size = read(events.get(), buffer.data(), buffer.size())) > 0;) {
      for (const char* at = buffer.data(); at < buffer.data() + size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(at);
        at += sizeof event + event.len;
        if ((event.mask & IN_Q_OVERFLOW) != 0 && is_logging)
          obstacle = "files were opened faster than they could be noted (fs.inotify.max_queued_events)";
        if (event.len > 0 && is_logging)
          opened.insert(folders[event.wd] + event.name + ((event.mask & IN_ISDIR) != 0 ? "/" : ""));
      }
    }
  }

  /// The kernel's queue is shorter than what one run may open.
  void drain_until_closed() {
    std::array<pollfd, 2> watched{{{events.get(), POLLIN, 0}, {stop.reader.get(), POLLIN, 0}}};
    while (poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents == 0) drain();
  }

  std::set<std::string> switch_logging(bool on) {
    drain();
    const std::lock_guard lock(mutex);
    is_logging = on;
    return std::exchange(opened, {});
  }

  std::filesystem::path own;
  Skips skips;
  Descriptor events{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  Pipe stop{};
  std::thread reader{};
  mutable std::mutex mutex{};
  std::map<int, std::string> folders{};
  std::set<std::string> opened{};
  std::string obstacle{};
  bool is_logging = false;
};

ReadLog::ReadLog(const std::filesystem::path& own, const std::vector<std::filesystem::path>& others,
                 Skips skips)
    : state_(new State{own, std::move(skips)}) {
  State& state = *state_;
  if (!state.events) {
    state.obstacle = "the system allows no more watchers (fs.inotify.max_user_instances)";
    return;
  }
  auto folders = others;
  folders.push_back(own);
  for (const auto& folder : folders) {
    state.add(folder);
    walk(folder, state.skips, [&](const auto& entry) {
      if (std::error_code gone; entry.is_directory(gone)) state.add(entry.path());
    });
  }
  // Watches that are of no use would only be missed by the user's other programs.
  if (!state.obstacle.empty()) state.events.close();
  if (state.events) state.reader = std::thread(&State::drain_until_closed, &state);
}

ReadLog::~ReadLog() {
  state_->stop.writer.close();
  if (state_->reader.joinable()) state_->reader.join();
}

std::set<std::string> ReadLog::during(const std::function<void()>& work) {
  if (!state_->events) return accessed_during(state_->own, state_->skips, work);
  state_->switch_logging(true);
  work();
  return state_->switch_logging(false);
}

std::set<std::string> ReadLog::take() {
  return state_->events ? state_->switch_logging(true) : std::set<std::string>{};
}

std::string ReadLog::obstacle() const {
  const std::lock_guard lock(state_->mutex);
  return state_->obstacle;
}

}  // namespace holdfast::store
