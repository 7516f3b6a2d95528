#pragma once

#include "engine/store/read_log.hpp"

namespace holdfast::store {

/// Follows no link.
void walk(const std::filesystem::path& folder, const ReadLog::Skips& skips,
          const std::function<void(const std::filesystem::directory_entry&)>& visit);
/// The files below `own` that `work` reads. It sets their access times back first.
std::set<std::string> accessed_during(const std::filesystem::path& own, const ReadLog::Skips& skips,
                                      const std::function<void()>& work);

}  // namespace holdfast::store
