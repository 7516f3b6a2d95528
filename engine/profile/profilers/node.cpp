// V8's sampling profiler, which a preloaded helper starts through node's inspector.
#include <algorithm>
#include <climits>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench::profile {
namespace {

constexpr std::string_view node_helper =
#include <quoted/holdfast_cpuprofile.cjs.inc>
    ;

Frame node_frame(const Json& call) {
  // A bundler's wrappers are the module's own code.
  static const Regex decoration(R"(^(?:(?:get|set) |__vite.*))");
  const auto file = call.at("url").get<std::string>();
  const auto name = decoration.replace_all(call.at("functionName").get<std::string>(), "");
  // Lines are of the code as it ran, which may have been compiled from the file, so they only tell namesakes
  // apart.
  return {name, file, name.empty() ? 0 : std::min(call.at("lineNumber").get<int>(), INT_MAX - 1) + 1,
          !file.starts_with('/')};
}

Recording record_with_node(const Take& take) {
  const auto preload = take.folder / "holdfast_profiler.cjs";
  store::write_file(preload, node_helper);
  Invocation invocation = take.run.invocation;
  const auto options = invocation.env.contains("NODE_OPTIONS") ? invocation.env["NODE_OPTIONS"]
                                                               : take.build.variable("NODE_OPTIONS");
  invocation.env["NODE_OPTIONS"] =
      fmt::format("--require \"{}\" {}", backslashed(preload.string(), R"(\")"), options);
  invocation.env["HOLDFAST_PROFILE"] = take.folder;
  invocation.env["HOLDFAST_PROFILE_PROCESS"] = take.run.is_whole ? "1" : "";
  take.build.run(invocation);

  Recording recording{.clock = Clock::wall};
  const auto files = files_in(take.folder, ".cpuprofile");
  if (files.empty()) throw Error("node wrote no profile");
  for (const auto& file : files) read_cpuprofile(store::read_file(file, largest_profile), recording);
  recording.raw = files.front();
  return recording;
}

}  // namespace

void read_cpuprofile(std::string_view json, Recording& recording) try {
  const Json profile = *parse_json(json);
  std::map<int, const Json*> nodes;
  std::map<int, int> parents;
  for (const auto& node : profile.at("nodes")) {
    nodes[node.at("id")] = &node;
    for (const int child : node.value("children", std::vector<int>{})) parents[child] = node.at("id");
  }
  std::map<int, double> hits;
  for (const int sample : profile.at("samples")) ++hits[sample];
  for (const auto& [leaf, count] : hits) {
    Stack& stack = recording.stacks.emplace_back(Stack{.cost = count});
    for (int id = leaf; parents.contains(id) && stack.frames.size() < nodes.size(); id = parents[id])
      stack.frames.push_back(node_frame(nodes.at(id)->at("callFrame")));
    std::ranges::reverse(stack.frames);
    stack.waits = stack.frames.size() == 1 && stack.frames[0].name == "(idle)";
    if (stack.waits) stack.frames.clear();
    recording.samples += count;
  }
} catch (const std::exception&) {
  throw Error("node's profile is not in a known form");
}

Profiler node_profiler() { return {"node", Runtime::node, "", "", Seconds(1.5), 1, record_with_node}; }

}  // namespace holdfast::checks::bench::profile
