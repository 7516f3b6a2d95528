#include <algorithm>

#include <fmt/format.h>

#include "engine/bench/harnesses/cargo.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

bool is_among_flags(std::string_view word, Flags flags) {
  return std::ranges::find(flags, word) != flags.end();
}

}  // namespace

bool BenchProgram::has_any(Flags flags) const {
  const auto words = with({}).argv;
  return std::ranges::any_of(flags, [&](std::string_view flag) { return has_flag(words, flag); });
}

void BenchProgram::refuse(Flags flags) const {
  for (const auto flag : flags) {
    if (has_any({flag})) throw Error(fmt::format("with {}, the harness measures nothing", flag));
  }
}

BenchProgram BenchProgram::without(Flags valued) const {
  BenchProgram rest{.start = start};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    if (is_among_flags(word, valued)) {
      ++at;
    } else if (!is_among_flags(word.substr(0, word.find('=')), valued)) {
      rest.arguments.emplace_back(word);
    }
  }
  return rest;
}

BenchProgram BenchProgram::without_filters(Flags valued) const {
  BenchProgram rest{.start = start};
  bool is_value = false;
  for (const auto& word : arguments) {
    if (is_value || word.starts_with('-')) rest.arguments.push_back(word);
    is_value = !is_value && is_among_flags(word, valued);
  }
  return rest;
}

Invocation BenchProgram::with(const Words& added) const {
  auto invocation = start;
  invocation.argv.insert(invocation.argv.end(), arguments.begin(), arguments.end());
  invocation.argv.insert(invocation.argv.end(), added.begin(), added.end());
  return invocation;
}

std::optional<std::size_t> cargo_bench_word(const Words& command) {
  if (command.empty() || std::filesystem::path(command.front()).filename() != "cargo") return std::nullopt;
  for (std::size_t at = 1; at < command.size(); ++at) {
    const auto& word = command[at];
    if (word == "bench") return at;
    if (!word.starts_with('-') && !word.starts_with('+')) break;
    if (is_among_flags(word, {"--color", "--config", "-C", "-Z"})) ++at;
  }
  return std::nullopt;
}

bool uses_crate(const std::filesystem::path& folder, std::string_view crate) {
  constexpr std::uint64_t limit = 16 << 20;
  const Regex named(fmt::format(R"((?m)^\s*{0}\s*[=.]|dependencies\.{0}\]|^name = "{0}")", crate));
  for (const auto* file : {"Cargo.toml", "Cargo.lock"}) {
    std::error_code missing;
    if (std::filesystem::file_size(folder / file, missing) > limit || missing) continue;
    if (named.found_in(store::read_file(folder / file, limit))) return true;
  }
  return false;
}

}  // namespace holdfast::checks::bench
