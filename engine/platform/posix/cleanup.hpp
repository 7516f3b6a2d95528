#pragma once
// Children live in process groups of their own, so a KILL to holdfast's group misses them. A small cleanup
// process sleeps until holdfast has gone, however it went, then kills those groups and removes the
// scratch folder.

#include <atomic>

#include <sys/types.h>

namespace holdfast::process {

/// A place in the cleanup process's list, in memory shared with it.
class CleanupEntry {
 public:
  CleanupEntry();
  ~CleanupEntry();
  CleanupEntry(const CleanupEntry&) = delete;
  CleanupEntry& operator=(const CleanupEntry&) = delete;

  /// Safe between vfork and exec, which leaves no moment at which a child is running but not listed.
  void watch(pid_t group) const { slot_->store(group); }
  /// Leaves the group listed until holdfast ends.
  void keep() { slot_ = nullptr; }

 private:
  std::atomic<pid_t>* slot_ = nullptr;
};

}  // namespace holdfast::process
