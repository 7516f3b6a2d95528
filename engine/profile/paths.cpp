#include "engine/profile/paths.hpp"

#include <algorithm>

#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

/// Stands for a benchmark's body that a macro defines, or that was inlined into its harness.
constexpr std::string_view unnamed_benchmark = "(the benchmark)";

class SideResolver {
 public:
  SideResolver(const Recording& recording, Sources& sources, const std::map<FunctionId, FunctionId>& renamed)
      : recording_(recording), sources_(sources), renamed_(renamed) {}

  Paths resolve(const std::optional<Regex>& harness) {
    Paths resolved;
    for (const auto& stack : recording_.stacks) {
      auto steps = steps_of(stack, harness);
      if (!steps.empty() || (stack.waits && stack.frames.empty()))
        resolved.paths.push_back({std::move(steps), stack.cost, stack.waits});
    }
    for (const auto& [caller, callee, count] : recording_.calls) {
      const auto from = function_of(caller);
      const auto to = function_of(callee);
      if (!callee.name.empty() && (!to || from != to))
        resolved.calls[{from.value_or(FunctionId{}), to ? to->second : callee.name}] += count;
    }
    return resolved;
  }

  FunctionIds with_frames;
  std::map<FunctionId, int> first_lines;

 private:
  std::optional<FunctionId> id_of(const std::optional<ProjectFunction>& function) {
    if (!function) return std::nullopt;
    const auto renamed = renamed_.find(function->id);
    const FunctionId& id = renamed == renamed_.end() ? function->id : renamed->second;
    first_lines.emplace(id, function->line);
    return id;
  }

  std::optional<FunctionId> function_of(const Frame& frame) {
    const auto at_line = sources_.function_at(frame);
    if (at_line && (frame.name.empty() || unqualified(at_line->id.second) == unqualified(frame.name)))
      return id_of(at_line);
    if (!recording_.has_symbols_only) return id_of(sources_.function_of(frame));
    // The file may be that of some inlined code.
    return id_of(sources_.function_of({.name = frame.name, .in_library = frame.in_library}));
  }

  static void append(Step step, std::vector<Step>& steps) {
    if (steps.empty() && !step.function) return;
    if (!steps.empty() && steps.back().name == step.name) steps.pop_back();
    steps.push_back(std::move(step));
  }

  void append_frame(const Frame& frame, std::vector<Step>& steps) {
    const auto function = function_of(frame);
    if (!function) return frame.name.empty() ? void() : append({frame.name}, steps);
    // A callback with no name and no line is taken for part of the function that it runs below.
    const auto in_its_file = [&](const Step& step) {
      return step.function && step.function->first == function->first;
    };
    if (function->second == top_level && frame.line == 0 && std::ranges::any_of(steps, in_its_file)) return;
    with_frames.insert(*function);
    const auto running = recording_.has_running_lines ? id_of(sources_.function_at(frame)) : std::nullopt;
    append({function->second, function, running == function ? frame.line : 0}, steps);
    if (running && running != function)
      append({running->second, running, frame.line, function->second}, steps);
  }

  /// A stack with no frame of the harness is of a thread that the benchmark started, unless it is the main
  /// one's.
  std::vector<Step> steps_of(const Stack& stack, const std::optional<Regex>& harness) {
    static const Regex start_up(R"(^(?:main|runtime\.main|_start|__libc_start\w*|_dl_\w+)$)");
    auto first = stack.frames.begin();
    for (auto frame = first; harness && frame != stack.frames.end(); ++frame) {
      if (harness->found_in(frame->name)) first = frame + 1;
    }
    std::vector<Step> steps;
    if (first != stack.frames.begin()) {
      if (std::none_of(first, stack.frames.end(), [&](const Frame& frame) { return function_of(frame); }))
        steps.push_back({std::string(unnamed_benchmark), FunctionId("", unnamed_benchmark)});
      // The harness's loop may hold the project's inlined code.
      const auto inlined =
          recording_.has_symbols_only ? id_of(sources_.function_at(first[-1])) : std::nullopt;
      if (inlined && !harness->found_in(inlined->second))
        append({inlined->second, inlined, first[-1].line}, steps);
    } else if (harness && std::ranges::any_of(
                              stack.frames, [](const Frame& each) { return start_up.found_in(each.name); })) {
      return {};
    }
    for (; first != stack.frames.end(); ++first) append_frame(*first, steps);
    return steps;
  }

