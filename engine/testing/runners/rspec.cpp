#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view rspec_helper =
#include <quoted/holdfast_rspec.rb.inc>
    ;

}  // namespace

RunnerAdapter rspec_runner() {
  return {
      .name = "rspec",
      .recognises = command_like("rspec"),
      .always = {{"--require", "$HOLDFAST_HELPERS/holdfast_rspec.rb"}},
      .reporting = {.ask = {.env = {{"HOLDFAST_RESULTS", "$HOLDFAST_REPORT"}}}},
      .order = {.shuffle = {{"--order", "rand:$HOLDFAST_SEED"}, {"--order", "--seed"}}},
      .repeating = {.ask = {.env = {{"HOLDFAST_TWICE", "1"}}}},
      .keep_going = {{"--no-fail-fast"}},
      .shard = {.env = {{"HOLDFAST_SHARE", "$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}}},
      .listing = {.ask = {{"--dry-run"}}},
      .selection = {.words = ids_of, .variable = "HOLDFAST_ONLY"},
      .helper = {"holdfast_rspec.rb", rspec_helper},
      .syntax =
          {R"(\.rb$)",
           R"re((?m)^[ \t]*(?:it|specify|example|scenario)\b[ (]*(?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|()(?:\{|do\b)))re"},
      .adding = {.options_variable = "SPEC_OPTS"}};
}

}  // namespace holdfast::checks::flake
