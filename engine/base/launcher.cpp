#include "engine/base/launcher.hpp"

#include <unordered_map>

#include <holdfast/base/regex.hpp>

namespace holdfast {
namespace {

struct LinePrefix {
  std::size_t length = 0;
  bool certain = false;
};

LinePrefix prefix_of_line(std::string_view line) {
  // sbt and Maven, Docker Compose, and a log's time; then Ant, mpirun, CTest, Turborepo, Lerna and pnpm.
  static const Regex prefix(
      R"(^(?:(\[(?i:info|warn|warning|error|debug|success)\]|[\w.-]+[-_]\d+ +\||)"
      R"(\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?)|)"
      R"( *\[[\w@/.,:#-]{1,60}\](?:<std\w+>)?:?|[\w.-]{1,60} +\||[\w@/.-]{1,60}(?:[: ][\w@/.:-]{1,40})?:)(?: |$))");
  const auto start = line.substr(0, 120);
  const auto match = prefix.found_in(start) ? prefix.find(start) : Regex::Match();
  return match.empty() ? LinePrefix{} : LinePrefix{match[0].size(), !match[1].empty()};
}

}  // namespace

LauncherPrefixes launcher_prefixes(const std::vector<std::string_view>& lines) {
  LauncherPrefixes found{.lengths = std::vector<std::size_t>(lines.size())};
  std::unordered_map<std::string_view, std::size_t> first_lines;
  bool any = false;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const auto prefix = prefix_of_line(lines[line]);
    if (prefix.length == 0) continue;
    const auto [first, is_new] = first_lines.try_emplace(lines[line].substr(0, prefix.length), line);
    if (is_new && !prefix.certain) continue;
    found.lengths[line] = found.lengths[first->second] = prefix.length;
    found.certain |= prefix.certain;
    any = true;
  }
  return any ? found : LauncherPrefixes{};
}

}  // namespace holdfast
