#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/checks/sides.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

/// As at the start of a word, after `NAME=`, `-I` or `file://`, or in a list.
bool may_start_path(std::string_view before) {
  static const Regex lead(R"re((?:(?:^|[ \t\n=:,;"'(<>@])(?:-\C)?|file://)$)re");
  return lead.found_in(before);
}

bool starts_with_path(std::string_view text, std::string_view path) {
  return text.starts_with(path) &&
         (text.size() == path.size() || contains("/ \t\n:,;\"')<>|&", text.substr(path.size(), 1)));
}

}  // namespace

std::string redirected(const Tree& tree, std::string_view text) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find('/'); at != std::string_view::npos; at = text.find('/', std::max(at + 1, done))) {
    const Redirect* longest = nullptr;
    for (const auto& each : tree.redirects) {
      if (each.kind != Redirect::Kind::precedes && starts_with_path(text.substr(at), each.from) &&
          (longest == nullptr || each.from.size() > longest->from.size()))
        longest = &each;
    }
    if (longest == nullptr || !may_start_path(text.substr(0, at))) continue;
    result.append(text.substr(done, at - done)).append(longest->to);
    done = at + longest->from.size();
  }
  return result.append(text.substr(done));
}

std::string redirected_variable(const Tree& tree, std::string_view name, std::string_view value) {
  if (name == "HOME" || name == "TMPDIR") return std::string(value);
  static const Regex search_path(
      "^(?:(?:C|CLASS|GO|PYTHON)?PATH|.*(?:CONFIG|INCLUDE|LIBRARY|MODULE|NODE|PREFIX)_PATH)$");
  if (!search_path.found_in(name) && !(name.ends_with("PATH") && contains(value, ":")))
    return redirected(tree, value);
  std::vector<std::string> folders;
  for (const auto folder : split(value, ':')) {
    for (const auto& each : tree.redirects) {
      if (each.kind == Redirect::Kind::precedes && name == "PATH" && folder == each.from)
        folders.push_back(each.to);
    }
    const std::string& own = folders.emplace_back(redirected(tree, folder));
    std::error_code ignored;
    if (own != folder && !std::filesystem::exists(own, ignored) &&
        std::filesystem::is_directory(folder, ignored))
      folders.emplace_back(folder);
  }
  return join(folders, ":");
}

}  // namespace holdfast::checks
