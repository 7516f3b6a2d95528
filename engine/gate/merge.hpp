#pragma once

#include <string>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::gate {

struct ShardReport {
  std::string file{};
  report::Report report{};
};

/// Pools the shards' observations and judges the whole. It is `untrusted` unless they are exactly the
/// complete shards of one run. A report that was not sharded counts as shard 1 of 1. `shards` is not empty.
/// `problems` is what is already known to be wrong with the set, such as a file that was cut short.
report::Report merge(std::vector<ShardReport> shards, std::vector<std::string> problems = {});

}  // namespace holdfast::gate
