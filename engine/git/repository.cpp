#include "engine/git/repository.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/git/program.hpp"
#include "engine/process/system.hpp"

namespace holdfast::git {
namespace {

namespace fs = std::filesystem;

constexpr int most_links_followed = 8;

/// Searched for here, so that libgit2 is not started outside a repository.
std::optional<fs::path> find_root(const fs::path& start) {
  const auto listed = process::environment_value("GIT_CEILING_DIRECTORIES").value_or("");
  const auto ceilings = split(listed, ':');
  std::error_code unreadable;
  for (auto folder = fs::weakly_canonical(fs::absolute(start), unreadable);; folder = folder.parent_path()) {
    if (fs::is_regular_file(folder / ".git", unreadable) || fs::exists(folder / ".git/HEAD", unreadable) ||
        unreadable == std::errc::permission_denied) {
      return folder.has_filename() ? folder : folder.parent_path();
    }
    if (!folder.has_relative_path() || std::ranges::count(ceilings, folder.parent_path().native()) != 0) {
      return std::nullopt;
    }
  }
}

PathTest own_test(const fs::path& root, const OwnPaths& own) {
  // Each is relative and between slashes. The root itself, as in `--out .`, becomes "/./" and hides nothing.
  std::vector<std::string> prefixes;
  for (const auto& path : own) {
    std::error_code unreadable;
    prefixes.push_back("/" + (fs::weakly_canonical(path, unreadable).lexically_relative(root) / "").string());
  }
  std::erase(prefixes, "/");
  return [prefixes](const std::string& path) {
    const auto enclosed = "/" + path + "/";
    return contains(enclosed, "/.holdfast/") || std::ranges::any_of(prefixes, [&](const std::string& prefix) {
             return enclosed.starts_with(prefix);
           });
  };
}

/// The format is part of every record, and docs/sides.md states it.
std::string digest_of(const Entries& changes) {
  digest::Sha256 sum;
  for (const auto& [path, entry] : changes) {
    sum.update(fmt::format("{:06o} {}\t{}{}", entry.mode, entry.id, path, '\0'));
  }
  return sum.finish();
}

}  // namespace

auto Repository::ask(auto question, const auto&... arguments) const {
  try {
    if (library_) return (*library_.*question)(arguments...);
  } catch (const std::runtime_error&) {
    // git knows more kinds of repository, and words the failure if there is one.
  }
  try {
    return (*program_.*question)(arguments...);
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
  }
}

std::optional<Repository> Repository::discover(const fs::path& folder) {
  const auto root = find_root(folder);
  if (!root) return std::nullopt;
  Repository repository;
  repository.root_ = *root;
  repository.library_ = library_reader(*root);
  repository.program_ = program_reader(*root);
  if (!repository.library_) {
    // git makes its own check of ownership, and knows more ways in which the user may have allowed this one.
    const auto top = Program(*root).run({"rev-parse", "--show-toplevel"});
    if (!top) throw Error("cannot read the repository: " + top.error());
  }
  return repository;
}

GitState Repository::state(const OwnPaths& own) const {
  GitState state;
  try {
    state = ask(&Reader::head);
    const auto changes = ask(&Reader::uncommitted, own_test(root(), own));
    state.dirty = !changes.empty();
    if (!changes.empty()) state.diff_sha256 = digest_of(changes);
  } catch (const Error& error) {
    state.problem = error.what();
  }
  return state;
}

std::string Repository::uncommitted_patch(const OwnPaths& own) const {
  return staged_patch(root(), own_test(root(), own));
}

Result<std::string> Repository::resolve(std::string_view revision) const {
  const Failure unknown{fmt::format("'{}' names no commit in this repository", revision)};
  if (revision.empty() || revision.starts_with('-') || revision.starts_with('^')) return unknown;
  try {
    return ask(&Reader::resolve, std::string(revision));
  } catch (const Error&) {
    return unknown;
  }
}

std::vector<std::string> Repository::parents(const std::string& commit) const {
  constexpr std::string_view label = "parent ";
  const auto text = ask(&Reader::object, "commit", commit);
  std::vector<std::string> found;
  for (const auto line : split_lines(text)) {
    if (line.empty()) break;
    if (line.starts_with(label)) found.emplace_back(line.substr(label.size()));
  }
  return found;
}

std::string Repository::subject(const std::string& commit) const {
  const auto text = ask(&Reader::object, "commit", commit);
  const auto message = trim(std::string_view(text).substr(std::min(text.find("\n\n"), text.size())));
  return std::string(trim(message.substr(0, message.find('\n'))));
}

std::string Repository::real_path(const std::string& commit, const std::string& path) const {
  fs::path wanted = fs::path(path).lexically_normal();
  for (int links = 0; links <= most_links_followed; ++links) {
    if (wanted.empty() || wanted.is_absolute() || *wanted.begin() == "..") break;
    // From the whole path upwards, since nearly every path is a plain file.
    fs::path known = wanted;
    Entry entry;
    while (!known.empty() && known != "." && (entry = ask(&Reader::entry, commit, known.string())).mode == 0)
      known = known.parent_path();
    if (entry.mode != link_mode) return wanted;
    const auto target = known.parent_path() / ask(&Reader::object, "blob", entry.id);
    wanted = (target / wanted.lexically_relative(known)).lexically_normal();
    if (!wanted.has_filename()) wanted = wanted.parent_path();
  }
  return "";
}

std::vector<std::string> Repository::with_aliases(const std::string& commit,
                                                  std::vector<std::string> paths) const {
  std::multimap<std::string, std::string> links_to;
  for (const auto& [path, entry] : ask(&Reader::tree, commit)) {
    if (entry.mode == link_mode) links_to.emplace(real_path(commit, path), path);
  }
  // A link to a folder that holds it would give names without end, so only two links are followed in a row.
  for (std::size_t round = 0, begin = 0; round < 2 && !links_to.empty(); ++round) {
    for (const auto end = paths.size(); begin < end; ++begin) {
      const std::string path = paths[begin];
      for (auto cut = path.size(); cut != std::string::npos && cut > 0; cut = path.rfind('/', cut - 1)) {
        const auto [first, last] = links_to.equal_range(path.substr(0, cut));
        for (auto link = first; link != last; ++link) paths.push_back(link->second + path.substr(cut));
      }
    }
  }
  return paths;
}

std::optional<std::string> Repository::read(const std::string& commit, const std::string& path) const {
  const auto real = real_path(commit, path);
  const auto entry = real.empty() ? Entry{} : ask(&Reader::entry, commit, real);
  if (entry.mode == 0 || entry.mode == submodule_mode) return std::nullopt;
  return ask(&Reader::object, "blob", entry.id);
}

std::vector<std::string> Repository::files(const std::string& commit) const {
  std::vector<std::string> paths;
  for (const auto& entry : ask(&Reader::tree, commit)) paths.push_back(entry.first);
  return paths;
}

bool Repository::tracks(const std::string& path) const {
  const auto normal = fs::path(path).lexically_normal();
  if (normal.empty() || normal.is_absolute() || *normal.begin() == "..") return false;
  return ask(&Reader::tracks, normal.string());
}

Result<std::string> Repository::tracked_changes() const {
  auto patch = Program(root()).run({"diff-index", "--binary", "--ignore-submodules=untracked", "HEAD"});
  return patch && !patch->empty() ? digest::sha256(*patch) : patch;
}

std::vector<std::string> Repository::changed_since(const std::string& commit, const OwnPaths& own) const {
  auto now = ask(&Reader::uncommitted, own_test(root(), own));
  if (const auto head = ask(&Reader::head).commit) now.merge(ask(&Reader::tree, *head));
  auto before = ask(&Reader::tree, commit);
  for (const auto& each : before) now.try_emplace(each.first);

  std::set<std::string> paths;
  for (const auto& [path, entry] : now) {
    const Entry& old = before[path];
    if (entry == old) continue;
    paths.insert(path);
    // A pattern such as "vendor/lib/**/*.c" must notice that the submodule moved.
    if (entry.mode == submodule_mode && fs::exists(root() / path / ".git")) {
      const auto inner = *discover(root() / path);
      const bool comparable = old.mode == submodule_mode && inner.resolve(old.id);
      for (const auto& file : comparable ? inner.changed_since(old.id, own) : inner.files(entry.id))
        paths.insert(fs::path(path) / file);
    }
  }
  return {paths.begin(), paths.end()};
}

std::optional<GitState> describe(const fs::path& folder, const OwnPaths& own) try {
  const auto repository = Repository::discover(folder);
  return repository ? std::optional(repository->state(own)) : std::nullopt;
} catch (const std::runtime_error& error) {
  return GitState{.problem = error.what()};
}

}  // namespace holdfast::git
