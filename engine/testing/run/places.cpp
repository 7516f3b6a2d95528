#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

namespace fs = std::filesystem;

class SourceFinder {
 public:
  SourceFinder(fs::path cwd, const fs::path& top)
      : cwd_(std::move(cwd)), top_(fs::weakly_canonical(top, ignored_)) {}

  /// Relative to the top; empty if there is no such file. `group` is the test's class or package.
  const std::string& find(const std::string& file, const std::string& group) {
    const bool bare = file.find_first_of("/\\") == std::string::npos;
    const auto [entry, is_new] = known_.try_emplace(bare ? group + "\n" + file : file);
    if (is_new) entry->second = bare ? find_in_package(file, group) : find_tail(replace_all(file, "\\", "/"));
    return entry->second;
  }

 private:
  std::string existing(const fs::path& path) {
    if (!fs::is_regular_file(path, ignored_)) return "";
    const auto inside = fs::weakly_canonical(path, ignored_).lexically_relative(top_);
    return inside.empty() || *inside.begin() == ".." ? "" : inside.generic_string();
  }

  /// A path from another machine, or from a build folder, ends with the path that the file has here.
  std::string find_tail(std::string_view path) {
    if (path.starts_with('/') && fs::exists(path, ignored_)) return existing(path);
    for (std::size_t slash = 0; slash != std::string_view::npos; path.remove_prefix(slash + 1)) {
      for (const auto& root : {cwd_, top_}) {
        if (auto found = existing(root / path); !found.empty()) return found;
      }
      slash = path.find('/');
    }
    return "";
  }

  /// Go and Java name a file without its folder, which the package gives.
  std::string find_in_package(const std::string& file, const std::string& group) {
    if (!file.ends_with(".java")) return find_tail(file.ends_with(".go") ? group + "/" + file : file);
    return find_tail("src/test/java/" + replace_all(group.substr(0, group.rfind('.')), ".", "/") + "/" +
                     file);
  }

  std::error_code ignored_;
  fs::path cwd_;
  fs::path top_;
  std::unordered_map<std::string, std::string> known_;
};

}  // namespace

void locate_tests(std::vector<TestTally>& tests, const fs::path& cwd, const fs::path& top) {
  SourceFinder finder(cwd, top);
  for (auto& test : tests) {
    if (test.place == Place{} && test.failures.empty()) continue;
    std::vector<Place> candidates{std::exchange(test.place, {})};
    for (const auto& [signature, failure] : test.failures) {
      const auto mentioned = testreports::mentioned_places(failure.detail);
      candidates.insert(candidates.end(), mentioned.begin(), mentioned.end());
    }
    for (const auto& candidate : candidates) {
      if (candidate.file.empty() || test.place.line > 0) continue;
      const std::string& file = finder.find(candidate.file, test.name.group);
      if (!file.empty() && (test.place.file.empty() || test.place.file == file))
        test.place = {file, candidate.line};
    }
  }
}

}  // namespace holdfast::checks::flake
