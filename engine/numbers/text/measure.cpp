#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/unit_words.hpp"

namespace holdfast::numbers {
namespace {

struct Scale {
  std::string_view spellings;  ///< each between spaces
  double times;
  double per = 1;
};

constexpr double kibi = 1024;

constexpr std::array<Scale, 7> time_scales{{
    {" s sec secs second seconds ", 1e9},
    {" ms msec msecs milli millis millisecond milliseconds ", 1e6},
    {" us \u00B5s \u03BCs \u00C2\u00B5s usec usecs \u00B5sec \u03BCsec micros microsecond microseconds ",
     1e3},
    {" ns nsec nsecs nanos nanosecond nanoseconds ", 1},
    {" ps psec picosecond picoseconds ", 1, 1e3},
    {" m min mins minute minutes ", 60e9},
    {" h hr hrs hour hours ", 3600e9},
}};

constexpr std::array<Scale, 8> prefix_scales{{
    {" k kilo thousand ", 1e3},
    {" m mega million ", 1e6},
    {" g giga billion ", 1e9},
    {" t tera ", 1e12},
    {" ki kibi ", kibi},
    {" mi mebi ", kibi* kibi},
    {" gi gibi ", kibi* kibi* kibi},
    {" ti tebi ", kibi* kibi* kibi* kibi},
}};

constexpr std::string_view operations =
    " op ops operation operations it iter iters iteration iterations "
    "item items elem elems loop call calls ";

bool among(std::string_view spellings, std::string_view word) {
  return !contains(word, " ") && contains(spellings, " " + std::string(word) + " ");
}

const Scale* scale_in(std::span<const Scale> scales, std::string_view word) {
  const auto found =
      std::ranges::find_if(scales, [&](const Scale& scale) { return among(scale.spellings, word); });
  return found == scales.end() ? nullptr : &*found;
}

/// What may follow a prefix: `written` as it was, and `word` in lower case.
std::optional<Measure> stem_of(std::string_view written, std::string_view word) {
  if (word.empty() || among(operations, word)) return Measure{.known = true};
  if (written == "B" || among(" byte bytes ", word)) return Measure{"size", 1, 1, true, true};
  if (written == "b") return Measure{"size", 1, 8, true, false, true};
  if (among(" bit bits ", word)) return Measure{"size", 1, 8, true};
  if (among(" req reqs request requests ", word)) return Measure{"request", 1, 1, true};
  if (word == "hz") return Measure{"/time", 1, 1e9, true};
  if (written == "bps") return Measure{"size/time", 1, 8e9, true};
  if (written == "Bps") return Measure{"size/time", 1, 1e9, true, true};
  if (word == "flops") return Measure{"flop/time", 1, 1e9, true};
  if (word == "flop") return Measure{"flop", 1, 1, true};
  return std::nullopt;
}

std::optional<Measure> special_measure(std::string_view word) {
  if (among(" % percent ", word)) return Measure{"%", 1, 1, true};
  if (among(" x \u00D7 times ", word)) return Measure{.known = true};
  if (word == "rps") return Measure{"request/time", 1, 1e9, true};
  if (among(" qps tps fps iops ", word)) return Measure{std::string(word) + "/time", 1, 1e9, true};
  // GNU time, ab and iperf go in steps of 1024 with this spelling.
  if (const auto power = std::string_view("kmgt").find(word.substr(0, 1));
      word.size() == 6 && word.ends_with("bytes") && power != std::string_view::npos)
    return Measure{"size", std::pow(kibi, static_cast<double>(power + 1)), 1, true, true};
  return std::nullopt;
}

/// One side of a slash.
Measure simple_measure(std::string_view written) {
  const std::string word = lower(written);
  if (const auto* time = scale_in(time_scales, word); time && written != "M") {
    return {"time", time->times, time->per, true};
  }
  if (auto measure = special_measure(word)) return *measure;
  if (auto measure = stem_of(written, word)) return *measure;
  for (std::size_t cut = std::min<std::size_t>(word.size(), 8); cut > 0; --cut) {
    const auto* prefix = scale_in(prefix_scales, word.substr(0, cut));
    if (!prefix) continue;
    const auto rest = trim(written.substr(cut));
    auto measure = stem_of(rest, lower(rest));
    if (!measure && written[cut] == ' ') measure = Measure{lower(rest)};
    if (!measure) continue;
    // "mb" is a careless "MB".
    if (measure->maybe_bits && written == word) measure = Measure{"size", 1, 1, true, true};
    measure->times *= prefix->times;
    return *measure;
  }
  return {word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1) : word};
}

Measure compound_measure(std::string_view unit) {
  const std::string spelt = replace_all(trim(unit), " per ", "/");
  const auto slash = spelt.find('/');
  if (slash == std::string::npos) return simple_measure(spelt);

  const auto over = trim(std::string_view(spelt).substr(0, slash));
  const auto under = trim(std::string_view(spelt).substr(slash + 1));
  Measure top = simple_measure(over);
  if (among(operations, lower(under))) {
    top.known = true;
    return top;
  }
  const Measure bottom = simple_measure(under);
  // "MS/s" counts samples, and "m/s" metres.
  if (top.dimension == "time" && bottom.dimension == "time") top = {std::string(over)};
  top.dimension += '/' + bottom.dimension;
  top.times *= bottom.per;
  top.per *= bottom.times;
  top.known = !under.empty() && (bottom.known || (top.known && !over.empty()));
  return top;
}

}  // namespace

Measure measure_of(std::string_view unit) {
  // A run repeats a few units for each of its numbers, and reading one takes dozens of comparisons.
  thread_local std::array<std::pair<std::string, std::optional<Measure>>, 64> recent;
  auto& [spelling, measure] = recent[std::hash<std::string_view>()(unit) % recent.size()];
  if (!measure || spelling != unit) {
    measure = compound_measure(unit);
    spelling = unit;
  }
  return *measure;
}

}  // namespace holdfast::numbers
