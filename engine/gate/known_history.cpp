#include "engine/gate/known_history.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/gate/rules.hpp"
#include "engine/history/trends/flakes.hpp"
#include "engine/history/trends/series.hpp"
#include "engine/process/system.hpp"
#include "engine/report/changes.hpp"

namespace holdfast::gate {
namespace {

/// A check must not wait long for what only advises it.
constexpr Seconds fetch_time{120};
constexpr std::size_t runs_for_trends = 200;
constexpr std::size_t points_in_a_trend = 15;

}  // namespace

/// A change could otherwise point to a history of its own making, or raise the cap.
history::Settings KnownHistory::settings_of_base() const {
  if (!sides_.base_commit()) return {};
  const auto folder = config_.parent_path().lexically_relative(sides_.repository()->root());
  const Files files = files_at_commit(*sides_.repository(), *sides_.base_commit(),
                                      folder == "." ? "" : folder.string() + "/");
  const auto project = load_earlier_project(config_, files);
  return project ? project->history : history::Settings{};
}

history::History KnownHistory::read(history::Recent recent) {
  was_asked_ = true;
  const auto warn = [&](const Error& error) { unavailable_ = checks::with_log(error.what()).message; };
  try {
    if (!settings_) {
      settings_.emplace();
      if (!wanted_ && !sides_.repository()) return {};
      settings_ = settings_of_base();
      wanted_ |= settings_->is_configured;
      archive_.emplace(git::Program(sides_.repository()->root()).within(fetch_time), *settings_);
      if (wanted_ && archive_->remote()) archive_->fetch();
    }
  } catch (const Error& error) {
    if (wanted_) warn(error);
    // What is here may be stale, and lack the run in which a known flake always failed.
    archive_.reset();
  }
  if (!archive_) return {};
  try {
    if (wanted_ && !archive_->exists()) throw Error(fmt::format("there is no {} yet", settings_->ref));
    history::History found = archive_->read(recent);
    if (!found.problems.empty()) damaged_ = found.problems;
    return found;
  } catch (const Error& error) {
    warn(error);
    return {};
  }
}

/// A run of the change itself, or of anything after it, must not excuse it. A shallow clone cannot see how
/// most commits are related, and goes by their dates.
std::vector<bool> KnownHistory::runs_before_change(const std::vector<history::Run>& runs) {
  if (runs.empty() || !archive_ || !sides_.base_commit()) return std::vector<bool>(runs.size());
  history::Run base{.commit = *sides_.base_commit()};
  const auto graph = history::read_graph(archive_->git(), runs, base.commit);
  std::vector<bool> before = history::runs_behind(runs, graph, base.commit);
  if (!workspace::is_shallow(archive_->git())) return before;
  history::describe_commit(archive_->git(), 0, base);
  const auto behind_head = history::runs_behind(runs, graph, graph.head);
  for (std::size_t index = 0; index < runs.size(); ++index)
    before[index] = before[index] || (runs[index].committed < base.committed && !behind_head[index]);
  return before;
}

void KnownHistory::lend_to(checks::Context& context, std::set<std::string> other_suites) {
  coming_ = {.machine = history::kind_of(process::this_machine()),
             .checks = {{.project = history::stored_project(context.origin.project),
                         .label = masked(context.origin.label)}}};
  const auto runs_same_suite = [own = coming_.checks.front(),
                                other_suites = std::move(other_suites)](const history::CheckRun& check) {
    // A run that names no project may be of any, so it is taken for the root's.
    return !other_suites.contains(check.name) &&
           (check.project.empty() ? own.project == "."
                                  : check.project == own.project && check.label == own.label);
  };
  context.policy.known_flakes = [this, runs_same_suite, today = context.today] {
    const std::chrono::seconds since = (today - history::flake_memory).time_since_epoch();
    const auto recent = read({.since = static_cast<history::Time>(since.count())});
    return checks::Excusable{
        history::known_flakes(recent, runs_before_change(recent.runs), today, runs_same_suite),
        settings_.value_or(history::Settings{}).max_excused, history::passed_since(recent, runs_same_suite)};
  };
}

void KnownHistory::add_trends(report::CheckResult& result) {
  std::map<std::string_view, const report::Comparison*> moved;
  for (const auto& change : report::changes_of(result)) {
    if (change.movement < report::Movement::undecided) moved.emplace(change.number->name, change.comparison);
  }
  if (moved.empty()) return;
  was_asked_ = true;
  if (!for_trends_) for_trends_ = read({.runs = runs_for_trends});
  if (!archive_ || !settings_) return;
  history::CheckRun& own = coming_.checks.at(0);
  own.name = result.name;
  history::give_titles(for_trends_->runs, &coming_);
  const auto timeline =
      history::timeline_of(for_trends_->runs, history::read_graph(archive_->git(), for_trends_->runs));
  for (const auto& series : history::series_in(timeline, for_trends_->lists, *settings_)) {
    const auto compared = moved.find(series.name);
    const bool is_other_machine = !series.machine.empty() && series.machine != coming_.machine;
    if (series.check != own.title || compared == moved.end() || is_other_machine) continue;
    report::Number& number = *std::ranges::find(result.numbers, series.name, &report::Number::name);
    if (!numbers::convert(1, series.unit, number.unit)) continue;
    std::vector<double> trend;
    for (const auto& point : series.points) {
      const history::Moment& moment = timeline.moments[point.moment];
      if (!moment.superseded) trend.push_back(point.trend);
      // What came after the base is not behind this change.
      if (moment.run->commit == sides_.known_base()) break;
    }
    if (trend.empty() || trend.back() == 0) continue;
    trend.erase(trend.begin(),
                trend.end() - static_cast<std::ptrdiff_t>(std::min(trend.size(), points_in_a_trend)));
    const double last = trend.back(), change = compared->second->change;
    for (double& level : trend) level /= last;
    trend.push_back(1 + (compared->second->higher_is_better ? -change : change));
    number.trend = std::move(trend);
  }
}

void KnownHistory::annotate(report::CheckResult& result) {
  try {
    add_trends(result);
  } catch (const Error& error) {
    unavailable_ = error.what();
  }
  if (!std::exchange(was_asked_, false)) return;
  if (!unavailable_.empty()) {
    result.raise(rules::history_unavailable, "the history was not used: " + unavailable_).next =
        "see its state with: holdfast history show --fetch";
  }
  if (!damaged_.empty()) {
    result.raise(rules::history_damaged,
                 "the history excuses no test while a recent entry is unreadable: " + join_some(damaged_, 2));
  }
}

}  // namespace holdfast::gate
