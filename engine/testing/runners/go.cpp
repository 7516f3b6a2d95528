#include <algorithm>
#include <functional>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

/// The last -run wins, so the user's choice of `subtests` has to be carried over.
Words select_go(const std::string& subtests, const Tests& tests) {
  const std::set<std::string> names = names_of(tests);
  std::set<std::string> whole;
  Words patterns;
  for (const auto& name : names) {
    const std::string top = name.substr(0, name.find('/'));
    if (name == top) whole.insert(name);
    if (names.contains(top)) continue;
    Words levels;
    for (const auto level : split(name, '/')) levels.push_back(exact_pattern({std::string(level)}));
    patterns.push_back(join(levels, "/"));
  }
  if (!whole.empty()) patterns.push_back(exact_pattern(whole) + subtests);
  return {"-run=" + join(patterns, "|")};
}

void narrow_go(Words& command, const Tests& tests) {
  take_option(command, "-run");
  std::set<std::string> packages;
  for (const auto& test : tests) packages.insert(test.group);
  const auto has_no_import_path = [](const auto& package) {
    return package.empty() || package.starts_with('_');
  };
  const auto all = std::ranges::find(command, "./...");
  if (all == command.end() || all[-1] == "-coverpkg" || std::ranges::any_of(packages, has_no_import_path))
    return;
  command.insert(command.erase(all), packages.begin(), packages.end());
}

std::string go_field(const Json& event, const char* key) {
  return event.contains(key) && event[key].is_string() ? event[key].get<std::string>() : "";
}

testreports::Report read_go_list(std::string_view out) {
  static const Regex test(R"(^(?:Test|Example|Fuzz)\S*$)");
  testreports::Report list;
  for (const auto line : split_lines(out)) {
    const auto event = parse_json(line);
    if (!event) continue;
    const std::string name(trim(go_field(*event, "Output"))), package = go_field(*event, "Package");
    if (test.found_in(name))
      list.cases.push_back({.id = (package + ".").append(name), .name = name, .group = package});
  }
  return list;
}

/// Shows the events of -json as `go test` would have: without -v, only failed tests and each package's
/// result.
class GoConsole {
 public:
  GoConsole(process::Sink shown, bool verbose) : shown_(std::move(shown)), verbose_(verbose) {}

  void operator()(std::string_view bytes) {
    unfinished_ += bytes;
    const std::size_t whole = unfinished_.rfind('\n') + 1;
    for (const auto line : split_lines(std::string_view(unfinished_).substr(0, whole))) take(line);
    unfinished_.erase(0, whole);
  }

 private:
  void take(std::string_view line) {
    const auto event = parse_json(line);
    if (!event || !event->is_object()) return shown_(std::string(line) + "\n");
    const std::string test = go_field(*event, "Test"), output = go_field(*event, "Output"),
                      action = go_field(*event, "Action");
    if (verbose_) return shown_(output);
    auto& running = held_[go_field(*event, "Package")];
    if (test.empty()) {
      // What a crash cut off comes out before its package's result.
      if (output.starts_with("FAIL")) {
        for (const auto& [name, held] : std::exchange(running, {})) shown_(held);
      }
      if (output != "PASS\n") shown_(output);
    } else if (action == "output" && !output.starts_with("=== ")) {
      // Without -v, the line with a test's result stands above its log.
      running[test].insert(trim(output).starts_with("--- ") ? 0 : running[test].size(), output);
    } else if (is_any(action, "pass", "skip", "fail")) {
      if (action == "fail") shown_(running[test]);
      running.erase(test);
    }
  }

  process::Sink shown_;
  bool verbose_;
  std::string unfinished_;
  std::map<std::string, std::map<std::string, std::string>> held_;  ///< by package and test
};

void follow_go_options(RunnerAdapter& runner, const Spec& /*spec*/, const std::filesystem::path& /*cwd*/) {
  static const Regex levels(R"(^((?:[^/|(\[]|\([^)]*\)|\[[^\]]*\])*)(/(?:[^|(]|\([^)]*\))*)$)");
  Words words = runner.launch.words;
  const std::string filter = take_option(words, "-run");
  const auto parts = levels.find(filter);
  const std::string top(parts.empty() ? filter : parts[1]), subtests(parts.empty() ? "" : parts[2]);
  runner.selection.words = std::bind_front(select_go, subtests);
  if (!contains(top, "/")) runner.listing.ask = {{"-json", "-list=" + (top.empty() ? "." : top)}};
  if (has_flag(words, "-json")) return;
  runner.reporting.console = [verbose = has_flag(words, "-v")](process::Sink shown) {
    return GoConsole(std::move(shown), verbose);
  };
}

}  // namespace

RunnerAdapter go_runner() {
  return {.name = "go",
          .recognises = command_like("go test"),
          .always = {{"-count=1"}, {"-count", "--count", "-test.count"}},
          .reporting = {.ask = {{"-json"}, {"-json", "--json"}}},
          .order = {.shuffle = {{"-shuffle=$HOLDFAST_SEED"}, {"-shuffle", "--shuffle", "-test.shuffle"}}},
          .repeating = {.ask = {{"-count=2"}}, .reports_both = true},
          .workers = {.off = {{"-p=1", "-parallel=1"}}},
          .keep_going = {{"-failfast=false"}},
          .listing = {.read = read_go_list},
          .selection = {.narrow = narrow_go},
          .syntax = {R"(_test\.go$)", R"((?m)^func (?:\([^)]*\) )?((?:Test|Example|Fuzz)\w*)\()"},
          .adding = {.options_variable = "GOFLAGS", .before = "-args"},
          .adapt = follow_go_options};
}

}  // namespace holdfast::checks::flake
