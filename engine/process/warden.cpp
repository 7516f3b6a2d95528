#include <holdfast/process/warden.hpp>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <climits>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include <holdfast/process/system.hpp>
#include <holdfast/store/descriptor.hpp>
#include <holdfast/store/files.hpp>

namespace holdfast::process {
namespace {

constexpr pid_t free_slot = 0;
constexpr pid_t reserved_slot = -1;

struct Ledger {
  std::array<std::atomic<pid_t>, 1024> groups;
  std::array<char, PATH_MAX> scratch;
};

void settle(const Ledger& ledger) {
  for (const auto& group : ledger.groups) {
    if (group > 0) kill(-group, SIGKILL);
  }
  // A process that has just been killed may finish one more write.
  for (int tries = 0; ledger.scratch[0] != 0 && !store::remove_tree(ledger.scratch.data()) && tries < 5;
       ++tries)
    usleep(20'000);
}

[[noreturn]] void keep_watch(const Ledger& ledger, int lifeline) {
  setsid();
  // Under another name, so that `pkill holdfast` leaves it to clear up.
  prctl(PR_SET_NAME, "warden");
  // It must hold nothing open that anyone waits on: not CI's log pipe, nor a checkout's lock.
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  settle(ledger);
  _exit(0);
}

class Warden {
 public:
  Warden() {
    void* memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED) {
      ledger_ = new (memory) Ledger{};
      pid_ = fork();
    }
    if (pid_ < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
    if (pid_ == 0) keep_watch(*ledger_, lifeline_.reader.get());
  }
  ~Warden() {
    lifeline_.writer.close();
    waitpid(pid_, nullptr, 0);
  }
  Warden(const Warden&) = delete;
  Warden& operator=(const Warden&) = delete;

  static Ledger& ledger() {
    static const Warden warden;
    return *warden.ledger_;
  }

 private:
  store::Pipe lifeline_;
  Ledger* ledger_ = nullptr;
  pid_t pid_ = -1;
};

std::filesystem::path make_scratch_folder() {
  Ledger& ledger = Warden::ledger();
  const auto parent = std::filesystem::absolute(environment_value("TMPDIR").value_or("/tmp"));
  std::string path = parent / "holdfast-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw Error(fmt::format("cannot make a folder in {}: {}. Set TMPDIR to a writable folder",
                            parent.string(), std::strerror(errno)));
  }
  path.copy(ledger.scratch.data(), ledger.scratch.size() - 1);
  return path;
}

}  // namespace

Ward::Ward() {
  for (auto& slot : Warden::ledger().groups) {
    if (pid_t expected = free_slot; slot.compare_exchange_strong(expected, reserved_slot)) {
      slot_ = &slot;
      return;
    }
  }
  throw Error("more than 1024 commands are running at once");
}

Ward::~Ward() {
  if (slot_ != nullptr) slot_->store(free_slot);
}

const std::filesystem::path& scratch_folder() {
  static const std::filesystem::path folder = make_scratch_folder();
  return folder;
}

}  // namespace holdfast::process
