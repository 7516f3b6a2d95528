#include <algorithm>
#include <deque>

#include "engine/profile/recording.hpp"

namespace holdfast::checks::bench::profile {
namespace {

/// A smaller part of the whole is not split any further, which bounds the number of stacks.
constexpr double least_split = 1e-4;
constexpr std::size_t deepest_walk = 200;

class Unfolder {
 public:
  Unfolder(const CallGraph& graph, std::vector<Stack>& stacks)
      : functions_(graph.functions),
        stacks_(stacks),
        on_path_(functions_.size()),
        way_out_(functions_.size()) {
    for (const auto& function : functions_) {
      for (const auto& [frame, cost] : function.own_costs) total_ += cost;
    }
    find_ways_out();
  }

  void add_all() {
    for (std::size_t index = 0; index < functions_.size(); ++index) {
      for (const auto& [frame, cost] : functions_[index].own_costs) {
        if (cost > 0) climb(index, frame, cost);
      }
    }
  }

 private:
  /// For each function, the call by which it is nearest to one that nothing calls.
  void find_ways_out() {
    std::vector<std::vector<std::pair<std::size_t, const CallGraph::Edge*>>> callees(functions_.size());
    std::deque<std::size_t> reached;
    for (std::size_t index = 0; index < functions_.size(); ++index) {
      if (functions_[index].callers.empty()) reached.push_back(index);
      for (const auto& edge : functions_[index].callers) callees.at(edge.caller).emplace_back(index, &edge);
    }
    for (; !reached.empty(); reached.pop_front()) {
      for (const auto& [callee, edge] : callees[reached.front()]) {
        if (way_out_[callee] != nullptr) continue;
        way_out_[callee] = edge;
        reached.push_back(callee);
      }
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as deepest_walk
  void climb(std::size_t function, const Frame& frame, double cost) {
    path_.push_back(&frame);
    on_path_[function] = true;
    std::vector<const CallGraph::Edge*> edges;
    double through_all = 0;
    for (const auto& edge : functions_[function].callers) {
      if (on_path_[edge.caller] || edge.cost <= 0 || path_.size() >= deepest_walk) continue;
      edges.push_back(&edge);
      through_all += edge.cost;
    }
    if (edges.empty()) {
      finish(function, cost);
    } else if (cost < total_ * least_split) {
      const auto* heaviest = *std::ranges::max_element(edges, {}, &CallGraph::Edge::cost);
      climb(heaviest->caller, heaviest->from, cost);
    } else {
      for (const auto* edge : edges) climb(edge->caller, edge->from, cost * edge->cost / through_all);
    }
    on_path_[function] = false;
    path_.pop_back();
  }

  void finish(std::size_t outermost, double cost) {
    Stack& stack = stacks_.emplace_back(Stack{.cost = cost});
    for (const Frame* frame : path_) stack.frames.push_back(*frame);
    for (const auto* edge = way_out_[outermost]; edge != nullptr; edge = way_out_[edge->caller])
      stack.frames.push_back(edge->from);
    std::ranges::reverse(stack.frames);
  }

  const std::vector<CallGraph::Function>& functions_;
  std::vector<Stack>& stacks_;
  std::vector<bool> on_path_;
  std::vector<const CallGraph::Edge*> way_out_;
  std::vector<const Frame*> path_;
  double total_ = 0;
};

}  // namespace

void unfold(const CallGraph& graph, Recording& recording) {
  Unfolder(graph, recording.stacks).add_all();
  for (const auto& function : graph.functions) {
    for (const auto& edge : function.callers)
      recording.calls.push_back({edge.from, function.entry, edge.count});
  }
}

}  // namespace holdfast::checks::bench::profile