  const Recording& recording_;
  Sources& sources_;
  const std::map<FunctionId, FunctionId>& renamed_;
};

/// Gives these functions' cost to their callers.
void dissolve(const FunctionIds& functions, Paths& side) {
  const auto goes = [&](const Step& step) { return step.function && functions.contains(*step.function); };
  for (auto& [steps, cost, waits] : side.paths) {
    if (!steps.empty()) steps.erase(std::remove_if(steps.begin() + 1, steps.end(), goes), steps.end());
  }
}

/// Of one iteration, or else as a part of the whole.
double scaled_cost_through(const FunctionId& function, const Paths& side, const Recording& recording) {
  double whole = 0;
  for (const auto& path : side.paths) whole += path.cost;
  return cost_through(function, side) / (recording.iterations > 0 ? recording.iterations : whole);
}

/// Whether a function that only head shows could have been inlined in the base: its caller there cost enough
/// to hold it.
bool could_have_been_inlined(const FunctionId& function, const Sides<Paths>& sides,
                             const Sides<Recording>& recordings) {
  const double own = scaled_cost_through(function, sides.head, recordings.head);
  for (const auto& path : sides.head.paths) {
    const auto step = std::ranges::find(path.steps, std::optional(function), &Step::function);
    if (step == path.steps.end() || step == path.steps.begin() || !step[-1].function) continue;
    return 2 * scaled_cost_through(*step[-1].function, sides.base, recordings.base) >= own;
  }
  return false;
}

/// Those that `host` calls, itself or through others, among `unseen` and the functions of its file that have
/// no frames.
FunctionIds reached_from(const FunctionId& host, FunctionIds unseen, const FunctionIds& seen, Sources& head) {
  constexpr std::size_t most_between = 100;
  unseen.merge(head.functions_in(host.first));
  std::vector<FunctionId> reached{host};
  for (std::size_t next = 0; next < std::min(reached.size(), most_between); ++next) {
    const std::string code = head.code_of(reached[next]);
    std::erase_if(unseen, [&](const FunctionId& other) {
      if (seen.contains(other) || !calls(code, unqualified(other.second))) return false;
      reached.push_back(other);
      return true;
    });
  }
  return {reached.begin() + 1, reached.end()};
}

/// The edit of a changed constant that the function reads.
std::optional<Edit> through_constant(const FunctionId& function, const Change& change, Sources& head) {
  if (change.constants.empty()) return std::nullopt;
  const std::string code = head.code_of(function);
  for (const auto& [name, place] : change.constants) {
    if (mentions(code, name)) return Edit{.constant = name, .constant_place = place};
  }
  return std::nullopt;
}

/// A rewording is no suspect beside other edits, and a function that reads a changed constant is one.
void find_suspects(const Change& change, Sources& head, Resolved& resolved) {
  for (const auto& [function, edit] : change.edits) {
    if (!edit.is_rewording || change.parts == 1) resolved.suspects[function] = edit;
  }
  for (const auto& [function, line] : resolved.first_lines) {
    if (resolved.suspects.contains(function)) continue;
    if (const auto edit = through_constant(function, change, head)) resolved.suspects[function] = *edit;
  }
}

