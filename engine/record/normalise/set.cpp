#include <algorithm>

#include <fmt/format.h>

#include "engine/record/normalise/builtin.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::normalise {
namespace {

struct BuiltIn {
  std::string_view name;
  int version;
  void (*pass)(Block&, const Surroundings&);
  std::string_view reason;
  bool superseded = false;  ///< kept only for the records that were made with it
};

/// In the order of use. Projects often live in a temporary folder, so `work-dir` comes before `temp-paths`.
constexpr std::array<BuiltIn, 12> built_ins{{
    {"ansi-colour", 1, ansi_colour_v1, "colour depends on the terminal"},
    {"line-endings", 1, line_endings_v1, "CRLF or LF depends on the platform"},
    {"work-dir", 1, work_dir_v1, "the project can be checked out anywhere", true},
    {"work-dir", 2, work_dir_v2, "the project can be checked out anywhere", true},
    {"work-dir", 3, work_dir_v3, "the project can be checked out anywhere"},
    {"temp-paths", 1, temp_paths_v1, "temporary files get a new name in every run", true},
    {"temp-paths", 2, temp_paths_v2, "temporary files get a new name in every run"},
    {"iso-timestamps", 1, iso_timestamps_v1, "the clock moves on"},
    {"labelled-durations", 1, labelled_durations_v1, "how long a test or a step took varies"},
    {"pids", 1, pids_v1, "every process gets a new id"},
    {"seeds", 1, seeds_v1, "test runners draw a new seed in every run"},
    {"addresses", 1, addresses_v1, "memory addresses are randomised"},
}};
/// Users' patterns come after this many, so that they meet the text as a terminal shows it.
constexpr std::size_t before_patterns = 2;

void each_line(Block& block, auto visit) {
  for (std::size_t start = 0; start < block.text().size();) {
    const std::size_t end = std::min(block.text().find('\n', start), block.text().size());
    visit(start, end);
    start = end + 1;
  }
}

Pass dropping(const Regex& regex) {
  return [regex](Block& block, const Surroundings&) {
    each_line(block, [&](std::size_t start, std::size_t end) {
      if (regex.found_in(block.slice(start, end)))
        block.replace(start, std::min(end + 1, block.text().size()), "");
    });
  };
}

Pass masking(const Regex& regex, const std::string& name) {
  return [regex, mask = "<" + name + ">"](Block& block, const Surroundings&) {
    each_line(block, [&](std::size_t start, std::size_t end) {
      const auto line = block.slice(start, end);
      if (!regex.found_in(line)) return;
      for (std::size_t from = 0; from < line.size();) {
        const auto match = regex.find(line, from);
        if (match.empty()) break;
        const auto at = static_cast<std::size_t>(match[0].data() - line.data());
        if (!match[0].empty()) block.replace(start + at, start + at + match[0].size(), mask);
        from = at + std::max<std::size_t>(match[0].size(), 1);
      }
    });
  };
}

}  // namespace

Result<Pass> pass_of(const Normaliser& normaliser) {
  if (normaliser.version == 1 && normaliser.name == unordered_name) return Pass();
  if (normaliser.version == 1 && (normaliser.name == drop_name || !normaliser.match.empty())) {
    const auto regex = Regex::compile(normaliser.match);
    if (!regex) return Failure{fmt::format("normaliser {}: {}", normaliser.name, regex.error())};
    return normaliser.name == drop_name ? dropping(*regex) : masking(*regex, normaliser.name);
  }
  for (const auto& each : built_ins) {
    if (each.name == normaliser.name && each.version == normaliser.version) return Pass(each.pass);
  }
  return Failure{fmt::format("this holdfast lacks version {} of the normaliser {}; use a newer release",
                             normaliser.version, normaliser.name)};
}

Result<Set> supported(Set set) {
  for (const auto& each : set) {
    if (const auto pass = pass_of(each); !pass) return Failure{pass.error()};
  }
  return set;
}

Set line_filters(const Choices& choices) {
  Set set;
  for (const auto& pattern : choices.drop) {
    set.push_back({.name = std::string(drop_name),
                   .reason = "these lines are no part of the result",
                   .match = pattern});
  }
  if (choices.unordered) {
    set.push_back(
        {.name = std::string(unordered_name), .reason = "the order of lines is no part of the result"});
  }
  return set;
}

Set choose(const Choices& choices) {
  Set set;
  const auto append = [&](const Set& more) { set.insert(set.end(), more.begin(), more.end()); };
  for (std::size_t index = 0; index < built_ins.size(); ++index) {
    if (index == before_patterns) {
      append(line_filters({.drop = choices.drop}));
      append(choices.add);
    }
    const BuiltIn& each = built_ins[index];
    if (each.superseded || std::ranges::count(choices.off, each.name) > 0) continue;
    set.push_back(
        {.name = std::string(each.name), .version = each.version, .reason = std::string(each.reason)});
  }
  append(line_filters({.unordered = choices.unordered}));
  return set;
}

}  // namespace holdfast::normalise
