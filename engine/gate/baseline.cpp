#include "engine/gate/baseline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::gate {

namespace {

/// The base's files, with the configuration that its generator would write.
Files generated_at_base(const Project& head, sides::ProjectSides& sides, const git::OwnPaths& own) {
  const git::Repository& repository = *sides.repository();
  const std::string commit = *sides.base_commit();
  const auto is_input = [&](const std::string& path) {
    return std::ranges::any_of(head.generator->inputs,
                               [&](const auto& glob) { return path_match(glob, path); });
  };
  const auto text =
      std::ranges::any_of(repository.changed_since(commit, own), is_input)
          ? sides.ask_base(head.generator->run, std::filesystem::weakly_canonical(head.generator->source))
          : *files_on_disk(head.root).read(head.file_name);
  Files files = files_at_commit(repository, commit, "");
  files.read = [&head, text, top = repository.root(), read = files.read](const std::string& path) {
    if (path == head.file_name) return text.empty() ? std::nullopt : std::optional(text);
    return read(std::filesystem::weakly_canonical(head.root / path).lexically_relative(top));
  };
  return files;
}

}  // namespace

Baseline::Baseline(const Project& head, bool for_paths, sides::ProjectSides& own_sides,
                   const git::OwnPaths& own)
    : head_(head) {
  // A build folder need not be in the repository of its source.
  std::optional<sides::ProjectSides> of_source;
  const auto source = head.generator ? std::filesystem::weakly_canonical(head.generator->source) : head.root;
  if (top_of(source) != top_of(head.root)) of_source.emplace(own_sides.of_folder(source));
  sides::ProjectSides& sides = of_source ? *of_source : own_sides;
  const auto& base = sides.base_commit();
  if (!base) {
    problem_ = "there is no base: " + base.error();
    return;
  }
  commit_ = *base;
  files_ = files_at_commit(*sides.repository(), commit_, head.prefix);
  try {
    if (for_paths) {
      const git::Repository& repository = *sides.repository();
      base_paths_ = repository.with_aliases(commit_, repository.files(commit_));
      changed_ = repository.with_aliases(commit_, repository.changed_since(commit_, own));
    }
    if (head.generator) files_ = generated_at_base(head, sides, own);
    project_ = load_earlier_project(head.root / head.file_name, files_);
  } catch (const Error& error) {
    problem_ = fmt::format("the base {} could not be read: {}", short_commit(commit_),
                           split_lines(error.what()).front());
  }
}

bool Baseline::any_fits(const std::vector<std::string>& paths, const std::string& pattern) const {
  const std::string from_top = std::filesystem::path(head_.prefix + pattern).lexically_normal();
  // A submodule is listed as one path, and may hold what the pattern means.
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return path_match(from_top, path) || from_top.starts_with(path + "/");
  });
}

bool Baseline::covers(const std::vector<std::string>& patterns, const std::string& path) const {
  // The last pattern that fits decides. A list that starts by leaving out starts from everything.
  bool is_covered = patterns.empty() || patterns.front().starts_with('!');
  for (const auto& pattern : patterns) {
    if (!pattern.starts_with('!')) is_covered |= any_fits({path}, pattern);
    if (pattern.starts_with('!') &&
        path_match(std::filesystem::path(head_.prefix + pattern.substr(1)).lexically_normal().native(), path))
      is_covered = false;
  }
  return is_covered;
}

std::vector<std::string> Baseline::unmatched_paths(const Entry& entry) const {
  std::vector<std::string> patterns = entry.check->common().paths;
  std::erase_if(patterns, [&](const std::string& pattern) {
    return !changed_ || pattern.starts_with('!') || any_fits(base_paths_, pattern) ||
           any_fits(*changed_, pattern);
  });
  return patterns;
}

std::optional<std::string> Baseline::reason_to_skip(const Entry& entry) const {
  const auto& paths = entry.check->common().paths;
  // A pattern that matches nothing may be a slip for one that matches the change.
  if (!changed_ || paths.empty() || !unmatched_paths(entry).empty()) return std::nullopt;
  // Any code may depend on the packages of its own folder, or of one above it.
  const auto counts = [&](const std::string& path) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const auto is_above = [&](const std::string& pattern) {
      return (head_.prefix + pattern).starts_with(folder);
    };
    return covers(paths, path) || (sides::is_manifest(path) && std::ranges::any_of(paths, is_above));
  };
  if (std::ranges::any_of(*changed_, counts)) return std::nullopt;
  for (const auto& patterns :
       {entry.check->traits().policy_files, entry.docs, std::vector{head_.file_name}}) {
    if (std::ranges::any_of(patterns, [&](const auto& pattern) { return any_fits(*changed_, pattern); }))
      return std::nullopt;
  }
  if (paths.front().starts_with('!'))
    return fmt::format("only files that `paths` leaves out changed since {}", short_commit(commit_));
  return fmt::format("nothing in {} changed since {}", join_some(paths, 3), short_commit(commit_));
}

}  // namespace holdfast::gate
