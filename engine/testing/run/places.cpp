#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

namespace fs = std::filesystem;

/// Go and Java name a file without its folder, which `group`, the test's package or class, gives.
std::string with_folder(const std::string& file, const std::string& group) {
  if (contains_any(file, "/\\")) return replace_all(file, "\\", "/");
  if (!file.ends_with(".java")) return file.ends_with(".go") ? group + "/" + file : file;
  return "src/test/java/" + replace_all(group.substr(0, group.rfind('.')), ".", "/") + "/" + file;
}

/// Relative to `top`; empty if there is no such file under it.
std::string existing(const fs::path& path, const fs::path& top) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  const auto inside = fs::weakly_canonical(path, ignored).lexically_relative(top);
  return inside.empty() || *inside.begin() == ".." ? "" : inside.generic_string();
}

/// A path from another machine, or from a build folder, ends with the path that the file has here.
std::string find_tail(std::string_view path, const fs::path& cwd, const fs::path& top) {
  if (std::error_code ignored; path.starts_with('/') && fs::exists(path, ignored)) return existing(path, top);
  for (std::size_t slash = 0; slash != std::string_view::npos; path.remove_prefix(slash + 1)) {
    for (const auto& root : {cwd, top}) {
      if (auto found = existing(root / path, top); !found.empty()) return found;
    }
    slash = path.find('/');
  }
  return "";
}

}  // namespace

void locate_tests(std::vector<TestTally>& tests, const fs::path& cwd, const fs::path& top) {
  std::error_code ignored;
  const fs::path real_top = fs::weakly_canonical(top, ignored);
  std::unordered_map<std::string, std::string> files;  // by their spelling, which many tests share
  for (auto& test : tests) {
    if (test.place == Place{} && test.failures.empty()) continue;
    std::vector<Place> candidates{std::exchange(test.place, {})};
    for (const auto& [signature, failure] : test.failures) {
      const auto mentioned = testreports::mentioned_places(failure.detail);
      candidates.insert(candidates.end(), mentioned.begin(), mentioned.end());
    }
    for (const auto& candidate : candidates) {
      if (candidate.file.empty() || test.place.line > 0) continue;
      const auto [entry, is_new] = files.try_emplace(with_folder(candidate.file, test.name.group));
      auto& [spelling, file] = *entry;
      if (is_new) file = find_tail(spelling, cwd, real_top);
      if (!file.empty() && (test.place.file.empty() || test.place.file == file))
        test.place = {file, candidate.line};
    }
  }
}

}  // namespace holdfast::checks::flake
