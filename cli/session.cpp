#include "cli/session.hpp"

#include <limits>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/execute.hpp"
#include "engine/report/json.hpp"

namespace holdfast::cli {
namespace {

namespace fs = std::filesystem;

fs::path profiles_with_reports(const Arguments& arguments) {
  const auto reports = arguments.text("out");
  return reports ? fs::absolute(*reports).lexically_normal() / "profiles" : fs::path();
}

gate::Host::Options host_options(const Arguments& arguments, git::OwnPaths own, const Outputs& outputs) {
  for (auto& path : outputs.paths()) own.push_back(std::move(path));
  if (arguments.has("out")) own.push_back(profiles_with_reports(arguments));
  gate::Host::Options options{.own = std::move(own),
                              .label = std::string(trim(arguments.text("label").value_or("")))};
  if (options.label.size() > 500 || printable(options.label) != options.label ||
      contains(options.label, "\n"))
    throw Error("--label: expected one line of text, of at most 500 bytes");
  // A CI template passes an empty value for an input that was left out.
  if (arguments.text("base") != "") options.base = arguments.text("base");
  if (const auto seed = arguments.integer("seed", 0, std::numeric_limits<int>::max())) options.seed = *seed;
  return options;
}

fs::path config_path(const Arguments& arguments) {
  if (const auto given = arguments.text("config")) return *given;
  if (const auto found = gate::find_config(fs::current_path())) return *found;
  throw Error("there is no holdfast.yml in this folder or above it. `holdfast init` writes one");
}

}  // namespace

Session::Session(const Arguments& arguments, const fs::path& root, const git::OwnPaths& own)
    : command_(arguments.command),
      outputs_(arguments),
      progress_(arguments.has("json")),
      host_(root, progress_, host_options(arguments, own, outputs_)) {
  context().choices.profile_folders = {context().tree.root / ".holdfast" / "profiles",
                                       profiles_with_reports(arguments)};
}

void Session::require_named_base(const Arguments& arguments) {
  if (!arguments.text("base").value_or("").empty() && !sides().base_commit())
    throw Error(sides().base_commit().error());
}

report::CheckResult Session::run(const checks::Check& check,
                                 const std::function<report::CheckResult()>& work) {
  return gate::finished(gate::execute(check, context(), sides(), work), check.common());
}

report::CheckResult Session::run_on_change(const checks::Check& check,
                                           const std::function<report::CheckResult()>& work) {
  return gate::finished(gate::execute_on_change(check, context(), sides(), work), check.common());
}

report::Report Session::report(std::vector<report::CheckResult> checks) {
  return host_.report(command_, std::move(checks));
}

report::Report Session::report(report::CheckResult check) {
  std::vector<report::CheckResult> checks;
  checks.push_back(std::move(check));
  return report(std::move(checks));
}

int Session::finish(report::Report& report) {
  report::mask_secrets(report);
  progress_.end();
  return outputs_.finish(report);
}

Option config_option() { return {"config", "FILE", "the configuration (default: the nearest holdfast.yml)"}; }

Option base_option() {
  return {"base", "REV", "the commit to compare with (default: from CI, else the merge base)"};
}

Option history_option() { return {"history", "", "fetch the history, for known flakes and trends"}; }

Option label_option() {
  return {"label", "NAME", "the leg of a matrix, whose results are kept apart from the others'"};
}

Option shard_option() { return {"shard", "I/N", "do the Ith of N parts; `holdfast merge` joins them"}; }

std::optional<report::Shard> requested_shard(const Arguments& arguments) {
  const auto text = arguments.text("shard");
  if (!text) return std::nullopt;
  const auto parts = split(*text, '/');
  if (const auto count = parse_integer(parts.back(), 1, 1000); count && parts.size() == 2) {
    if (const auto index = parse_integer(parts.front(), 1, *count)) return report::Shard{*index, *count};
  }
  throw Error(fmt::format(
      "--shard: expected I/N with I from 1 to N and N at most 1000, such as 2/4, not '{}'", *text));
}

gate::Project load_project(const Arguments& arguments) {
  const fs::path config = config_path(arguments);
  try {
    return gate::load_project(config,
                              gate::files_on_disk(fs::weakly_canonical(fs::absolute(config).parent_path())),
                              arguments.text("config").value_or(""));
  } catch (const config::Invalid& invalid) {
    annotate_problems(arguments, invalid);
    throw;
  }
}

}  // namespace holdfast::cli
