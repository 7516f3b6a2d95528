#include "engine/platform/posix/cleanup.hpp"

#include <climits>
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "engine/platform/posix/native.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::process {
namespace {

constexpr pid_t free_slot = 0;
constexpr pid_t reserved_slot = -1;

struct CleanupList {
  std::array<std::atomic<pid_t>, 1024> groups;
  std::array<char, PATH_MAX> scratch;
};

void clean_up(const CleanupList& list) {
  for (const auto& group : list.groups) {
    if (group > 0) kill(-group, SIGKILL);
  }
  // A process that has just been killed may finish one more write.
  for (int tries = 0; list.scratch[0] != 0 && !store::remove_tree(list.scratch.data()) && tries < 5; ++tries)
    usleep(20'000);
}

[[noreturn]] void await_parent(const CleanupList& list, int lifeline) {
  setsid();
  // Under another name, so that `pkill holdfast` leaves it to clear up.
  native::name_this_process("cleanup");
  // It must hold nothing open that anyone waits on: not CI's log pipe, nor a checkout's lock.
  dup2(lifeline, STDIN_FILENO);
  native::close_descriptors_from(STDOUT_FILENO);
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  clean_up(list);
  _exit(0);
}

class CleanupProcess {
 public:
  CleanupProcess() {
    void* memory =
        mmap(nullptr, sizeof(CleanupList), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED) {
      list_ = new (memory) CleanupList{};
      pid_ = fork();
    }
    if (pid_ < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
    if (pid_ == 0) await_parent(*list_, lifeline_.reader.get());
  }
  ~CleanupProcess() {
    lifeline_.writer.close();
    waitpid(pid_, nullptr, 0);
  }
  CleanupProcess(const CleanupProcess&) = delete;
  CleanupProcess& operator=(const CleanupProcess&) = delete;

  static CleanupList& list() {
    static const CleanupProcess instance;
    return *instance.list_;
  }

 private:
  store::Pipe lifeline_;
  CleanupList* list_ = nullptr;
  pid_t pid_ = -1;
};

std::filesystem::path make_scratch_folder() {
  CleanupList& list = CleanupProcess::list();
  const auto parent = std::filesystem::absolute(environment_value("TMPDIR").value_or("/tmp"));
  std::string path = parent / "holdfast-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw Error(fmt::format("cannot make a folder in {}: {}. Set TMPDIR to a writable folder",
                            parent.string(), std::strerror(errno)));
  }
  path.copy(list.scratch.data(), list.scratch.size() - 1);
  return path;
}

}  // namespace

CleanupEntry::CleanupEntry() {
  for (auto& slot : CleanupProcess::list().groups) {
    if (pid_t expected = free_slot; slot.compare_exchange_strong(expected, reserved_slot)) {
      slot_ = &slot;
      return;
    }
  }
  throw Error("more than 1024 commands are running at once");
}

CleanupEntry::~CleanupEntry() {
  if (slot_ != nullptr) slot_->store(free_slot);
}

const std::filesystem::path& scratch_folder() {
  static const std::filesystem::path folder = make_scratch_folder();
  return folder;
}

}  // namespace holdfast::process
