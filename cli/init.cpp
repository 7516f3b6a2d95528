#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/gate/starter.hpp>
#include <holdfast/store/files.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"

namespace holdfast::cli {
namespace {

int run_init(const Arguments& /*arguments*/) {
  for (const char* name : {"holdfast.yml", "holdfast.yaml"}) {
    if (std::filesystem::exists(std::filesystem::symlink_status(name))) {
      throw Error(
          fmt::format("{} is already here, and was left as it is. `holdfast validate` checks it", name));
    }
  }
  const gate::Starter starter = gate::starter_for(gate::files_on_disk("."));
  store::write_file("holdfast.yml", starter.yaml);
  print(
      starter.found.empty()
          ? "Wrote holdfast.yml, but found no CMake, Cargo, Go, Python or Node project, and no `make test`.\n"
            "Next: put your test command in it, then run: holdfast check\n"
          : fmt::format("Wrote holdfast.yml for {}.\nNext: holdfast check\n", join(starter.found, " and ")));
  return 0;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "write a holdfast.yml for the project in this folder",
          .examples = {"holdfast init"},
          .run = run_init};
}

}  // namespace holdfast::cli
