#pragma once
// Where a result came from, as reports and records state it.

#include <optional>
#include <string>
#include <string_view>

namespace holdfast {

std::string_view version();

/// A line in a file. `file` is relative to the repository's root or, outside one, to the project's.
struct Place {
  std::string file{};
  int line = 0;    ///< from 1; 0 if unknown
  int column = 0;  ///< from 1; 0 if unknown
  bool operator==(const Place&) const = default;
};

struct GitState {
  std::optional<std::string> commit{};       ///< none before the first commit
  std::optional<std::string> branch{};       ///< none when detached
  std::optional<bool> dirty{};               ///< none if it could not be told; `problem` says why
  std::optional<std::string> diff_sha256{};  ///< only when dirty
  std::string problem{};
  bool operator==(const GitState&) const = default;
};

struct Machine {
  std::string platform{};
  std::string arch{};
  int cores = 0;
  std::string holdfast{};
  bool operator==(const Machine&) const = default;
};

/// The first ten digits of a commit.
inline std::string short_commit(std::string_view commit) { return std::string(commit.substr(0, 10)); }

}  // namespace holdfast
