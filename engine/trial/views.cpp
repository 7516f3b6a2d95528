#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/stats/summary.hpp"
#include "engine/trial/trial.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::trial {
namespace {

bool could_not_run(const Replay& replay) {
  return replay.blocking() == nullptr && replay.unable() != nullptr;
}

std::string verdict_of(const Replay& replay) {
  if (replay.blocking() != nullptr) return std::string(name_of(replay.blocking()->verdict));
  return could_not_run(replay) ? "cannot-run" : std::string(name_of(replay.report.verdict));
}

std::string reason_for(const Replay& replay) {
  const auto& checks = replay.report.checks;
  const report::CheckResult* check = replay.blocking() != nullptr ? replay.blocking() : replay.unable();
  const auto gravest = std::ranges::max_element(checks, {}, &report::CheckResult::verdict);
  if (check == nullptr && gravest != checks.end() && gravest->verdict != report::Verdict::held)
    check = &*gravest;
  if (check == nullptr) return "";
  if (check->verdict == report::Verdict::inconclusive && !check->findings.empty())
    return check->name + ": " + check->findings.front().message;
  // A summary only counts failures, and what to install or mend is in a log.
  static const Regex error(R"(\b\w*(?:[Ee]rror|Exception): .+)");
  const auto errors =
      error.find_all(check->findings.empty() ? std::string_view() : check->findings.front().detail);
  return fmt::format("{}: {}{}", check->name, check->summary,
                     errors.empty() ? "" : fmt::format(" ({})", errors.back()[0]));
}

/// One line for each reason, since what is missing here is missing at many commits.
std::string reasons_of(const Trial& trial) {
  std::vector<std::string> reasons;
  std::map<std::string, std::vector<std::string>> commits;
  for (const auto& replay : trial.replays) {
    if (replay.report.verdict <= report::Verdict::held) continue;
    const std::string reason = shorten(writers::terminal_line(reason_for(replay)), 200);
    if (!commits.contains(reason)) reasons.push_back(reason);
    commits[reason].push_back(short_commit(replay.commit));
  }
  std::string text;
  for (const auto& reason : reasons) text += fmt::format("  {}  {}\n", join_some(commits[reason], 2), reason);
  return text.empty() ? "" : text + "\n";
}

std::string totals(const Trial& trial) {
  std::vector<double> costs;
  for (const auto& replay : trial.replays) costs.push_back(replay.cost().count());
  if (costs.empty()) return "No commit was replayed.";
  return fmt::format(
      "{} of {} would have been blocked. The gate took {} at the median and {} at worst, with one build "
      "each.",
      std::ranges::count_if(trial.replays, &Replay::blocking), plural(costs.size(), "commit"),
      format_duration(Seconds(stats::median(costs))), format_duration(Seconds(std::ranges::max(costs))));
}

std::vector<std::string> next_step(const Trial& trial) {
  return {"holdfast", "history", "add", trial.folder};
}

}  // namespace

std::string progress_line(const Replay& replay) {
  return fmt::format("{}  {}  {}\n", short_commit(replay.commit), verdict_of(replay),
                     format_duration(replay.cost()));
}

std::string to_text(const Trial& trial) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& replay : trial.replays) {
    rows.push_back({short_commit(replay.commit), verdict_of(replay), format_duration(replay.cost()),
                    shorten(writers::terminal_line(replay.subject), 72)});
  }
  std::string text =
      fmt::format("{}\n{}{}\n", writers::align_columns(rows, "  "), reasons_of(trial), totals(trial));
  for (const auto& line : advice(trial)) text += writers::terminal_line(line) + "\n";
  return writers::disarm(
      text +
      (trial.complete ? "Next: to start the history with these results, run: " + shell_join(next_step(trial))
                      : "Next: run the same command again, and it carries on from here") +
      "\n");
}

std::string to_json(const Trial& trial) {
  Json commits = Json::array();
  for (const auto& replay : trial.replays) {
    commits.push_back({{"commit", replay.commit},
                       {"verdict", verdict_of(replay)},
                       {"seconds", replay.cost().count()},
                       {"blocked", replay.blocking() != nullptr},
                       {"subject", replay.subject},
                       {"reason", reason_for(replay)},
                       {"report", (trial.folder / replay.commit / "report.json").native()}});
  }
  return dump_json({{"schema", 1},
                    {"complete", trial.complete},
                    {"commits", commits},
                    {"advice", advice(trial)},
                    {"nextArgv", next_step(trial)}});
}

std::string to_html(const Trial& trial) {
  using namespace writers::html;
  std::string rows, sentences;
  for (const auto& replay : trial.replays) {
    const auto looks = could_not_run(replay) ? report::Verdict::skipped : replay.report.verdict;
    rows += tag(
        "li", "",
        fmt::format("{}<span><b>{}</b><br>{}</span>{}", badge(looks, verdict_of(replay)),
                    text(replay.subject, 200),
                    tag("span", "muted",
                        tag("code", "", short_commit(replay.commit)) + " " + text(reason_for(replay), 400)),
                    tag("span", "muted", text(format_duration(replay.cost())))));
  }
  for (const auto& line : advice(trial)) sentences += tag("p", "", text(line));
  return document(
      {.title = "holdfast trial",
       .style = "ol{list-style:none;padding:.5rem 1rem}li{display:grid;grid-template-columns:7.5rem 1fr "
                "auto;gap:.75rem;"
                "align-items:baseline;justify-items:start;padding:.4rem 0;overflow-wrap:anywhere}"
                "@media(max-width:40rem){li{grid-template-columns:1fr "
                "auto;row-gap:.1rem}li>:nth-child(2){grid-area:2/1/3/3}}",
       .body = fmt::format("<header><h1>holdfast trial</h1>{}{}</header>\n<main>{}</main>\n",
                           tag("p", "seen", text(totals(trial))), sentences, tag("ol", "card", rows))});
}

}  // namespace holdfast::trial
