// Python's cProfile, which times every call. The helper writes its table as JSON too.
#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench::profile {
namespace {

constexpr std::string_view cprofile_helper =
#include <quoted/holdfast_cprofile.py.inc>
    ;

Frame python_frame(const Json& row) {
  static const Regex built_in(
      R"(^<(?:built-in method (?:builtins\.)?([\w.]+)|method '(\w+)' of '([\w.]+)' objects)>$)");
  const auto name = row.at("name").get<std::string>();
  const auto file = row.at("file").get<std::string>();
  if (const auto match = built_in.find(name); !match.empty())
    return {
        .name = match[1].empty() ? std::string(match[3]).append(".").append(match[2]) : std::string(match[1]),
        .in_library = true};
  // Lambdas, comprehensions and a module's own code have names such as <lambda>.
  return {name.starts_with('<') ? "" : name, file, name == "<module>" ? 0 : row.at("line").get<int>(),
          file == "~"};
}

void read_cprofile(const Json& profile, Recording& recording) {
  const Json& rows = profile.at("functions");
  CallGraph graph;
  for (const auto& row : rows) {
    auto& function = graph.functions.emplace_back(CallGraph::Function{python_frame(row)});
    function.own_costs.emplace_back(function.entry, row.at("own"));
    for (const auto& call : row.at("callers")) {
      const std::size_t caller = call.at("caller");
      function.callers.push_back({caller, python_frame(rows.at(caller)), call.at("time"), call.at("count")});
    }
  }
  unfold(graph, recording);
  recording.iterations = profile.at("iterations");
}

Recording record_with_cprofile(const Take& take) {
  static const Regex waits(R"(\.(?:sleep|select|poll|acquire|recv|recv_into|waitpid)$)");
  store::write_file(take.folder / "holdfast_cprofile.py", cprofile_helper);
  if (take.run.is_whole)
    store::write_file(take.folder / "sitecustomize.py",
                      "import holdfast_cprofile\nholdfast_cprofile.profile_process()\n");
  Invocation invocation = take.run.invocation;
  const auto path = invocation.env.contains("PYTHONPATH") ? invocation.env["PYTHONPATH"]
                                                          : take.build.variable("PYTHONPATH");
  invocation.env["PYTHONPATH"] = take.folder.string() + (path.empty() ? "" : ":" + path);
  invocation.env["HOLDFAST_PROFILE"] = take.folder;
  take.build.run(invocation);

  Recording recording{.clock = Clock::wall};
  const auto files = files_in(take.folder, ".json");
  if (files.empty())
    throw Error("Python wrote no profile: it must read PYTHONPATH, so leave out -I, -E and -S");
  for (const auto& file : files)
    read_cprofile(*parse_json(store::read_file(file, largest_profile)), recording);
  for (auto& stack : recording.stacks) stack.waits = waits.found_in(stack.frames.back().name);
  recording.raw = std::filesystem::path(files.front()).replace_extension(".pstats");
  return recording;
}

}  // namespace

Profiler cprofile_profiler() {
  return {"cProfile", Runtime::python, "", "", Seconds(1.5), 3, record_with_cprofile};
}

}  // namespace holdfast::checks::bench::profile
