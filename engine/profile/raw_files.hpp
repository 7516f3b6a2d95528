#pragma once

#include "engine/profile/paths.hpp"

namespace holdfast::checks::bench::profile {

/// Keeps one check's profiles as their profilers wrote them, in place of those of its last explanation.
class RawFiles {
 public:
  RawFiles(const CheckConfig& common, const Context& context);

  /// Returns the copies' paths, from the current folder if they are below it; none if they cannot be written.
  /// `holds_memory` says that they have pieces of the program's memory, and so perhaps its environment.
  Sides<std::string> keep(const std::string& number, const Sides<std::filesystem::path>& files,
                          bool holds_memory);

 private:
  ProfileFolders folders_;
  std::string check_;
  int kept_ = 0;
};

}  // namespace holdfast::checks::bench::profile
