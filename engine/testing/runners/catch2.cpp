#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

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

void narrow_catch2(Words& command, const Tests& /*tests*/) {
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

testreports::Report read_catch2_list(std::string_view out) {
  testreports::Report list;
  for (const auto name : split_lines(out))
    list.cases.push_back({.id = std::string(name), .name = std::string(name)});
  return list;
}

/// Version 3 can divide its tests, and keep its console beside a report. Version 2 lists them by another
/// flag.
void fit_catch2_version(RunnerAdapter& runner, const Spec& spec, const std::filesystem::path& cwd) {
  if (!runner.launch.is_direct) return;
  const auto is_version_3 = program_holding(R"(tests to execute into this many group[s]|libCatch[2]d?\.so)");
  if (!is_version_3(runner.launch.words, cwd)) {
    runner.listing.ask = {{"--list-test-names-only"}};
    runner.listing.exits_with_count = true;
    return;
  }
  runner.reporting.ask.words = {"--reporter", "console", "--reporter", "junit::out=$HOLDFAST_REPORT"};
  // It divides its tests after it has shuffled them, and each job has its own seed.
  if (spec.shuffle != true && !has_flag(runner.launch.words, "--order"))
    runner.shard = {
        {"--shard-count=$HOLDFAST_SHARDS", "--shard-index=$HOLDFAST_SHARD0", "--allow-running-no-tests"},
        {"--shard-count"}};
  runner.listing.ask = {{"--list-tests", "--verbosity", "quiet"}};
}

}  // namespace

RunnerAdapter catch2_runner() {
  return {.name = "catch2",
          .recognises = program_holding(R"(list all/matching test case[s]|libCatch[2]d?\.so)"),
          .reporting = {.ask = {{"--reporter", "junit", "--out", "$HOLDFAST_REPORT"},
                                {"--reporter", "-r", "--out", "-o"}}},
          .order = {.shuffle = {{"--order", "rand"}, {"--order"}},
                    // From version 3.9 on it shuffles unless it is told not to.
                    .own = {{"--order", "decl"}, {"--order"}},
                    .seed = {{"--rng-seed", "$HOLDFAST_SEED"}, {"--rng-seed"}},
                    .takes_seed = true},
          .listing = {.read = read_catch2_list},
          .selection = {.words = select_catch2, .narrow = narrow_catch2},
          .syntax = cpp_syntax(),
          .adapt = fit_catch2_version};
}

}  // namespace holdfast::checks::flake
