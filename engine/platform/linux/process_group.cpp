// What /proc shows of a process group.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "engine/base/integer.hpp"
#include "engine/platform/posix/native.hpp"
#include "engine/process/ports.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::process {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> members_of(int group) {
  std::set<fs::path> members;
  std::error_code gone;
  for (const auto& process : fs::directory_iterator("/proc", gone)) {
    const auto pid = parse_integer(process.path().filename().native(), 1);
    if (pid && getpgid(*pid) == group) members.insert(process.path());
  }
  return members;
}

/// Each as "socket:[INODE]", among its other open files.
std::set<std::string> files_open_in(int group) {
  std::set<std::string> files;
  std::error_code gone;
  for (const auto& process : members_of(group)) {
    for (fs::directory_iterator file(process / "fd", gone), end; file != end; file.increment(gone))
      files.insert(fs::read_symlink(file->path(), gone));
  }
  return files;
}

/// A main thread that has left others running shows the same state.
bool is_zombie(const fs::path& process) {
  std::ifstream status(process / "status");
  int signs = 0;
  for (std::string line; std::getline(status, line);)
    signs += line.starts_with("State:\tZ") || line == "Threads:\t1" ? 1 : 0;
  return signs == 2;
}

}  // namespace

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

bool holdfast::native::has_only_zombies(pid_t group) {
  const auto members = process::members_of(group);
  // One of them may have forked just before it exited.
  return !members.empty() && std::ranges::all_of(members, process::is_zombie) &&
         members == process::members_of(group);
}
