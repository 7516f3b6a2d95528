#include <fmt/format.h>

#include "cli/session.hpp"
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/gate.hpp"
#include "engine/process/console.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {
namespace {

std::string describe_checks(const gate::Project& project, const std::vector<const gate::Entry*>& entries) {
  std::vector<std::vector<std::string>> rows;
  for (const auto* entry : entries) {
    const checks::CheckConfig& common = entry->check->common();
    const std::string about =
        common.description.empty() ? masked(shell_join(common.run)) : common.description;
    rows.push_back({common.name, std::string(entry->check->kind()),
                    common.tags.empty() ? "" : fmt::format("[{}]", printable(join(common.tags, ", "))),
                    shorten(replace_all(printable(trim(about)), "\n", " "), 90)});
  }
  return fmt::format("{}{} is valid: {}\n{}", project.prefix, project.file_name,
                     plural(entries.size(), "check"), writers::align_columns(rows, "  "));
}

int run_validate(const Arguments& arguments) {
  // Files as operands are how pre-commit calls it.
  std::vector<Arguments> each_file(std::max<std::size_t>(arguments.operands.size(), 1), arguments);
  for (std::size_t i = 0; i < arguments.operands.size(); ++i)
    each_file[i].options["config"] = {arguments.operands[i]};
  for (const auto& one : each_file) {
    const gate::Project project = load_project(one);
    const auto entries = gate::select(project, {.tags = arguments.texts("tag")});
    arguments.has("json") ? print_json(gate::list_as_json(entries))
                          : print(writers::disarm(describe_checks(project, entries)));
  }
  if (!arguments.has("json")) print("Next: holdfast check\n");
  return 0;
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .summary = "check holdfast.yml and list its checks, running nothing",
          .usage = "[FILE...]",
          .examples = {"holdfast validate", "holdfast validate --json --config ci/holdfast.yml"},
          .options = {config_option(),
                      {"tag", "TAG", "list the checks that have this tag", 0, true},
                      {"json", "", "list the checks as JSON"}},
          .most_operands = any_number,
          .run = run_validate};
}

}  // namespace holdfast::cli
