#include "engine/checks/flake/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view rspec_helper =
#include <quoted/holdfast_rspec.rb.inc>
    ;

bool is_rspec(const Words& command, const std::filesystem::path& /*cwd*/) {
  return program_name(command) == "rspec";
}

}  // namespace

RunnerAdapter rspec_runner() {
  return {
      .name = "rspec",
      .recognises = is_rspec,
      .always = {{"--require", "$HOLDFAST_HELPERS/holdfast_rspec.rb"}},
      .report = {.env = {{"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}},
      .shuffle = {{"--order", "rand:$HOLDFAST_SEED"}, {"--order", "--seed"}},
      .twice = {.env = {{"HOLDFAST_TWICE", "1"}}},
      .keep_going = {{"--no-fail-fast"}},
      .shard = {.env = {{"HOLDFAST_SHARE", "$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}}},
      .list = {{"--dry-run"}},
      .options_variable = "SPEC_OPTS",
      .helper = {"holdfast_rspec.rb", rspec_helper},
      .select = ids_of,
      .selection_variable = "HOLDFAST_ONLY",
      .syntax = {
          R"(\.rb$)",
          R"re((?m)^[ \t]*(?:it|specify|example|scenario)\b[ (]*(?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|()(?:\{|do\b)))re"}};
}

}  // namespace holdfast::checks::flake
