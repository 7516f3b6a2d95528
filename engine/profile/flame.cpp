#include <algorithm>

#include "engine/profile/comparison.hpp"

namespace holdfast::checks::bench::profile {
namespace {

constexpr double narrowest_frame = 0.004;
constexpr std::size_t most_frames = 1000;

struct FlameNode {
  report::FlameFrame frame{};
  std::map<std::string, std::size_t> callees{};
};

void add_paths(const Paths& side, double report::FlameFrame::*cost, const Change& change,
               std::vector<FlameNode>& nodes) {
  for (const auto& path : side.paths) {
    std::size_t node = 0;
    nodes[node].frame.*cost += path.cost;
    for (const auto& step : path.steps) {
      const int depth = nodes[node].frame.depth + 1;
      node = nodes[node].callees.emplace(step.name, nodes.size()).first->second;
      if (node == nodes.size())
        nodes.push_back({{.name = step.name,
                          .depth = depth,
                          .changed = step.function && change.edits.contains(*step.function)}});
      nodes[node].frame.*cost += path.cost;
    }
  }
}

}  // namespace

std::vector<report::FlameFrame> flame_frames(const Sides<Paths>& sides, const Change& change) {
  std::vector<FlameNode> nodes{{{.name = "all"}}};
  add_paths(sides.head, &report::FlameFrame::head, change, nodes);
  add_paths(sides.base, &report::FlameFrame::base, change, nodes);

  std::vector<double> widths{nodes[0].frame.head * narrowest_frame};
  for (const auto& node : nodes) widths.push_back(std::max(node.frame.head, widths[0]));
  std::ranges::sort(widths, std::greater());
  const double least = widths[std::min(most_frames, widths.size() - 1)];

  std::vector<report::FlameFrame> frames;
  for (std::vector<std::size_t> due{0}; !due.empty();) {
    const FlameNode& node = nodes[due.back()];
    due.pop_back();
    frames.push_back(node.frame);
    const auto waiting = std::ssize(due);
    for (const auto& [name, callee] : node.callees) {
      if (nodes[callee].frame.head > least) due.push_back(callee);
    }
    std::sort(due.begin() + waiting, due.end(),
              [&](auto a, auto b) { return nodes[a].frame.head < nodes[b].frame.head; });
  }
  return frames;
}

}  // namespace holdfast::checks::bench::profile
