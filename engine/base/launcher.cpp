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
  std::unordered_map<std::string_view, std::size_t> first_lines;
  bool any = false;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const auto start = lines[line].substr(0, 120);
    if (!prefix.found_in(start)) continue;
    const auto match = prefix.find(start);
    const bool certain = !match[1].empty();
    const auto [first, is_new] = first_lines.try_emplace(match[0], line);
    if (is_new && !certain) continue;
    found.lengths[line] = found.lengths[first->second] = match[0].size();
    found.certain |= certain;
    any = true;
  }
  return any ? found : LauncherPrefixes{};
}

}  // namespace holdfast
