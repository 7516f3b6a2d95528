// A check's profiles: the functions that grew, and a differential flame graph with its root at the top.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/costs.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {
namespace {

constexpr std::size_t functions_shown = 5;
/// Browsers stop nesting elements at some hundreds of levels.
constexpr std::size_t deepest_frame = 100;

/// From 0 to 1, whatever a report holds.
double part_of(double part, double whole) { return whole > 0 && part > 0 ? std::min(part / whole, 1.0) : 0; }

std::string frame_label(const report::FlameFrame& frame, const report::Profile& profile) {
  const double growth = frame.head - frame.base;
  // The whole growth has the full colour, unless it is so small that noise would have it too.
  const auto& all = profile.frames.front();
  const double strength = part_of(std::abs(growth), std::max(std::abs(all.head - all.base), all.base / 20));
  const std::string reading = fmt::format("{}: {}{}", shorten(frame.name, 500),
                                          report::cost_change(frame.base, frame.head, profile.unit),
                                          frame.changed ? "; the change touches it" : "");
  return fmt::format(R"(<button class="{}{}" style="--mix:{:.0f}%" title="{}">{}</button>)",
                     growth > 0 ? "grew" : "shrank", frame.changed ? " changed" : "", 60 * strength,
                     text(reading), text(frame.name, 500));
}

std::string flame_graph(const report::Profile& profile) {
  if (profile.frames.empty()) return "";
  std::string frames;
  std::vector<double> open_costs;
  const auto close_to = [&](std::size_t depth) {
    for (; open_costs.size() > depth; open_costs.pop_back()) frames += "</div></div>";
  };
  for (const auto& frame : profile.frames) {
    const auto depth = static_cast<std::size_t>(std::max(frame.depth, 0));
    if (depth > deepest_frame) continue;
    close_to(depth);
    frames += fmt::format(R"(<div class="frame" style="--width:{:.2f}%">{}<div>)",
                          100 * (open_costs.empty() ? 1 : part_of(frame.head, open_costs.back())),
                          frame_label(frame, profile));
    open_costs.push_back(frame.head);
  }
  close_to(0);
  return tag(
      "div", "flame",
      R"(<p class="muted">Each function stands above those that it calls, as wide as its cost after the )"
      "change. Red grew, blue shrank, and ✎ marks what the change touches. Click one to zoom.</p>"
      R"(<input type="search" placeholder="Find a function" aria-label="Find a function" hidden>)" +
          frames + R"(<output class="muted"></output>)");
}

report::Table functions_table(const report::Profile& profile) {
  report::Table grown{.title = fmt::format("Profile of {}, by {}", profile.number, profile.tool),
                      .columns = {"function", "cost of one iteration", "changed", "place"}};
  for (const auto& function : wording::first_of(profile.functions, functions_shown)) {
    grown.rows.push_back({function.name, report::cost_change(function.base, function.head, profile.unit),
                          function.changed ? "yes" : "no", wording::location(function.place)});
  }
  return grown;
}

}  // namespace

std::string profiles_part(const report::CheckResult& check) {
  std::string part;
  for (const auto& profile : check.profiles) {
    part += table(functions_table(profile)) + flame_graph(profile);
    if (!profile.head_file.empty())
      part += tag("p", "muted",
                  text(fmt::format("Raw profiles: {} and {}", profile.base_file, profile.head_file)));
  }
  return part;
}

std::string_view flame_script() {
  return
#include "quoted/holdfast_flame.js.inc"
      ;
}

std::string_view flame_style() {
  return R"css(
.flame { margin-top: .8rem }
.flame input { width: min(100%, 20rem); margin: .4rem 0; padding: .25rem .5rem; font: inherit }
.flame output { display: block; min-height: 3em; padding-top: .25rem }
.frame { flex: none; width: var(--width) }
.frame > div { display: flex }
.frame.zoomed { width: 100% }
.frame.aside { display: none }
.frame > button {
  display: block; width: 100%; padding: 1px 0; border: 0; box-shadow: inset -1px -1px var(--card); overflow: hidden;
  background: color-mix(in srgb, var(--hue) var(--mix), var(--line)); color: var(--ink); cursor: pointer;
  font: 12px/1.6 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  text-align: left; text-indent: 4px; text-overflow: ellipsis; white-space: nowrap;
}
.frame > .grew { --hue: var(--bad) }
.frame > .shrank { --hue: var(--data) }
.frame > .changed { font-weight: 700 }
.frame > .changed::before { content: "✎ " }
.frame > .unmatched { opacity: .25 }
)css";
}

}  // namespace holdfast::writers::html
