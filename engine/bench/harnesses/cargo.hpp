#pragma once
// One `cargo bench` starts an executable for each target, and each may have another harness. So an adapter
// for Criterion, divan or libtest drives one executable, and Cargo's adapter hands each its share of the
// suite.

#include <initializer_list>
#include <string_view>

#include "engine/bench/harnesses/adapter.hpp"

namespace holdfast::checks::bench {

using Flags = std::initializer_list<std::string_view>;

/// How one executable with benchmarks is started.
struct BenchProgram {
  Invocation start{};
  Words arguments{};  ///< the user's filters and flags, and Cargo's --bench

  bool has_any(Flags flags) const;
  /// Throws an Error if it has one of these flags, with which a harness measures nothing.
  void refuse(Flags flags) const;
  /// Without these flags and their values.
  BenchProgram without(Flags valued) const;
  /// Without the words that are neither a flag nor the value of one of these.
  BenchProgram without_filters(Flags valued) const;
  Invocation with(const Words& added) const;
};

using MakeRustAdapter = std::unique_ptr<Adapter> (*)(BenchProgram program);
std::unique_ptr<Adapter> criterion_adapter(BenchProgram program);
std::unique_ptr<Adapter> divan_adapter(BenchProgram program);
std::unique_ptr<Adapter> libtest_adapter(BenchProgram program);

/// Where `bench` stands in a `cargo bench`; none for any other command.
std::optional<std::size_t> cargo_bench_word(const Words& command);
/// Whether the manifest or the lock file in `folder` names this crate.
bool uses_crate(const std::filesystem::path& folder, std::string_view crate);

struct CargoTarget {
  std::string id{};  ///< package/kind/name
  BenchProgram program{};
};

/// Builds what this `cargo bench` would run, and tells how Cargo would start each executable.
std::vector<CargoTarget> build_cargo_targets(const Invocation& cargo, Build& build);

/// Cargo's adapter; or for a script, which passes words on to one harness, that harness's.
std::unique_ptr<Adapter> rust_adapter(Words command, MakeRustAdapter behind_script);

}  // namespace holdfast::checks::bench
