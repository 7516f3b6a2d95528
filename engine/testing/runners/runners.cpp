#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {

// In the order in which they are tried. Each row names a function `RunnerAdapter NAME_runner()` of this
// folder.
#define HOLDFAST_RUNNERS(ROW) \
  ROW(ctest)                  \
  ROW(pytest)                 \
  ROW(unittest)               \
  ROW(meson)                  \
  ROW(playwright)             \
  ROW(go)                     \
  ROW(node)                   \
  ROW(jest)                   \
  ROW(vitest)                 \
  ROW(mocha)                  \
  ROW(cargo)                  \
  ROW(nextest)                \
  ROW(surefire)               \
  ROW(rspec)                  \
  ROW(googletest)             \
  ROW(catch2)

#define HOLDFAST_DECLARE_RUNNER(name) RunnerAdapter name##_runner();
#define HOLDFAST_MAKE_RUNNER(name) name##_runner(),
HOLDFAST_RUNNERS(HOLDFAST_DECLARE_RUNNER)

namespace {

std::vector<RunnerAdapter> runners() { return {HOLDFAST_RUNNERS(HOLDFAST_MAKE_RUNNER)}; }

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

RunnerAdapter from_template(const Template& words) {
  RunnerAdapter runner{.name = "template",
                       .reporting = {.ask = {words.report}},
                       .order = {.shuffle = {words.shuffle}},
                       .repeating = {.ask = {words.twice}},
                       .shard = {words.shard}};
  if (!words.select.empty()) runner.selection.words = std::bind_front(select_by_template, words.select);
  return runner;
}

}  // namespace

Words runner_choices() {
  Words names;
  for (const auto& runner : runners()) names.push_back(runner.name);
  names.emplace_back("none");
  return names;
}

std::optional<RunnerAdapter> runner_for(const Spec& spec, const std::filesystem::path& cwd) {
  if (spec.runner_template) return from_template(*spec.runner_template);
  const Words& argv = spec.common.run;
  // Words are added to a script as text, so one with an operator is left alone, even if that is in quotes.
  const auto script = script_index(argv);
  const bool is_plain = !script || trim(argv[*script]).find_first_of(";|&<>`(#\n") == std::string_view::npos;
  const Launched launched =
      launched_by(is_plain ? sole_program(argv).value_or(SimpleCommand{}).words : Words{}, cwd);
  for (auto& runner : runners()) {
    if (!spec.runner.empty() && spec.runner != runner.name) continue;
    // Words for a script go at its end, which is too late for a runner that wants them before its files.
    const bool is_reached =
        !launched.words.empty() && (launched.script.empty() || runner.adding.after.empty() ||
                                    launched.words.back() == runner.adding.after);
    const bool is_direct = is_reached && runner.recognises(launched.words, cwd);
    if (!is_direct && spec.runner.empty()) continue;
    runner.launch = {is_direct, launched.words, !launched.script.empty(), launched.lead};
    // A script may change it.
    if (!is_direct) runner.reporting.failure_code.reset();
    if (runner.adapt) runner.adapt(runner, spec, cwd);
    return std::move(runner);
  }
  return std::nullopt;
}

std::set<std::string> names_of(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests) names.insert(test.name);
  return names;
}

Words ids_of(const Tests& tests) {
  Words ids;
  ids.reserve(tests.size());
  for (const auto& test : tests) ids.push_back(test.id);
  return ids;
}

std::string program_name(const Words& command) { return std::filesystem::path(command.at(0)).filename(); }

Recogniser command_like(std::string_view pattern) {
  return [start = fmt::format("(?s)^(?:{}) ", pattern)](Words command, const auto& /*cwd*/) {
    command[0] = replace_all(program_name(command), " ", "_");
    return Regex(start).found_in(join(command, " ") + " ");
  };
}

Recogniser program_holding(std::string_view pattern) {
  return [pattern = std::string(pattern)](const Words& command, const std::filesystem::path& cwd) {
    return contains(command.at(0), "/") && !text_in_program(cwd / command[0], Regex(pattern)).empty();
  };
}

decltype(TestListing::read) rows_like(std::string_view pattern) {
  return [row = std::string(pattern)](std::string_view out) {
    testreports::Report list;
    for (const auto& match : Regex(row).find_all(out)) {
      const std::string group(match[1]), name(match[2]);
      list.cases.push_back({.id = (group + ".").append(name), .name = name, .group = group});
    }
    return list;
  };
}

decltype(Selecting::narrow) without_options(Words flags) {
  return [flags = std::move(flags)](Words& command, const Tests& /*tests*/) {
    for (const auto& flag : flags) take_option(command, flag);
  };
}

std::string variable_of(const Spec& spec, const std::string& name) {
  const auto command = sole_program(spec.common.run).value_or(SimpleCommand{});
  // As `env` or `cross-env` would take it.
  for (const auto& word : command.words) {
    if (word.starts_with(name + "=")) return word.substr(name.size() + 1);
  }
  for (const auto* variables : {&command.env, &spec.common.env}) {
    if (variables->contains(name)) return variables->at(name);
  }
  return process::environment_value(name).value_or("");
}

std::string settings_in(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored)
             ? store::read_file(file, std::uint64_t{16} << 20) + "\n"
             : "";
}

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

}  // namespace holdfast::checks::flake
