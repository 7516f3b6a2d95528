// Cargo starts a benchmark in its package's folder, with variables from the manifest, build scripts and
// configuration files. To get all of them right, we let it start a runner that only writes them down.

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/harnesses/cargo.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

/// Fields end in NUL. Each starts with a letter, but for the variables, which a lone "e" announces.
constexpr const char* note_launch =
    R"sh({ printf 'd%s\0' "$(pwd -P)"; printf 'a%s\0' "$@"; printf 'e\0'; env -0; printf '\0'; } >> "$0")sh";

Invocation with_noting_runner(Invocation cargo, const std::filesystem::path& notes) {
  auto& argv = cargo.argv;
  const auto flags = argv.insert(argv.begin() + static_cast<std::ptrdiff_t>(*cargo_bench_word(argv) + 1),
                                 "--message-format=json-render-diagnostics");
  // A --config after the subcommand would hide those before it.
  const auto place =
      std::find_if(argv.begin(), flags, [](const std::string& word) { return word.starts_with("--config"); });
  const auto runner = dump_json(Json::array({"sh", "-c", note_launch, notes.string()}), -1);
  argv.insert(place, {"--config", "target.'cfg(all())'.runner=" + runner});
  return cargo;
}

/// What holdfast sets differs from run to run, and the rest is the noting shell's own.
bool is_passing_variable(const std::string& name) {
  return name.starts_with("HOLDFAST_") || name == "_" || name == "SHLVL" || name == "OLDPWD";
}

std::vector<BenchProgram> noted_programs(std::string_view notes, const Build& build) {
  std::vector<BenchProgram> programs;
  bool in_variables = false;
  for (const auto field : split(notes, '\0')) {
    if (field.empty() || field == "e") {
      in_variables = !field.empty() && !programs.empty();
    } else if (in_variables) {
      const std::string name(field.substr(0, field.find('=')));
      const auto value = field.substr(std::min(field.size(), name.size() + 1));
      if (!is_passing_variable(name) && (value.empty() || value != build.variable(name)))
        programs.back().start.env[name] = value;
    } else if (field.starts_with('d')) {
      programs.push_back({.start = {.cwd = field.substr(1)}});
    } else if (!programs.empty()) {
      auto& program = programs.back();
      (program.start.argv.empty() ? program.start.argv : program.arguments).emplace_back(field.substr(1));
    }
  }
  return programs;
}

/// "kind/name" for each executable in Cargo's messages.
std::map<std::string, std::string> targets_by_executable(std::string_view messages) {
  std::map<std::string, std::string> targets;
  for (const auto line : split_lines(messages)) {
    if (!contains(line, R"("executable":")")) continue;
    const auto message = parse_json(line);
    if (!message || !message->is_object()) continue;
    targets[message->value("executable", "")] =
        fmt::format("{}/{}", message->value(Json::json_pointer("/target/kind/0"), ""),
                    message->value(Json::json_pointer("/target/name"), ""));
  }
  return targets;
}

}  // namespace

std::vector<CargoTarget> build_cargo_targets(const Invocation& cargo, Build& build) {
  // The notes hold every variable, secrets too, so they go as soon as they are read.
  const store::TemporaryFolder folder(build.scratch());
  const auto notes = folder.path() / "launches";
  auto names = targets_by_executable(build.run(with_noting_runner(cargo, notes)).out);
  if (!std::filesystem::exists(notes))
    throw Error("cargo has no benchmark to start, or starts them through a runner of the project's own");
  std::vector<CargoTarget> targets;
  for (auto& program : noted_programs(store::read_file(notes, 64 << 20), build)) {
    auto id = fmt::format("{}/{}", program.start.env["CARGO_PKG_NAME"], names[program.start.argv.at(0)]);
    targets.push_back({std::move(id), std::move(program)});
  }
  return targets;
}

}  // namespace holdfast::checks::bench
