#pragma once

#include "engine/checks/bench/profile/paths.hpp"

namespace holdfast::checks::bench::profile {

/// Keeps one check's profiles as their profilers wrote them, in place of those of its last explanation.
class RawFiles {
 public:
  RawFiles(const CheckConfig& common, const Context& context);

  /// Returns the copies' paths, from the current folder if they are below it; none if they cannot be written.
  Sides<std::string> keep(const std::string& number, const Sides<std::filesystem::path>& files);

 private:
  std::filesystem::path folder_;
  bool is_in_project_ = false;
  int kept_ = 0;
};

}  // namespace holdfast::checks::bench::profile
