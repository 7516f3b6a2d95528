#include "engine/base/launcher.hpp"

#include "engine/base/bytes.hpp"
#include "engine/base/name_index.hpp"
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
  // The two commonest kinds of line are spared the pattern: those with none of its marks, and "word: ".
  if (!has_any_of<"[|:">(start)) return {};
  const auto word =
      first_not_of<"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@/.-">(start);
  if (word >= 1 && word <= 60 && start.substr(word).starts_with(": ")) return {word + 2};
  if (!prefix.found_in(start)) return {};
  const auto match = prefix.find(start);
  return {match[0].size(), !match[1].empty()};
}

}  // namespace

LauncherPrefixes launcher_prefixes(const std::vector<std::string_view>& lines) {
  std::vector<std::pair<std::size_t, LinePrefix>> prefixed;
  prefixed.reserve(lines.size());
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (const auto prefix = prefix_of_line(lines[at]); prefix.length > 0) prefixed.emplace_back(at, prefix);
  }
  const auto text_of = [&](const auto& each) { return lines[each.first].substr(0, each.second.length); };
  LauncherPrefixes found{.lengths = std::vector<std::size_t>(lines.size())};
  NameIndex texts;
  texts.reserve(prefixed.size());
  std::vector<std::size_t> first_lines;
  bool any = false;
  for (std::size_t at = 0; at < prefixed.size(); ++at) {
    if (at + NameIndex::lead < prefixed.size()) texts.prefetch(text_of(prefixed[at + NameIndex::lead]));
    const auto& [line, prefix] = prefixed[at];
    const auto [number, is_new] = texts.add(text_of(prefixed[at]));
    if (is_new) first_lines.push_back(line);
    if (is_new && !prefix.certain) continue;
    found.lengths[line] = found.lengths[first_lines[number]] = prefix.length;
    found.certain |= prefix.certain;
    any = true;
  }
  return any ? found : LauncherPrefixes{};
}

}  // namespace holdfast
