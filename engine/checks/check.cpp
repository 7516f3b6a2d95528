#include "engine/checks/check.hpp"

#include "engine/base/text.hpp"

namespace holdfast::checks {

config::Keys common_keys(CheckConfig& common) {
  using config::key;
  using enum config::Type;
  const auto read_setup = [&](const config::Value& value) {
    const bool is_none = value.is_list() && value.items().empty();
    common.setup = is_none ? std::vector<std::string>{} : value.command().value_or(common.setup);
  };
  const auto read_env = [&](const config::Value& value) {
    for (const auto& variable : value.entries()) {
      if (variable.key().empty() || contains(variable.key(), "="))
        variable.error("this cannot be a variable's name");
      if (const auto given = variable.text()) common.env[variable.key()] = *given;
    }
  };
  const auto read_secrets = [&](const config::Value& value) {
    for (auto& name : value.texts()) common.secrets.push_back(std::move(name));
  };
  const auto read_paths = [&](const config::Value& value) {
    common.paths = value.texts();
    for (const auto& path : value.items()) {
      if (path.render().find_first_of("{[") != std::string::npos || path.render() == "!")
        path.error("a pattern may use *, ** and ?, and start with !, but not use [ ] or { }");
    }
  };
  return {
      key<text>("description", common.description, "what the check is for, shown in reports"),
      {"setup", command, "builds each tree before the check, and is never timed", read_setup},
      key<duration>("setup_timeout", common.setup_timeout,
                    "the longest that the setup may take, or a server to get ready"),
      key<command>("serve", common.serve, "starts a server for each side, on the port in $HOLDFAST_PORT"),
      key<command>("ready", common.ready, "passes once the server is ready (default: its port is open)"),
      key<command>("run", common.run, "the command to check"),
      key<text>("cwd", common.cwd, "the folder in which the setup and the command start"),
      key<text>("setup_cwd", common.setup_cwd,
                "another folder for the setup, so that several checks can share it"),
      {"env", variables, "variables for the setup and the command", read_env},
      key<duration>("timeout", common.timeout, "the longest that one run may take"),
      key<texts>("tags", common.tags, "labels that --tag selects by"),
      key<boolean>("strict", common.strict, "fail with exit code 3 if the result is inconclusive"),
      {"secrets", texts, "variables whose values are masked in all that is stored or reported", read_secrets},
      key<boolean>("required", common.required,
                   "false reports the check but never fails the gate (default true)"),
      key<boolean>("scheduled", common.scheduled,
                   "run only in a scheduled pipeline, or when chosen by name or tag"),
      {"paths", texts,
       "run only if one of these paths or globs changed since the base; !PATTERN leaves some out",
       read_paths},
  };
}

TrialMethod Check::trial_method() const {
  // Such a difference is nearly always there or never there.
  return {.model = {.affected = {{1, 0.9}, {0.8, 0.03}, {0.5, 0.03}, {0.25, 0.02}, {0.1, 0.02}},
                    .unaffected = {{0, 0.99}, {0.05, 0.01}},
                    .sightings = 3,
                    .patience = 10},
          .attempt = [this](Context& context, int /*number*/, const auto& /*sought*/) {
            return trial_of(run(context));
          }};
}

Trial trial_of(const report::CheckResult& result) {
  Trial trial{.obstacle = obstacle_in(result), .runs = result.runs};
  for (const auto& finding : result.findings) {
    if (result.verdict == report::Verdict::broken && finding.level == report::Level::error)
      trial.symptoms.push_back({printable(finding.subject), finding.rule});
  }
  return trial;
}

std::string obstacle_in(const report::CheckResult& result) {
  if (result.verdict == report::Verdict::held || result.verdict == report::Verdict::broken) return "";
  for (const auto& finding : result.findings) {
    if (finding.level == report::Level::error) return finding.message + '\n' + finding.detail;
  }
  return result.summary + "; " + result.next;
}

}  // namespace holdfast::checks
