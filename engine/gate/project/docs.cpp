#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/markdown/quotes.hpp"

namespace holdfast::gate {
namespace {

/// A glob is not meant for another branch's worktree, or a dependency's docs.
void drop_ignored(std::vector<std::string>& paths, const Files& files) {
  const auto listed = files.ignored ? files.ignored() : std::vector<std::string>{};
  const std::set<std::string, std::less<>> ignored(listed.begin(), listed.end());
  std::erase_if(paths, [&](std::string_view path) {
    for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
      if (ignored.contains(path.substr(0, slash + 1))) return true;
    }
    return ignored.contains(path);
  });
}

std::set<std::string> doc_paths(const config::Value& docs, const Files& files) {
  std::set<std::string> paths;
  if (!docs) {
    for (const char* name :
         {"README.md", "Readme.md", "readme.md", "ReadMe.md", "README.MD", "README.markdown"}) {
      if (files.read(name)) return {name};
    }
  }
  bool has_glob = false;
  for (const auto& item : docs.items()) {
    const auto pattern = item.text();
    if (!pattern) continue;
    const bool is_glob = contains(*pattern, "*");
    auto found = files.glob(*pattern);
    if (is_glob) drop_ignored(found, files);
    // A doc that was renamed would otherwise take its promises with it, unnoticed.
    if (!is_glob && found.empty()) item.error(fmt::format("there is no file {}", *pattern));
    paths.insert(found.begin(), found.end());
    has_glob |= is_glob;
  }
  if (paths.empty() && has_glob) docs.error("no file matches, so no quoted number would be checked");
  return paths;
}

/// The checks of the other configurations in the project's folder, which share its docs.
std::set<std::string> neighbouring_checks(const Files& files, const Project& project) {
  std::set<std::string> names;
  for (const auto& path : files.glob("*.y*ml")) {
    if (path == project.file_name) continue;
    try {
      const config::Document other(path, files.read(path).value_or(""));
      const config::ErrorSink ignore = [](const Place& /*place*/, const std::string& /*message*/) {};
      for (const auto& check : config::Value(ignore, other.root(), "", {})["checks"].entries())
        names.insert(check.key());
    } catch (const Error&) {
      continue;  // it is some other program's file
    }
  }
  return names;
}

/// Returns the problem, if the quote cannot be attached.
std::optional<std::string> attach(const numbers::Quote& quote, const std::string& path, const Place& place,
                                  Project& project) {
  const auto entry = std::ranges::find_if(
      project.entries, [&](const Entry& each) { return each.check->common().name == quote.check; });
  if (entry == project.entries.end()) return project.suggest(quote.check);
  if (!entry->check->add_quote(quote, path, place))
    return fmt::format("'{}' is a {} check, which has no numbers", quote.check, entry->check->kind());
  if (entry->docs.empty() || entry->docs.back() != path) entry->docs.push_back(path);
  ConfigValue& value = entry->values[fmt::format("{} as quoted in {}", quote.number, path)];
  const std::string words = fmt::format("{} {} {}", quote.digits, quote.quoted.unit, quote.bound);
  value.value.append(value.value.empty() ? "" : ", ").append(trim(words));
  value.place = place;
  return std::nullopt;
}

}  // namespace

void attach_quotes(const config::Value& docs, const Files& files, config::Document& document,
                   Project& project) {
  std::optional<std::set<std::string>> neighbours;
  for (const auto& path : doc_paths(docs, files)) {
    const std::string text = files.read(path).value_or("");
    const std::string file = std::filesystem::path(project.prefix + path).lexically_normal();
    if (!is_utf8_text(text)) {
      if (contains(lower(replace_all(text, {"\0", 1}, "")), "holdfast:"))
        document.problems().add(
            {file, 1, 1}, "this doc is not in UTF-8, so its figures cannot be read: save it as UTF-8", text);
      continue;
    }
    const auto found = markdown::find_quotes(text);
    for (auto& entry : project.entries) {
      for (const auto& example : found.in_code_blocks) {
        if (example.check == entry.check->common().name)
          entry.markers_in_code.push_back({file, example.line, example.column});
      }
    }
    for (const auto& problem : found.problems)
      document.problems().add({file, problem.line, problem.column}, problem.message, text);
    for (const auto& quote : found.quotes) {
      if (project.find(quote.check) == nullptr) {
        if (!neighbours) neighbours = neighbouring_checks(files, project);
        if (neighbours->contains(quote.check)) continue;
      }
      const Place place{file, quote.line, quote.column};
      if (const auto problem = attach(quote, path, place, project))
        document.problems().add(place, *problem, text);
    }
  }
  if (!document.problems().empty()) return;
  // Only now is it known whether a doc uses a number that has no rule of its own.
  for (const auto& entry : project.entries) {
    for (const auto& problem : entry.check->problems()) document.error(problem.place, problem.message);
  }
}

}  // namespace holdfast::gate
