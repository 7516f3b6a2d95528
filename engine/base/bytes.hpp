#pragma once
// Searching and comparing, for code that runs once for each line of a large output. The standard
// find_first_of() makes a library call for each byte, and starts_with() two for each literal.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace holdfast {

/// Made from a string literal, as a template's argument: `first_of<".,">(text)`.
struct ByteSet {
  template <std::size_t Size>
  constexpr ByteSet(const char (&bytes)[Size]) {
    for (std::size_t at = 0; at + 1 < Size; ++at) {
      const auto byte = static_cast<unsigned char>(bytes[at]);
      words[byte / 64] |= std::uint64_t{1} << (byte % 64);
    }
  }

  std::array<std::uint64_t, 4> words{};
};

template <ByteSet Set>
inline constexpr auto members_of = [] {
  std::array<bool, 256> members{};
  for (std::size_t byte = 0; byte < members.size(); ++byte)
    members[byte] = ((Set.words[byte / 64] >> (byte % 64)) & 1) != 0;
  return members;
}();

template <ByteSet Set>
constexpr bool one_of(char byte) {
  return members_of<Set>[static_cast<unsigned char>(byte)];
}

// These four give npos if there is no such byte.
template <ByteSet Set, bool Wanted = true>
constexpr std::size_t first_of(std::string_view text, std::size_t from = 0) {
  for (; from < text.size(); ++from) {
    if (one_of<Set>(text[from]) == Wanted) return from;
  }
  return std::string_view::npos;
}

template <ByteSet Set, bool Wanted = true>
constexpr std::size_t final_of(std::string_view text) {
  for (auto at = text.size(); at-- > 0;) {
    if (one_of<Set>(text[at]) == Wanted) return at;
  }
  return std::string_view::npos;
}

template <ByteSet Set>
constexpr std::size_t first_not_of(std::string_view text, std::size_t from = 0) {
  return first_of<Set, false>(text, from);
}

template <ByteSet Set>
constexpr std::size_t final_not_of(std::string_view text) {
  return final_of<Set, false>(text);
}

template <ByteSet Set>
constexpr bool has_any_of(std::string_view text) {
  return first_of<Set>(text) != std::string_view::npos;
}

// Literals are taken as arrays: with their lengths known, comparing is a few instructions.
template <std::size_t... Sizes>
[[gnu::always_inline]] inline bool starts_with_any(std::string_view text, const char (&... starts)[Sizes]) {
  return ((text.size() >= Sizes - 1 && std::memcmp(text.data(), starts, Sizes - 1) == 0) || ...);
}
template <std::size_t... Sizes>
[[gnu::always_inline]] inline bool is_any(std::string_view text, const char (&... words)[Sizes]) {
  return ((text.size() == Sizes - 1 && std::memcmp(text.data(), words, Sizes - 1) == 0) || ...);
}
template <std::size_t... Sizes>
[[gnu::always_inline]] inline bool ends_with_any(std::string_view text, const char (&... ends)[Sizes]) {
  return ((text.size() >= Sizes - 1 &&
           std::memcmp(text.data() + text.size() - (Sizes - 1), ends, Sizes - 1) == 0) ||
          ...);
}

inline std::size_t count_of(std::string_view text, char byte) {
  // Compilers vectorise a loop of fixed length even at -O2, and std::count they do not.
  constexpr std::size_t stride = 128;
  std::size_t total = 0;
  for (; text.size() >= stride; text.remove_prefix(stride)) {
    unsigned char count = 0;
    for (std::size_t at = 0; at < stride; ++at)
      count = static_cast<unsigned char>(count + (text[at] == byte));
    total += count;
  }
  return total + static_cast<std::size_t>(std::ranges::count(text, byte));
}

/// Whether all of it is ASCII from the space to the tilde, which no format has to mend.
inline bool is_plain_ascii(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::uint64_t eight = 0; text.size() >= sizeof eight; text.remove_prefix(sizeof eight)) {
    std::memcpy(&eight, text.data(), sizeof eight);
    // A byte's top bit is set if it has one, if it is DEL, or if it is below the space.
    if (((eight | (eight + ones) | (eight - ' ' * ones)) & (0x80 * ones)) != 0) return false;
  }
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace holdfast
