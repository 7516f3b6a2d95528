#include <array>

#include <fmt/format.h>

#include "cli/console/outputs.hpp"
#include "cli/help.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"

namespace holdfast::cli {
namespace {

constexpr std::string_view keys_heading = "| Key | Value | Meaning |\n|---|---|---|\n";

std::string option_table(const std::vector<Option>& options) {
  std::string text = options.empty() ? "" : "\n| Option | Meaning |\n|---|---|\n";
  for (const auto& option : options)
    text += fmt::format("| `{}` | {} |\n", replace_all(spelling(option), "|", "\\|"), explanation(option));
  return text;
}

std::string key_rows(const config::Keys& keys, const std::string& parent = "") {
  constexpr std::array types{"text",
                             "text, or a list",
                             "a command",
                             "true or false",
                             "a whole number",
                             "a duration",
                             "a percentage",
                             "an amount",
                             "a regular expression",
                             "regular expressions",
                             "a date",
                             "",
                             "a list",
                             "names and values",
                             "a mapping",
                             "a list of mappings",
                             "mappings by name"};
  std::string text;
  for (const auto& key : keys) {
    std::string value = types.at(static_cast<std::size_t>(key.type));
    if (!key.choices.empty())
      value += fmt::format("{}`{}`",
                           value.empty()      ? ""
                           : key.keys.empty() ? " of "
                                              : ", or one of ",
                           join(key.choices, "`, `"));
    text += fmt::format("| {}`{}` | {} | {}{} |\n", parent, key.name, value, key.help,
                        key.required ? " (required)" : "");
    if (key.name != "defaults") text += key_rows(key.keys, fmt::format("{}`{}` → ", parent, key.name));
  }
  return text;
}

}  // namespace

std::string reference_page() {
  std::string text =
      "# Reference\n\nThis page lists every command, option and key. `holdfast manual reference` prints "
      "it.\n\n## Commands\n";
  for (const auto& command : commands()) {
    text +=
        fmt::format("\n### `{}`\n\nUse it to {}.{}\n\n```sh\n{}\n```\n{}", synopsis(command), command.summary,
                    command.reports ? " It also takes the [report options](#report-options)." : "",
                    join(command.examples, "\n"), option_table(command.options));
  }
  checks::CheckConfig common;
  const auto common_keys = checks::common_keys(common);
  text += fmt::format(
      "\n## Report options\n{0}\n## Keys of holdfast.yml\n\n{1}{2}\n### Keys of every check, and of "
      "`defaults`\n\n{1}{3}",
      option_table(report_options()), keys_heading, key_rows(gate::project_keys()), key_rows(common_keys));
  for (const auto& kind : gate::kinds()) {
    const auto keys = kind.make({})->keys();
    text += fmt::format("\n### `kind: {}`, for {}\n\n{}{}", kind.name, kind.help, keys_heading,
                        key_rows({keys.begin() + std::ssize(common_keys), keys.end()}));
  }
  return text;
}

}  // namespace holdfast::cli
