#pragma once
// libgit2's start-up, errors and handles. Not installed: include it from this folder's .cpp files only.

#include <memory>
#include <string>

#include <git2.h>

#include <holdfast/base/result.hpp>

namespace holdfast::git {

/// Put off until first use, because libgit2 parses every CA certificate of the system as it starts.
inline void start_library() { [[maybe_unused]] static const int started = git_libgit2_init(); }

inline void require(int status) {
  if (status >= 0) return;
  const git_error* error = git_error_last();
  throw Error(std::string("libgit2: ") + (error != nullptr ? error->message : "unknown error"));
}

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Calls one of the functions that return a new handle through their first argument.
template <typename T, typename Make, typename... Arguments>
Owned<T> acquire(void (*release)(T*), Make make, Arguments... arguments) {
  T* handle = nullptr;
  require(make(&handle, arguments...));
  return {handle, release};
}

}  // namespace holdfast::git
