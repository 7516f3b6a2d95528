#pragma once
// Children live in process groups of their own, so a KILL to holdfast's group misses them. The warden is a
// small process that sleeps until holdfast has gone, however it went, then kills those groups and removes the
// scratch folder.

#include <sys/types.h>

#include <atomic>
#include <filesystem>

namespace holdfast::process {

/// A place in the warden's list, in memory shared with it.
class Ward {
 public:
  Ward();
  ~Ward();
  Ward(const Ward&) = delete;
  Ward& operator=(const Ward&) = delete;

  /// Safe between vfork and exec, which leaves no moment at which a child is running but not listed.
  void watch(pid_t group) const { slot_->store(group); }
  /// Leaves the group listed until holdfast ends.
  void keep() { slot_ = nullptr; }

 private:
  std::atomic<pid_t>* slot_ = nullptr;
};

}  // namespace holdfast::process
