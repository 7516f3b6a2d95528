// The tests that a change removes or switches off.
#include <algorithm>
#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/testing/edits/edits.hpp"

namespace holdfast::checks::flake {
namespace {

/// A word only makes a suspect. It is the runner that says whether the test ran.
std::size_t switches_in(std::string_view code) {
  static const Regex word(
      R"((?i)skip|xfail|todo|ignore|disabled|pending|expectedFailure|\bx(?:describe|context)\b)");
  return word.find_all(code).size();
}

/// What in a file can switch off tests that say nothing of it themselves.
struct FileSwitches {
  std::size_t outside_tests = 0;
  std::size_t exclusive = 0;  ///< such as `it.only`
};

FileSwitches switches_of(const std::string& path, const std::string& text,
                         const std::vector<Declaration>& tests) {
  static const Regex exclusive(R"(\.only\b|\bf(?:it|describe)\()");
  const std::string skeleton = blank_out(language_like(path), without_byte_order_mark(text)).skeleton;
  auto lines = split_lines(skeleton);
  for (const auto& test : tests) {
    if (test.path == path) std::fill(lines.begin() + test.first_line - 1, lines.begin() + test.last_line, "");
  }
  FileSwitches found{.exclusive = exclusive.find_all(skeleton).size()};
  for (const auto line : lines) found.outside_tests += switches_in(line);
  return found;
}

}  // namespace

void Edits::find_switches(const std::vector<ChangedFile>& files, const std::vector<Declaration>& before) {
  std::set<std::string> switched_files;
  for (const auto& file : files) {
    if (switches_in(file.after) <= switches_in(file.before) && !contains(file.after, "only")) continue;
    const auto old = switches_of(file.path, file.before, before),
               now = switches_of(file.path, file.after, declared_);
    if (now.exclusive > old.exclusive || (old.outside_tests == 0 && now.outside_tests > 0))
      switched_files.insert(file.path);
  }
  std::unordered_multimap<std::string, const Declaration*> by_name;
  for (const auto& old : before) by_name.emplace(old.path + "\n" + old.name, &old);
  for (auto& test : declared_) {
    const auto [first, last] =
        by_name.equal_range(test.path + "\n" + (test.former_name.empty() ? test.name : test.former_name));
    const std::size_t switches = switches_in(test.code);
    test.may_be_switched_off = std::any_of(first, last, [&](const auto& old) {
      const std::size_t earlier = switches_in(old.second->code);
      return (test.edit != Edit::none && switches > earlier) ||
             (switches == 0 && switched_files.contains(test.path));
    });
  }
}

void Edits::trace_unreported(const Declaration& suspect, const std::vector<TestTally>& tests,
                             TracedEdits& traced) {
  const Place place{suspect.path, suspect.first_line};
  // A test inside a program is in no report, so only its name can say that it is off.
  if (suspect.name.starts_with("DISABLED_") || suspect.suite.starts_with("DISABLED_"))
    traced.removed.emplace(suspect.suite + "." + suspect.name, place);
  // Node reports a group that is off, and none of its tests.
  for (const auto& test : tests) {
    if (test.runs() == 0 && std::ranges::count(suspect.scopes, test.name.name) > 0)
      traced.by_id[test.name.id] = {.place = place, .change = report::TestChange::skipped};
  }
}

void Edits::trace_removals(const std::vector<TestTally>& tests, TracedEdits& traced) const {
  if (gone_.empty()) return;
  std::unordered_multimap<std::string, const TestTally*> by_spelling;
  for (const auto& test : tests) {
    for (const auto& spelling : spellings_of(test.name)) by_spelling.emplace(spelling, &test);
  }
  for (const auto& old : gone_) {
    // It may be declared in a way that the pattern does not know, such as `xit`, or be inherited now.
    bool is_reported = false;
    const auto [first, last] = by_spelling.equal_range(old.name);
    for (auto named = first; named != last; ++named) {
      const TestTally& test = *named->second;
      const auto is_in_id = [&](const std::string& word) { return contains(test.name.id, word); };
      if (!is_in_id(stem_of(old.path)) || !std::ranges::all_of(old.scopes, is_in_id)) continue;
      is_reported = true;
      if (test.runs() == 0 && switches_in(old.code) == 0)
        traced.by_id[test.name.id] = {.place = {old.path}, .change = report::TestChange::skipped};
    }
    Words titles{old.path};
    titles.insert(titles.end(), old.scopes.rbegin(), old.scopes.rend());
    titles.push_back(old.name);
    if (!is_reported) traced.removed.emplace(join(titles, testreports::suite_separator), Place{old.path});
  }
}

}  // namespace holdfast::checks::flake
