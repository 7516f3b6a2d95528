// Normalisers for values that a run is handed afresh: the time, its process id, its seed, its addresses.

#include <algorithm>
#include <chrono>

#include "engine/record/normalise/builtin.hpp"
#include "engine/record/normalise/lines.hpp"

namespace holdfast::normalise {
namespace {

/// The end of the seconds, their fraction and the zone that may follow `HH:MM`.
std::size_t clock_end(const Block& block, std::size_t at) {
  if (block.has_shape(at, ":99")) {
    at += 3;
    if (block.has_shape(at, ".9")) at = block.skip(at + 1, is_digit);
    // Python's logging writes milliseconds so. Before another comma they are more likely a column of a table.
    if (block.has_shape(at, ",999 ")) at += 4;
  }
  if (block[at] == 'Z') return at + 1;
  if (block[at] != '+' && block[at] != '-') return at;
  if (block.has_shape(at + 1, "99:99")) return at + 6;
  return block.has_shape(at + 1, "9999") ? at + 5 : at;
}

/// Of `2027-03-01T09:30`, and whatever clock_end() took in after that.
std::int64_t minute_of(std::string_view stamp) {
  using namespace std::chrono;
  const auto two_digits = [&](std::size_t at) { return (stamp[at] - '0') * 10 + stamp[at + 1] - '0'; };
  const sys_days day =
      year(two_digits(0) * 100 + two_digits(2)) / std::clamp(two_digits(5), 1, 12) / two_digits(8);
  const auto sign = stamp.find_first_of("+-", 16);
  const int zone =
      sign == std::string_view::npos
          ? 0
          : (two_digits(sign + 1) * 60 + two_digits(stamp.size() - 2)) * (stamp[sign] == '-' ? -1 : 1);
  return (day.time_since_epoch().count() * 24 + two_digits(11)) * 60 + two_digits(14) - zone;
}

void note_time(std::vector<Times>& times, std::string_view stamp) {
  if (times.size() == times_limit) return;
  const std::int64_t minute = minute_of(stamp);
  if (times.empty() || times.back().minute != minute) times.push_back({minute});
  ++times.back().count;
}

/// Where the value starts that follows a label: after `: `, `=`, `": ` and the like.
std::size_t value_after(const Block& block, std::size_t at) {
  if (block[at] == '"' || block[at] == '\'') ++at;
  at = block.skip(at, is_blank);
  if (block[at] == ':' || block[at] == '=' || block[at] == '#') at = block.skip(at + 1, is_blank);
  return block[at] == '"' ? at + 1 : at;
}

/// The end of the whole number at `at`; `at` itself if there is none.
std::size_t integer_end(const Block& block, std::size_t at) {
  const auto end = block.has(at, "0x") ? block.skip(at + 2, is_hex) : block.skip(at, is_digit);
  return is_word(block[end]) || block.has_shape(end, ".9") || block[end] == '%' ? at : end;
}

/// Whether a word starts at `at`, be it inside snake_case or camelCase.
bool starts_word(const Block& block, std::size_t at) {
  return !is_letter(block[at - 1]) || (block[at] < 'a' && block[at - 1] >= 'a');
}

/// Where the number would start if `at` is the telltale of a process id.
std::size_t pid_start(const Block& block, std::size_t at) {
  if (block[at] == '=') {
    const auto end = block.skip(at + 2, is_digit);
    // `1==2==3` is a comparison.
    return block.has(end, "==") && !is_word(block[at - 1]) && !is_digit(block[end + 2]) ? at + 2 : at;
  }
  if (block.has(at, "(node:")) return at + 6;
  if (block.has(at, "' (")) return block.has(block.skip(at + 3, is_digit), ") panicked") ? at + 3 : at;
  const bool labelled = starts_word(block, at) || (block.has_word(at - 1, "p") && starts_word(block, at - 1));
  for (const std::string_view label : {"pid", "process id", "process_id"}) {
    if (!labelled || !block.has_word(at, label)) continue;
    const auto start = value_after(block, at + label.size());
    return start > at + label.size() ? start : at;
  }
  return at;
}

/// Where the number would start if `at` is the telltale of a seed.
std::size_t seed_start(const Block& block, std::size_t at) {
  if (block.has(at, "shuffle ")) return block.has_before(at, "-test.") ? at + 8 : at;
  if (!starts_word(block, at)) return at;
  for (const std::string_view label :
       {"seeded to", "seeded with", "seed of", "seed is", "seed\" value", "seed"}) {
    if (!block.has_word(at, label)) continue;
    const auto start = value_after(block, at + label.size());
    // "seed 100 rows" is a count.
    const auto next = block.skip(start, is_digit);
    const auto next_end = block.skip(next + 1, is_letter);
    const bool counts =
        start == at + 5 && block[at + 4] == ' ' && block[next] == ' ' && block[next_end - 1] == 's';
    return start > at + label.size() && !counts ? start : at;
  }
  return at;
}

/// Replaces the whole numbers that `start_of` finds, but not in a test's name.
auto masking_integers(Block& block, Lines& lines, std::size_t (*start_of)(const Block&, std::size_t),
                      std::string_view mask) {
  return [&block, &lines, start_of, mask](std::size_t at) {
    const auto start = start_of(block, at);
    if (start == at) return;
    const auto end = integer_end(block, start + (block.has_shape(start, "-9") ? 1 : 0));
    if (end > start && is_hex(block[end - 1]) && lines.around(at).kind == LineKind::other)
      block.replace(start, end, mask);
  };
}

/// Whether these hex digits lie where Linux or Go put a randomised heap, stack or library. A checksum of 32
/// or 64 bits does not.
bool is_pointer(std::string_view hex) {
  if (hex.size() == 10) return starts_with_any(hex, "c0");
  return hex.size() == 12 && starts_with_any(hex, "5", "6", "7", "aaa", "fff");
}

void mask_hex_address(Block& block, std::size_t at) {
  const auto end = block.skip(at + 2, is_hex);
  if (is_word(block[at - 1]) || is_word(block[end]) || end - at > 18) return;
  const auto hex = block.slice(block.skip(at + 2, [](char c) { return c == '0'; }), end);
  const bool python = block.has_before(at, " at ");
  if (python && block.has(end, "...")) {
    // pytest shortens a long line at its end, and a long value in its middle.
    const auto rest = block.skip(end + 3, is_hex);
    return block.replace(at, block[rest] == '>' ? rest : end, "<address>");
  }
  if ((python && block[end] == '>') || is_pointer(hex)) block.replace(at, end, "<address>");
}

/// GoogleTest prints a pointer that it cannot name as `8-byte object <DF-AE B0-E8 CE-55 00-00>`.
void mask_dumped_address(Block& block, std::size_t at) {
  constexpr std::string_view opening = "8-byte object <";
  constexpr std::size_t width = 23;
  const std::size_t start = at + opening.size();
  if (!block.has(at, opening) || !block.has(start + width - 6, " 00-00>")) return;
  const auto bytes = block.slice(start, start + width);
  const bool mapped = bytes[15] >= '5' && bytes[15] <= '7';
  if (mapped && bytes.find('\n') == std::string_view::npos) block.replace(start, start + width, "<address>");
}

}  // namespace

void iso_timestamps_v1(Block& block, const Surroundings&) {
  Lines lines(block);
  block.sweep([](Lanes a, Lanes b, Lanes c, Lanes) { return digits(a) & (b == ':') & digits(c); },
              [&](std::size_t hit) {
                const std::size_t clock = hit - 1;
                if (hit == 0 || !block.has_shape(clock, "99:99")) return;
                const std::size_t date = clock - 11;
                const bool dated =
                    clock >= 11 && (block[clock - 1] == 'T' || block[clock - 1] == ' ') &&
                    (block.has_shape(date, "9999-99-99") || block.has_shape(date, "9999/99/99"));
                const bool vitest = block.has_before(clock, "Start at  ");
                if ((!dated && !vitest) || lines.around(hit).kind != LineKind::other) return;
                const std::size_t end = clock_end(block, clock + 5);
                if (dated) note_time(block.times(), block.slice(date, end));
                block.replace(dated ? date : clock, end, "<timestamp>");
              });
}

void pids_v1(Block& block, const Surroundings&) {
  Lines lines(block);
  block.sweep(
      [](Lanes a, Lanes b, Lanes c, Lanes d) {
        const auto label = ((folded(b) == 'i') & (folded(c) == 'd')) | ((b == 'r') & (d == 'c'));
        return ((folded(a) == 'p') & label) | ((a == '=') & (b == '=') & digits(c)) |
               ((a == '(') & (b == 'n')) | ((a == '\'') & (c == '('));
      },
      masking_integers(block, lines, pid_start, "<pid>"));
}

void seeds_v1(Block& block, const Surroundings&) {
  Lines lines(block);
  block.sweep(
      [](Lanes a, Lanes b, Lanes c, Lanes d) {
        return (folded(a) == 's') & (((folded(b) == 'e') & (folded(d) == 'd')) | ((b == 'h') & (c == 'u')));
      },
      masking_integers(block, lines, seed_start, "<seed>"));
}

void addresses_v1(Block& block, const Surroundings&) {
  block.sweep(
      [](Lanes a, Lanes b, Lanes c, Lanes) { return ((a == '0') & (b == 'x')) | ((a == '8') & (c == 'b')); },
      [&](std::size_t at) {
        block[at] == '0' ? mask_hex_address(block, at) : mask_dumped_address(block, at);
      });
}

}  // namespace holdfast::normalise
