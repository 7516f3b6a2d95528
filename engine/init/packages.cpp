// Which of a repository's packages use which.
#include <algorithm>

#include <fmt/format.h>

#include "engine/init/suites.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

bool is_within(const std::string& path, const std::string& folder) {
  return folder.empty() || (path + "/").starts_with(folder + "/");
}

/// Its name as any language spells it, or a relative path to it.
Regex mention_of(const Package& package) {
  static const Regex joiner(R"([^A-Za-z0-9]+)");
  const auto loosely = [](const std::string& name) { return joiner.replace_all(name, "[^A-Za-z0-9]+"); };
  return Regex(fmt::format(R"((?i)(?:^|\W){}\b|\.\./(?:[\w.-]+/)*{}\b)",
                           loosely(package.name.substr(package.name.starts_with('@') ? 1 : 0)),
                           loosely(name_of(package.folder))));
}

}  // namespace

/// A package may import another that it does not declare, so any mention in its code counts.
std::vector<std::vector<std::string>> unrelated_folders(const Sources& sources,
                                                        const std::vector<Package>& packages) {
  static const Regex is_code(R"(\.(?:[cm]?[jt]sx?|vue|svelte|astro|json|py[ix]?|toml|cfg|txt|rs|go|mod)$)");
  std::vector<Regex> mentions;
  std::ranges::transform(packages, std::back_inserter(mentions), mention_of);
  std::vector<std::set<std::size_t>> uses(packages.size());
  for (const auto& path : sources.paths()) {
    const auto depth = [&](const Package& each) {
      return is_within(path, each.folder) ? each.folder.size() + 1 : 0;
    };
    const auto owner = std::ranges::max_element(packages, {}, depth);
    if (depth(*owner) == 0 || !is_code.found_in(path)) continue;
    const std::string text = sources.text(path);
    auto& used = uses[static_cast<std::size_t>(owner - packages.begin())];
    for (std::size_t other = 0; other < packages.size(); ++other) {
      if (!used.contains(other) && mentions[other].found_in(text)) used.insert(other);
    }
  }
  std::vector<std::vector<std::string>> unrelated;
  for (std::size_t own = 0; own < packages.size(); ++own) {
    std::vector<std::size_t> needed{own};
    for (std::size_t next = 0; next < needed.size(); ++next) {
      for (const std::size_t other : uses[needed[next]]) {
        if (std::ranges::count(needed, other) == 0) needed.push_back(other);
      }
    }
    auto& folders = unrelated.emplace_back();
    for (const auto& other : packages) {
      if (std::ranges::none_of(
              needed, [&](std::size_t each) { return is_within(packages[each].folder, other.folder); }))
        folders.push_back(other.folder);
    }
  }
  return unrelated;
}

}  // namespace holdfast::gate::init
