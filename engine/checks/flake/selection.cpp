#include <holdfast/checks/flake/selection.hpp>

#include <set>

#include <holdfast/base/text.hpp>
#include <holdfast/testreports/report.hpp>

namespace holdfast::checks::flake {
namespace {

std::set<std::string> names_of(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name);
  return names;
}

/// Removes each `flag VALUE` and `flag=VALUE`, and returns the last value.
std::string take_option(Words& command, std::string_view flag) {
  std::string value;
  for (auto word = command.begin(); word != command.end();) {
    if (*word == flag && word + 1 != command.end()) {
      value = word[1];
      word = command.erase(word, word + 2);
    } else if (word->starts_with(std::string(flag) + "=")) {
      value = word->substr(flag.size() + 1);
      word = command.erase(word);
    } else {
      ++word;
    }
  }
  return value;
}

}  // namespace

Words select_googletest(const Tests& tests) {
  Words names;
  for (const auto& test : tests) names.push_back(test.group + "." + test.name);
  return {"--gtest_filter=" + join(names, ":")};
}

/// A section is reported as "case/section", and a case's own name may hold a slash too.
Words select_catch2(const Tests& tests) {
  std::set<std::string> names = names_of(tests);
  for (const auto& test : tests) {
    for (auto at = test.name.find('/'); at != std::string::npos; at = test.name.find('/', at + 1)) {
      names.insert(test.name.substr(0, at));
    }
  }
  Words escaped;
  for (const auto& name : names) escaped.push_back(backslashed(name, R"(\,[]*~")"));
  return {join(escaped, ",")};
}

Words select_ctest(const Tests& tests) { return {"-R", exact_pattern(names_of(tests))}; }

Words select_pytest(const Tests& tests) {
  Words words;
  for (const auto& test : tests) words.push_back("--holdfast-only=" + test.group + "." + test.name);
  return words;
}

Words select_go(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name.substr(0, test.name.find('/')));
  return {"-run=" + exact_pattern(names)};
}

/// A subtest runs only if the tests around it match too.
Words select_node(const Tests& tests) {
  std::set<std::string> names = names_of(tests);
  for (const auto& test : tests) {
    const std::string path = replace_all(test.id, testreports::suite_separator, "\n");
    for (const auto name : split(path, '\n')) names.emplace(name);
  }
  return {"--test-name-pattern=" + exact_pattern(names)};
}

Words select_by_template(const Words& words, const Tests& tests) {
  Words filled;
  if (contains(join(words, " "), "{pattern}")) {
    for (const auto& word : words)
      filled.push_back(replace_all(word, "{pattern}", exact_pattern(names_of(tests))));
    return filled;
  }
  for (const auto& test : tests) {
    for (const auto& word : words) {
      filled.push_back(replace_all(replace_all(replace_all(word, "{class}", test.group), "{id}", test.id),
                                   "{name}", test.name));
    }
  }
  return filled;
}

void narrow_catch2(Words& command, Words& /*selection*/) {
  for (const auto* flag : {"-f", "--input-file", "--shard-count", "--shard-index"})
    take_option(command, flag);
  // Any other flag may take a value, since a program can add its own.
  static const Regex complete(
      R"(^(?:-[sbeia#]+|--(?:success|break|nothrow|invisibles|abort|filenames-as-tags|skip-benchmarks|)"
      R"(benchmark-no-analysis|allow-running-no-tests)|-.*[=:].*)$)");
  Words kept{command.front()};
  bool is_value = false;
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    if (is_value || word->starts_with('-')) kept.push_back(*word);
    is_value = !is_value && word->starts_with('-') && !complete.found_in(*word);
  }
  command = std::move(kept);
}

void narrow_go(Words& command, Words& selection) {
  // The last -run wins, so the user's choice of subtests has to be carried over.
  static const Regex subtests(R"(^(?:[^/|(\[]|\([^)]*\)|\[[^\]]*\])*(/(?:[^|(]|\([^)]*\))*)$)");
  const std::string filter = take_option(command, "-run");
  if (const auto match = subtests.find(filter); !match.empty()) selection.back() += match[1];
}

void narrow_node(Words& command, Words& /*selection*/) { take_option(command, "--test-name-pattern"); }

}  // namespace holdfast::checks::flake