/// A suspect with no frames gets the cost of the function that calls it, if that can hold no other. `seen`
/// have frames.
void find_inlined(const FunctionIds& seen, const Change& change, Sources& head, Resolved& resolved) {
  constexpr std::size_t most_edits = 200;
  if (change.edits.size() > most_edits) return;
  FunctionIds hosts = seen, nearby, with_lines;
  std::set<std::string> files;
  for (const auto& [function, edit] : change.edits) files.insert(function.first);
  for (const auto& [name, place] : change.constants) files.insert(place.file);
  for (const auto& file : files) nearby.merge(head.functions_in(file));
  for (const auto& path : resolved.sides.head.paths) {
    hosts.insert(*path.steps.at(0).function);
    for (const auto& step : path.steps) {
      if (step.line > 0) with_lines.insert(*step.function);
    }
  }

  std::map<FunctionId, FunctionId> guests;
  for (const auto& host : hosts) {
    if (resolved.suspects.contains(host)) continue;
    std::vector<FunctionId> inside;
    // A benchmark with no name has no source that would tell what it calls.
    for (const auto& function : host.first.empty() ? nearby : reached_from(host, nearby, seen, head)) {
      if (seen.contains(function)) continue;
      if (const auto edit = through_constant(function, change, head))
        resolved.suspects.emplace(function, *edit);
      if (resolved.suspects.contains(function)) inside.push_back(function);
    }
    // With debug information, inlined code that ran has lines, unless all its work is in a library's
    // templates.
    const auto has_lines = [&](const FunctionId& function) { return with_lines.contains(function); };
    if (std::ranges::any_of(inside, has_lines)) std::erase_if(inside, std::not_fn(has_lines));
    if (inside.size() == 1 && (!host.first.empty() || change.parts == 1)) {
      guests[host] = inside.front();
    } else {
      for (const auto& function : inside) resolved.maybe_inlined[host].push_back(function.second);
    }
  }
  for (Paths* side : {&resolved.sides.base, &resolved.sides.head}) {
    for (auto& path : side->paths) {
      for (auto& step : path.steps) {
        // Debug information has shown that a step with a line is in the host's own code.
        const auto guest = step.function && step.line == 0 ? guests.find(*step.function) : guests.end();
        if (guest != guests.end()) step = {guest->second.second, guest->second, 0, guest->first.second};
      }
    }
  }
}

}  // namespace

double cost_through(const FunctionId& function, const Paths& side) {
  double cost = 0;
  for (const auto& path : side.paths) {
    if (std::ranges::any_of(path.steps, [&](const Step& step) { return step.function == function; }))
      cost += path.cost;
  }
  return cost;
}

Resolved resolve(const Sides<Recording>& recordings, const std::string& harness, const Change& change,
                 Sources& base, Sources& head) {
  const auto pattern = harness.empty() ? std::nullopt : std::optional(Regex(harness));
  const std::map<FunctionId, FunctionId> unchanged_names;
  SideResolver of_base(recordings.base, base, change.renamed),
      of_head(recordings.head, head, unchanged_names);
  Resolved resolved{{of_base.resolve(pattern), of_head.resolve(pattern)}, of_head.first_lines};

  // Code that moved into a function of its own, by the author's choice or the compiler's, did not grow.
  FunctionIds moved, seen = of_head.with_frames;
  for (const auto& [function, edit] : change.edits) {
    if (edit.is_extracted) moved.insert(function);
  }
  if (recordings.head.has_symbols_only) {
    std::ranges::set_difference(of_base.with_frames, seen, std::inserter(moved, moved.end()));
    for (const auto& function : of_head.with_frames) {
      if (of_base.with_frames.contains(function) || base.code_of(function).empty() ||
          !could_have_been_inlined(function, resolved.sides, recordings))
        continue;
      moved.insert(function);
      seen.erase(function);
    }
  }
  dissolve(moved, resolved.sides.base);
  dissolve(moved, resolved.sides.head);
  find_suspects(change, head, resolved);
  if (recordings.head.has_symbols_only) find_inlined(seen, change, head, resolved);
  return resolved;
}

}  // namespace holdfast::checks::bench::profile
