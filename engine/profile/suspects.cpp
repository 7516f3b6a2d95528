// Which of a profile's functions the change may have made slower.
#include <algorithm>

#include "engine/profile/paths.hpp"

namespace holdfast::checks::bench::profile {
namespace {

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

}  // namespace

void find_suspects(const Change& change, Sources& head, Resolved& resolved) {
  for (const auto& [function, edit] : change.edits) {
    if (!edit.is_rewording || change.parts == 1) resolved.suspects[function] = edit;
  }
  for (const auto& [function, line] : resolved.first_lines) {
    if (resolved.suspects.contains(function)) continue;
    if (const auto edit = through_constant(function, change, head)) resolved.suspects[function] = *edit;
  }
}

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

}  // namespace holdfast::checks::bench::profile
