#include "engine/git/status.hpp"

#include <algorithm>
#include <future>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"

namespace holdfast::git {
namespace {

namespace fs = std::filesystem;

constexpr unsigned file_mode = 0100644;
constexpr unsigned program_mode = 0100755;
/// Their paths go on a command line, and each is read twice.
constexpr std::size_t most_plain_files = 200;
constexpr std::uintmax_t largest_plain_file = 4 << 20;

/// "1 XY SUB MODE MODE MODE ID ID PATH" gives the commit's, the index's and the disk's; a conflict has two
/// more fields, and an untracked path only "?".
ListedPath read_listed(std::string_view line) {
  const char kind = line.at(0);
  std::vector<std::string> fields(kind == '1' ? 8 : kind == 'u' ? 10 : 1);
  for (auto& field : fields) {
    field = line.substr(0, line.find(' '));
    line = line.substr(field.size() + 1);
  }
  ListedPath listed{.path = std::string(line.substr(0, line.size() - (line.ends_with('/') ? 1 : 0)))};
  if (kind == '?') return listed;
  listed.in_index = fields.at(1).at(0);
  listed.on_disk = fields[1].at(1);
  listed.is_ordinary = kind == '1' && fields[2].starts_with('N');
  if (!listed.is_ordinary) return listed;
  const auto mode_in = [&](std::size_t field) {
    return static_cast<unsigned>(std::stoul(fields[field], nullptr, 8));
  };
  if (mode_in(3) != 0) listed.committed = {mode_in(3), fields[6]};
  if (mode_in(4) != 0) listed.staged = {mode_in(4), fields[7]};
  listed.mode_on_disk = mode_in(5);
  return listed;
}

/// By SHA-1 or by SHA-256.
bool is_empty_blob(const Entry& entry) {
  return entry.id.starts_with("e69de29bb2d1d643") || entry.id.starts_with("473a0f4c3be8a936");
}

/// The mode under which git would store the file. None if that takes its settings to tell, or if it might
/// change the line ends.
std::optional<unsigned> plain_mode(const fs::path& root, const ListedPath& listed) {
  std::error_code error;
  const auto file = root / listed.path;
  const auto status = fs::symlink_status(file, error);
  if (!fs::is_regular_file(status) || fs::file_size(file, error) > largest_plain_file) return std::nullopt;
  const bool is_untracked = listed.on_disk == '?';
  if (is_untracked ? (status.permissions() & fs::perms::owner_exec) != fs::perms::none
                   : listed.on_disk != 'M' ||
                         (listed.mode_on_disk != file_mode && listed.mode_on_disk != program_mode))
    return std::nullopt;
  try {
    if (contains(store::read_file(file, largest_plain_file), "\r")) return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // git will say what is wrong with it
  }
  return is_untracked ? file_mode : listed.mode_on_disk;
}

Program::Words with_paths(Program::Words words, const Program::Words& paths) {
  words.emplace_back("--");
  words.insert(words.end(), paths.begin(), paths.end());
  return words;
}

/// The id of each file's bytes. None if an attribute would have git store other bytes for any of them.
std::optional<Program::Words> plain_ids(const Program& git, const Program::Words& paths) {
  if (paths.empty()) return Program::Words{};
  // hash-object could apply the attributes itself, but would miss those that are only in the index.
  auto attributes = std::async(std::launch::async, [&] {
    return git.items(with_paths({"check-attr", "-z", "filter", "ident", "working-tree-encoding"}, paths),
                     '\0');
  });
  const auto ids = git.items(with_paths({"hash-object", "--no-filters"}, paths), '\n');
  // Each answer is a path, an attribute and its value.
  const auto answers = attributes.get();
  if (!ids || ids->size() != paths.size() || !answers || answers->size() != 9 * paths.size())
    return std::nullopt;
  for (std::size_t at = 2; at < answers->size(); at += 3) {
    if ((*answers)[at] != "unspecified") return std::nullopt;
  }
  return *ids;
}

}  // namespace

std::vector<ListedPath> list_status(const Program& git) {
  const auto lines = git.items(
      {"status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"},
      '\0');
  std::vector<ListedPath> listed;
  for (const auto& line : *lines) {
    // The user's settings can add headers, such as the count of stashes.
    if (!line.starts_with('#')) listed.push_back(read_listed(line));
  }
  return listed;
}

std::optional<Entries> plain_changes(const Program& git, const std::vector<ListedPath>& listed) {
  Entries committed;
  Entries changes;
  Program::Words to_hash;
  for (const auto& each : listed) {
    // A path that was only marked with `git add -N` is listed as if an empty file had been committed.
    if (!each.is_ordinary || each.path.ends_with(".gitattributes") ||
        (each.on_disk == 'D' && is_empty_blob(each.staged)))
      return std::nullopt;
    if (each.committed.mode != 0) committed[each.path] = each.committed;
    if (each.on_disk == '.' || each.on_disk == 'D') {
      changes.try_emplace(each.path, each.on_disk == '.' ? each.staged : Entry{});
      continue;
    }
    const auto mode = to_hash.size() < most_plain_files ? plain_mode(git.folder(), each) : std::nullopt;
    if (!mode) return std::nullopt;
    changes[each.path].mode = *mode;
    to_hash.push_back(each.path);
  }
  const auto ids = plain_ids(git, to_hash);
  if (!ids) return std::nullopt;
  for (std::size_t at = 0; at < to_hash.size(); ++at) changes[to_hash[at]].id = (*ids)[at];
  std::erase_if(changes, [&](const auto& change) { return change.second == committed[change.first]; });
  return changes;
}

}  // namespace holdfast::git
