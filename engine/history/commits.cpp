#include "engine/history/commits.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/history/archive.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::history {

Graph read_graph(const git::Program& git, const std::vector<Run>& runs, const std::string& tip) {
  Graph graph;
  const auto head = git.line({"rev-parse", "--verify", "HEAD"});
  if (!head || runs.empty()) return graph;
  graph.head = *head;
  // A project's earlier commits may be many, and order nothing. The month allows for clocks that were wrong.
  constexpr Time month = Time{30} * 86'400;
  const Time oldest = std::max(std::ranges::min(runs, {}, &Run::committed).committed, month) - month;
  const auto lines = git.items({"rev-list", "--parents", fmt::format("--max-age={}", oldest), "--branches",
                                "--remotes", *head, tip, "--"},
                               '\n');
  for (const auto& line : *lines) {
    const auto ids = split(line, ' ');
    graph.parents[std::string(ids.front())].assign(ids.begin() + 1, ids.end());
  }
  return graph;
}

void describe_commit(const git::Program& git, Time now, Run& run) {
  static const Regex parent(R"((?m)^parent (\w+)$)"), committer(R"((?m)^committer .* (\d{1,18}) \S+$)");
  // The object itself names the parents that a shallow clone lacks.
  const auto object = git.run({"cat-file", "commit", run.commit});
  const std::string header = object ? object->substr(0, object->find("\n\n")) : "";
  for (const auto& match : parent.find_all(header)) run.parents.emplace_back(match[1]);
  const auto date = committer.find(header);
  run.committed = !date.empty() ? std::stoull(std::string(date[1])) : run.time != 0 ? run.time : now;
  if (run.time == 0) run.time = run.committed;
}

std::string commit_link(const git::Program& git, const std::string& remote) {
  static const Regex web(R"(^(https?://[\w.:-]+/[\w./~-]+?)(?:\.git)?/?$)");
  static const Regex ssh(
      R"(^(?:ssh://(?:[\w.-]+@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)([\w./~-]+?)(?:\.git)?/?$)");
  const auto given = git.line({"ls-remote", "--get-url", "--", remote});
  const std::string address = given ? without_credentials(*given) : "";
  if (const auto match = web.find(address); !match.empty()) return fmt::format("{}/commit/", match[1]);
  const auto match = ssh.find(address);
  return match.empty() ? "" : fmt::format("https://{}{}/{}/commit/", match[1], match[2], match[3]);
}

}  // namespace holdfast::history
