#pragma once
// divan prints a tree, both of its results and of what it would run.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::numbers {

class DivanTree {
 public:
  explicit DivanTree(std::string_view root) : path_{std::string(root)} {}

  struct Branch {
    std::size_t depth = 0;  ///< 1 below the root
    std::string_view text{};
  };
  /// None for a line that starts no branch.
  static std::optional<Branch> branch_in(std::string_view line);

  /// Moves to a branch, and gives its path as divan's filters spell it.
  std::string enter(std::size_t depth, std::string_view name);

 private:
  std::vector<std::string> path_;
};

}  // namespace holdfast::numbers
