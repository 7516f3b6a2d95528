#include "engine/checks/launchers.hpp"

#include <algorithm>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/process/runner.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks {
namespace {

constexpr int most_launchers = 10;

/// The text at that place in a package.json; empty if there is none.
std::string manifest_entry(const std::filesystem::path& folder, const Json::json_pointer& place) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(folder / "package.json", ignored)) return "";
  const auto manifest = parse_json(store::read_file(folder / "package.json", std::uint64_t{16} << 20));
  return manifest && manifest->contains(place) && manifest->at(place).is_string()
             ? manifest->at(place).get<std::string>()
             : "";
}

/// Drops one launcher from the front, and says whether there was one.
bool drop_launcher(Words& words) {
  static const Regex launcher(
      R"(^(?:(?:npx|bunx)(?: --?[\w-]+)*|(?:pnpm|yarn|bundle) exec|)"
      R"((?:uv|poetry|pipenv|pdm) run(?: (?:-[pw]|--(?:with(?:-\w+)?|python|(?:only-|no-)?group|extra|project|package|)"
      R"(env-file|index(?:-url)?|resolution|exclude-newer)) \S+| --[\w-]+=\S+| -q| --(?:frozen|locked|no-\w+|)"
      R"(all-\w+|dev|exact|active|isolated|offline|quiet|))*|)"
      R"((?:nyc|c8)(?: --[\w-]+=\S+| --(?:all|check-coverage|100|silent))*|(?:cross-env|env)(?: \w+=\S*)*) |)"
      R"(^node(?: --\S+)* \S*node_modules/\S+)");
  Words plain = words;
  plain[0] = std::filesystem::path(words[0]).filename();
  for (auto& word : plain) std::ranges::replace(word, ' ', '_');
  const std::string line = join(plain, " ");
  const auto match = launcher.find(line);
  if (!match.empty()) words.erase(words.begin(), words.begin() + std::ranges::count(match[0], ' '));
  return !match.empty();
}

/// Replaces `npm test` and its like by the last command of that script, and says whether it did.
bool enter_script(Launched& launched, const std::filesystem::path& cwd) {
  const std::string manager = std::filesystem::path(launched.words[0]).filename();
  if (!is_any(manager, "npm", "yarn", "pnpm")) return false;
  Words rest(launched.words.begin() + 1, launched.words.end());
  const auto dashes = std::ranges::find(rest, "--");
  const bool has_dashes = dashes != rest.end();
  rest.erase(std::remove_if(rest.begin(), dashes,
                            [](const auto& word) { return word == "--silent" || word == "-s"; }),
             dashes);
  if (!rest.empty() && (rest[0] == "run" || rest[0] == "run-script")) rest.erase(rest.begin());
  // Any other option of npm's, such as --workspaces, may choose another script.
  if (rest.empty() || (manager == "npm" && rest.size() > 1 && rest[1] != "--")) return false;
  const std::string name = rest[0] == "t" ? "test" : rest[0], script = npm_script(name, cwd);
  if (script.empty() && manager == "npm") return false;
  if (script.empty()) {
    launched.words = std::move(rest);
    return true;
  }
  const auto last = script.rfind("&&");
  auto command = sole_program(process::shell(last == std::string::npos ? script : script.substr(last + 2)));
  if (!command) return false;
  command->words.insert(command->words.end(), rest.begin() + (manager == "npm" && has_dashes ? 2 : 1),
                        rest.end());
  launched.words = std::move(command->words);
  launched.script = name;
  if (manager == "npm" && !has_dashes) launched.lead.emplace_back("--");
  return true;
}

}  // namespace

Launched launched_by(Words command, const std::filesystem::path& cwd) {
  Launched launched{.words = std::move(command)};
  for (int depth = 0; depth < most_launchers && !launched.words.empty(); ++depth) {
    if (!drop_launcher(launched.words) && !enter_script(launched, cwd)) break;
  }
  return launched;
}

Words ready_for_words(Words command) {
  static const Regex in_script(R"(\bpnpm t(?:est)?(?: |$))");
  if (const auto script = script_index(command)) {
    if (!contains(command[*script], " -- "))
      command[*script] = in_script.replace_all(command[*script], "pnpm run test ");
    return command;
  }
  const auto manager = std::ranges::adjacent_find(command, [](const auto& one, const auto& next) {
    return std::filesystem::path(one).filename() == "pnpm" && (next == "test" || next == "t");
  });
  if (manager != command.end() && std::ranges::count(command, "--") == 0) {
    manager[1] = "test";
    command.insert(manager + 1, "run");
  }
  return command;
}

bool starts_pytest(const Words& command) {
  // An isolated Python, as with -I, would not find a plugin of ours.
  static const Regex start(
      R"(^(?:py\.?test(?:-?[\d.]+)?|(?:python|pypy)[\d.]* (?:-[BObdqsuP]+ |-[WX] ?\S+ )*-m ?pytest) )");
  Words words = command;
  words.at(0) = std::filesystem::path(words[0]).filename();
  return start.found_in(join(words, " ") + " ");
}

bool launches_pytest(const Words& command, const std::filesystem::path& cwd) {
  const Launched launched = launched_by(command, cwd);
  return launched.script.empty() && !launched.words.empty() && starts_pytest(launched.words);
}

bool changes_runner_settings(const std::filesystem::path& file, const std::string& before,
                             const std::string& after) {
  static const Regex own_file(
      R"(^(?:\.?pytest\.(?:ini|toml)|tox\.ini|\.mocharc\..*|\.rspec|nextest\.toml|asv\.conf\.jsonc?|(?:jest|vitest|playwright)\.(?:config|setup|workspace)\..*)$)"),
      own_section(R"((?m)^\[tool[.:]pytest.*(?:\n(?:[^\[\n].*)?)*)");
  const auto settings_in = [&](const std::string& text) {
    if (file.filename() != "package.json")
      return own_section.found_in(text) ? std::string(trim(own_section.find(text)[0])) : "";
    const auto package = parse_json(text);
    std::string settings;
    for (const char* key : {"scripts", "jest", "mocha"})
      settings += package && package->contains(key) ? dump_json(package->at(key), -1) : "";
    return settings;
  };
  return own_file.found_in(file.filename().native()) || settings_in(before) != settings_in(after);
}

std::size_t count_retry_settings(std::string_view text) {
  static const Regex retries(
      R"((?i)\bmark\.flaky|@flaky|--reruns|retryTimes|\bretr(?:y|ies)["']?\s*[:=(]\s*\{?\s*["']?[1-9]|--retr(?:y|ies)|)"
      R"(@Retrying|rerunFailingTests|until-pass|FlakeAttempts|rerun-fails|\bxfail\b)");
  return retries.find_all(text).size();
}

std::string npm_script(const std::string& name, const std::filesystem::path& folder) {
  return manifest_entry(folder, "/scripts"_json_pointer / name);
}

std::optional<std::pair<int, int>> npm_version(std::string_view package, const std::filesystem::path& cwd) {
  static const Regex numbers(R"(^(\d{1,6})\.(\d{1,6}))");
  for (auto folder = cwd; folder.has_relative_path(); folder = folder.parent_path()) {
    const std::string version = manifest_entry(folder / "node_modules" / package, "/version"_json_pointer);
    if (const auto match = numbers.find(version); !match.empty())
      return std::pair(std::stoi(std::string(match[1])), std::stoi(std::string(match[2])));
  }
  return std::nullopt;
}

}  // namespace holdfast::checks
