#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace holdfast {

/// Something the user can put right. The message names the cause and, where there is one, the remedy.
/// Thrown while a check runs it makes the check `untrusted`; anywhere else it is a usage error.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Failure {
  std::string message;
};

/// A value, or the reason why there is none. Reading the value of a failure throws that reason as an Error.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Failure failure) : state_(std::move(failure)) {}

  explicit operator bool() const { return state_.index() == 0; }
  const std::string& error() const { return std::get<Failure>(state_).message; }

  T& operator*() & { return value_of(*this); }
  T&& operator*() && { return std::move(value_of(*this)); }
  const T& operator*() const& { return value_of(*this); }
  T* operator->() { return &value_of(*this); }
  const T* operator->() const { return &value_of(*this); }

 private:
  static auto& value_of(auto& self) {
    if (!self) throw Error(self.error());
    return std::get<0>(self.state_);
  }

  std::variant<T, Failure> state_;
};

}  // namespace holdfast
