#include "cli/session.hpp"

#include <limits>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/gate/execute.hpp>

namespace holdfast::cli {
namespace {

namespace fs = std::filesystem;

gate::World::Options world_options(const Arguments& arguments, git::OwnPaths own, const Outputs& outputs) {
  for (auto& path : outputs.paths()) own.push_back(std::move(path));
  gate::World::Options options{.own = std::move(own)};
  // A CI template passes an empty value for an input that was left out.
  if (arguments.text("base") != "") options.base = arguments.text("base");
  if (const auto seed = arguments.integer("seed", 0, std::numeric_limits<int>::max())) options.seed = *seed;
  return options;
}

/// The commands that next steps suggest would not find a configuration that had to be named.
void point_advice_at(const std::string& config, std::vector<report::Check>& checks) {
  // Only before any quote, since a test's name or the user's own command may hold the same words.
  static const Regex command(R"(^(?:[^'"]|\w'\w)*?holdfast (?:check|update|why|bisect) )");
  const auto point = [&](std::string& advice) {
    if (const auto match = command.find(advice); !match.empty())
      advice.insert(match[0].size(),
                    fmt::format("--config{}{} ", config.starts_with('-') ? '=' : ' ', shell_quote(config)));
  };
  for (auto& check : checks) {
    point(check.next);
    for (auto& finding : check.findings) point(finding.next);
  }
}

fs::path config_path(const Arguments& arguments) {
  if (const auto given = arguments.text("config")) return *given;
  if (const auto found = gate::find_config(fs::current_path())) return *found;
  throw Error("there is no holdfast.yml in this folder or above it. `holdfast init` writes one");
}

}  // namespace

Session::Session(const Arguments& arguments, const fs::path& root, const git::OwnPaths& own)
    : command_(arguments.command),
      config_(arguments.text("config")),
      outputs_(arguments),
      world_(root, progress_, world_options(arguments, own, outputs_)) {}

report::Check Session::run(const checks::Check& check, const std::function<report::Check()>& work) {
  return gate::execute(check, context(), trees(), work);
}

report::Report Session::report(std::vector<report::Check> checks) const {
  if (config_) point_advice_at(*config_, checks);
  return world_.report(command_, std::move(checks));
}

int Session::finish(const report::Report& report) {
  progress_.end();
  return outputs_.finish(report);
}

Option config_option() {
  return {.name = "config", .value = "FILE", .help = "the configuration (default: the nearest holdfast.yml)"};
}

gate::Project load_project(const Arguments& arguments) {
  const fs::path config = config_path(arguments);
  try {
    return gate::load_project(config,
                              gate::files_on_disk(fs::weakly_canonical(fs::absolute(config).parent_path())));
  } catch (const config::Invalid& invalid) {
    annotate_problems(arguments, invalid);
    throw;
  }
}

}  // namespace holdfast::cli
