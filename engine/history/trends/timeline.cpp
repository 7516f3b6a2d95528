#include "engine/history/trends/timeline.hpp"

#include <algorithm>
#include <tuple>

namespace holdfast::history {
namespace {

using Commit = std::uint32_t;

/// Parents as the repository has them, and as the runs noted them.
class Ancestry {
 public:
  Ancestry(const std::vector<Run>& runs, const Graph& graph) {
    for (const auto& [commit, parents] : graph.parents) {
      for (const auto& parent : parents) link(commit, parent);
    }
    for (const auto& run : runs) {
      number_of(run.commit);
      number_of(run.base);
      const auto known = graph.parents.find(run.commit);
      if (known != graph.parents.end() && !known->second.empty()) continue;
      for (const auto& parent : run.parents) link(run.commit, parent);
      if (!run.base.empty()) link(run.commit, run.base);
    }
  }

  Commit number_of(const std::string& id) {
    const auto [entry, is_new] = numbers_.try_emplace(id, size());
    if (is_new) parents_.emplace_back();
    return entry->second;
  }
  Commit size() const { return static_cast<Commit>(parents_.size()); }
  const std::vector<Commit>& parents(Commit commit) const { return parents_[commit]; }

  /// Marks `start` and its ancestors, and appends those that were not marked yet, each after its parents.
  void walk(Commit start, std::vector<bool>& marked, std::vector<Commit>& order) const {
    marked.resize(size());
    std::vector<std::pair<Commit, std::size_t>> path;
    const auto enter = [&](Commit commit) {
      if (!marked[commit]) path.emplace_back(commit, 0);
      marked[commit] = true;
    };
    for (enter(start); !path.empty();) {
      const auto [commit, next] = path.back();
      if (++path.back().second <= parents_[commit].size()) {
        enter(parents_[commit][next]);
      } else {
        order.push_back(commit);
        path.pop_back();
      }
    }
  }

  std::vector<bool> behind(Commit start) const {
    std::vector<bool> marked;
    std::vector<Commit> ignored;
    walk(start, marked, ignored);
    return marked;
  }

 private:
  void link(const std::string& child, const std::string& parent) {
    const Commit from = number_of(child), to = number_of(parent);
    parents_[from].push_back(to);
  }

  std::unordered_map<std::string_view, Commit> numbers_;
  std::vector<std::vector<Commit>> parents_;
};

/// From the newest run back by first parents. Where a shallow clone leaves a gap, a run's base bridges it.
std::vector<bool> main_line(const std::vector<Moment>& moments, const Ancestry& ancestry) {
  std::vector<bool> has_run(ancestry.size()), on_it(ancestry.size());
  for (const auto& moment : moments) has_run[moment.commit] = true;
  for (Commit commit = moments.back().commit; !on_it[commit];) {
    on_it[commit] = true;
    const auto& parents = ancestry.parents(commit);
    const auto known = std::ranges::find_if(
        parents, [&](Commit parent) { return has_run[parent] || !ancestry.parents(parent).empty(); });
    if (!parents.empty()) commit = known != parents.end() ? *known : parents.front();
  }
  return on_it;
}

/// A commit that forks from the main line has been merged into it or, if it is on no branch, rewritten.
void mark_superseded(std::vector<Moment>& moments, const Ancestry& ancestry, const std::vector<Commit>& order,
                     const Graph& graph) {
  const auto on_the_line = main_line(moments, ancestry), is_merged = ancestry.behind(moments.back().commit);
  std::vector<bool> forks(ancestry.size());
  for (const Commit commit : order) {
    forks[commit] = !on_the_line[commit] && std::ranges::any_of(ancestry.parents(commit), [&](Commit parent) {
      return on_the_line[parent] || forks[parent];
    });
  }
  for (auto& moment : moments)
    moment.superseded =
        forks[moment.commit] && (is_merged[moment.commit] || !graph.parents.contains(moment.run->commit));
}

}  // namespace

Timeline timeline_of(const std::vector<Run>& runs, const Graph& graph) {
  Ancestry ancestry(runs, graph);
  const auto behind_head = ancestry.behind(ancestry.number_of(graph.head));
  Timeline timeline;
  auto& moments = timeline.moments;
  for (const auto& run : runs) {
    const Commit commit = ancestry.number_of(run.commit);
    if (run.on_default_branch || behind_head[commit]) moments.push_back({&run, commit});
  }
  timeline.left_out = runs.size() - moments.size();
  if (moments.empty()) return timeline;

  // Within one second, what is on a branch is the newer version of what is not.
  std::ranges::stable_sort(moments, {}, [&](const Moment& moment) {
    return std::tuple(moment.run->committed, graph.parents.contains(moment.run->commit), moment.run->time);
  });
  std::vector<bool> marked;
  std::vector<Commit> order;
  for (const auto& moment : moments) ancestry.walk(moment.commit, marked, order);
  std::vector<std::size_t> place(ancestry.size());
  for (std::size_t index = 0; index < order.size(); ++index) place[order[index]] = index;
  std::ranges::stable_sort(moments, {}, [&](const Moment& moment) { return place[moment.commit]; });
  for (auto& moment : moments) {
    const Commit base = ancestry.number_of(moment.run->base);
    const std::size_t end =
        marked[base] ? std::min(place[base] + 1, place[moment.commit]) : place[moment.commit];
    const auto later =
        std::ranges::lower_bound(moments, end, {}, [&](const Moment& each) { return place[each.commit]; });
    moment.up_to_base = static_cast<std::uint32_t>(later - moments.begin());
  }
  mark_superseded(moments, ancestry, order, graph);
  return timeline;
}

std::vector<bool> runs_behind(const std::vector<Run>& runs, const Graph& graph, const std::string& commit) {
  Ancestry ancestry(runs, graph);
  const auto behind = ancestry.behind(ancestry.number_of(commit));
  std::vector<bool> found;
  found.reserve(runs.size());
  for (const auto& run : runs) found.push_back(behind[ancestry.number_of(run.commit)]);
  return found;
}

}  // namespace holdfast::history
