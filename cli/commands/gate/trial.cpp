#include "engine/trial/trial.hpp"

#include "cli/session.hpp"
#include "engine/process/console.hpp"

namespace holdfast::cli {
namespace {

/// The output of thirty test runs would bury the trial's own.
class QuietProgress : public ConsoleProgress {
 public:
  QuietProgress() : ConsoleProgress(true) {}
  checks::Echo pass_through() override { return {}; }
};

int run_trial(const Arguments& arguments) {
  const int last = arguments.integer("last", 1, 10'000).value_or(10);
  const auto page = arguments.text("html");
  if (page) store::require_writable(*page);
  const gate::Project project = load_project(arguments);
  const gate::Selection selection{.names = arguments.operands};
  QuietProgress progress;
  gate::Host host(project.root, progress, {});
  const trial::Trial trial = trial::run(project, selection, last, host, [](const trial::Replay& replay) {
    print_error("holdfast: " + trial::progress_line(replay));
  });
  if (page) store::write_file(*page, trial::to_html(trial));
  arguments.has("json") ? print_json(trial::to_json(trial)) : print(trial::to_text(trial));
  return 0;
}

}  // namespace

Command trial_command() {
  return {.name = "trial",
          .summary = "replay recent commits, and show what the gate would have done to each",
          .usage = "[NAME...]",
          .examples = {"holdfast trial", "holdfast trial speed --last 30 --html trial.html"},
          .options = {config_option(),
                      {"last", "N", "how many commits (default 10)"},
                      {"json", "", "print the results as JSON"},
                      {"html", "PATH", "write them as one page"}},
          .most_operands = any_number,
          .run = run_trial};
}

}  // namespace holdfast::cli
