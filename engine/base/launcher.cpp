#include "engine/base/launcher.hpp"

#include <unordered_map>

#include <holdfast/base/regex.hpp>

namespace holdfast {

LauncherPrefixes launcher_prefixes(const std::vector<std::string_view>& lines) {
  // sbt and Maven, Docker Compose, and a log's time; then Ant, mpirun, CTest, Turborepo, Lerna and pnpm.
  static const Regex prefix(
      R"(^(?:(\[(?i:info|warn|warning|error|debug|success)\]|[\w.-]+[-_]\d+ +\||)"
      R"(\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?)|)"
      R"( *\[[\w@/.,:#-]{1,60}\](?:<std\w+>)?:?|[\w.-]{1,60} +\||[\w@/.-]{1,60}(?:[: ][\w@/.:-]{1,40})?:)(?: |$))");
  LauncherPrefixes found{.lengths = std::vector<std::size_t>(lines.size())};
  std::unordered_map<std::string_view, int> uses;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto start = lines[at].substr(0, 120);
    if (!prefix.found_in(start)) continue;
    const auto match = prefix.find(start);
    found.lengths[at] = match[0].size();
    found.certain |= !match[1].empty();
    uses[match[0]] += match[1].empty() ? 1 : 2;
  }
  bool any = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    auto& length = found.lengths[at];
    if (length > 0 && uses[lines[at].substr(0, length)] < 2) length = 0;
    any |= length > 0;
  }
  return any ? found : LauncherPrefixes{};
}

}  // namespace holdfast
