#include <array>

#include <fmt/format.h>

#include "cli/console/outputs.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/process/console.hpp"
#include <holdfast/base/provenance.hpp>

namespace holdfast::cli {
namespace {

constexpr std::string_view page = R"(.TH HOLDFAST 1 "" "holdfast {version}" "User Commands"
.nh
.ad l
.SH NAME
holdfast \- a CI gate for benchmark numbers, flaky tests and recorded results
.SH SYNOPSIS
.B holdfast
.I COMMAND
.RI [ OPTIONS ]
.br
.B holdfast
.RI [ COMMAND ]
.B \-\-help
.br
.B holdfast \-\-version
.SH DESCRIPTION
holdfast re-runs what a project promises, and tells CI which promises hold.
The promises are the checks in
.IR holdfast.yml ,
which
.B holdfast check
runs.
Other commands put the same questions to one command line, with no configuration.
.SH COMMANDS
{commands}.SH REPORT OPTIONS
{report_options}.SH EXIT STATUS
.TP
.B 0
The checks held, were skipped or were inconclusive.
.TP
.B 1
A check is broken.
.TP
.B 2
A usage or configuration error; nothing was run.
.TP
.B 3
A measurement is untrusted, or a strict check is inconclusive.
.TP
.BI 128+ N
Interrupted by signal
.IR N .
.PP
.B holdfast repeat
swaps 2 and 3.
.SH ENVIRONMENT
.TP
.B HOLDFAST_CACHE
The folder for checkouts of other commits.
.TP
.B HOLDFAST_CACHE_KEEP
How many of those to keep.
.TP
.B HOLDFAST_SIGNING_KEY
The key for
.BR "\-\-sign env:HOLDFAST_SIGNING_KEY" .
Subjects do not inherit it.
.TP
.B HOLDFAST_COMMENT_TOKEN
The token for
.BR "holdfast comment" .
Subjects do not inherit it.
.TP
.B NO_COLOR
Turns colour off.
.TP
.BR HOLDFAST_RUN ", " HOLDFAST_SEED ", " HOLDFAST_TREE ", " HOLDFAST_REPORT
Given to each run of a benchmark or test: its number, its seed, the project's folder in the tree that is
measured, and a fresh path to write results to.
.SH FILES
.TP
.I holdfast.yml
The checks. It is looked for from the current folder upward.
.TP
.I .holdfast/records/
What
.B holdfast record
stores.
.SH SEE ALSO
The keys of
.IR holdfast.yml ,
the rules and the report formats are described in
.I share/doc/holdfast/docs
under the prefix that holdfast is installed in.
)";

/// One line that roff prints as it is, with the ASCII characters that a shell needs when they are pasted.
std::string roff(std::string_view text) {
  std::string line(text);
  for (const auto& [from, to] : {std::pair{"\\", "\\e"},
                                 {"-", "\\-"},
                                 {"'", "\\(aq"},
                                 {"`", "\\(ga"},
                                 {"\"", "\\(dq"},
                                 {"^", "\\(ha"},
                                 {"~", "\\(ti"},
                                 {"\n", " "}}) {
    line = replace_all(line, from, to);
  }
  return "\\&" + line;
}

std::string option_list(const std::vector<Option>& options) {
  std::string text;
  for (const auto& option : options)
    text += fmt::format(".TP\n.B {}\n{}\n", roff(spelling(option)), roff(explanation(option)));
  return text;
}

std::string command_section(const Command& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", roff(synopsis(command)), roff(command.summary));
  if (!command.alias.empty()) text += fmt::format("Alias:\n.BR {} .\n", roff(command.alias));
  if (command.reports) text += "It also takes the\n.BR \"REPORT OPTIONS\" .\n";
  text += option_list(command.options) + ".PP\n";
  // Filled, with a hanging indent, so that a long example wraps.
  for (const auto& example : command.examples)
    text += fmt::format(".in +4n\n.ti -4n\n$ {}\n.in\n", roff(example));
  return text;
}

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

/// docs/reference.md: every command, option and key.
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

int run_manual(const Arguments& arguments) {
  if (!arguments.operands.empty()) {
    const std::string& what = arguments.operands.front();
    if (what != "reference" && what != "schema")
      throw Error(fmt::format("expected reference or schema, not '{}'", what));
    print(what == "schema" ? gate::config_schema() : reference_page());
    return 0;
  }
  std::string sections;
  for (const auto& command : commands()) sections += command_section(command);
  print(fmt::format(fmt::runtime(page), fmt::arg("version", version()), fmt::arg("commands", sections),
                    fmt::arg("report_options", option_list(report_options()))));
  return 0;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "print the man page, the reference as Markdown, or the schema of holdfast.yml",
          .usage = "[reference|schema]",
          .examples = {"holdfast manual | man -l -", "holdfast manual schema > holdfast.schema.json"},
          .most_operands = 1,
          .run = run_manual};
}

}  // namespace holdfast::cli
