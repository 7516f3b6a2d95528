#pragma once
// What the built-in normalisers are written with. Each one sweeps a block of whole lines for a few telltale
// bytes, sixteen at a time, and looks closer only there: a regular expression per line is five times slower.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/base/text.hpp"
#include "engine/record/normalise/normalise.hpp"

namespace holdfast::normalise {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_hex(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
constexpr bool is_letter_or_digit(char c) {
  return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}
constexpr bool is_word(char c) { return is_letter_or_digit(c) || c == '_'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// A word in lower case, to be compared with many. One that is longer than any of those comes out empty.
class Lowered {
 public:
  static constexpr std::size_t longest = 24;

  explicit Lowered(std::string_view word) : size_(word.size() > longest ? 0 : word.size()) {
    for (std::size_t i = 0; i < size_; ++i)
      letters_[i] = is_letter(word[i]) ? static_cast<char>(word[i] | 0x20) : word[i];
  }
  operator std::string_view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, longest> letters_{};
  std::size_t size_;
};

/// A few words in lower case, among which others are looked up in any case.
template <std::size_t Count>
class Vocabulary {
 public:
  constexpr explicit Vocabulary(const std::array<std::string_view, Count>& words) : words_(words) {
    for (const auto word : words) lengths_[slot_of(word)] |= std::uint32_t{1} << word.size();
  }

  bool has(std::string_view word) const {
    return !word.empty() && word.size() < 32 && ((lengths_[slot_of(word)] >> word.size()) & 1) != 0 &&
           std::ranges::find(words_, std::string_view(Lowered(word))) != words_.end();
  }

 private:
  /// By the first and the last letter, which with the length rule out nearly every other word.
  static constexpr std::size_t slot_of(std::string_view word) {
    return static_cast<std::size_t>((word.front() & 15) << 4 | (word.back() & 15));
  }

  std::array<std::string_view, Count> words_;
  std::array<std::uint32_t, 256> lengths_{};
};

constexpr auto vocabulary(auto... words) { return Vocabulary(std::array{std::string_view(words)...}); }

/// Sixteen bytes, compared all at once.
using Lanes = unsigned char __attribute__((vector_size(16)));

inline auto digits(Lanes bytes) { return static_cast<Lanes>(bytes - '0') < 10; }
/// Letters in lower case; other bytes are garbled.
inline Lanes folded(Lanes bytes) { return bytes | 0x20; }

/// A block of whole lines that is being rewritten from left to right. Positions outside it read as line ends.
class Block {
 public:
  Block(std::string_view text, std::string& rewritten, std::vector<Times>& times)
      : text_(text), rewritten_(rewritten), times_(times) {}

  /// Where a pass notes the times that it masks.
  std::vector<Times>& times() const { return times_; }

  std::string_view text() const { return text_; }
  char operator[](std::size_t at) const { return at < text_.size() ? text_[at] : '\n'; }
  std::string_view slice(std::size_t from, std::size_t to) const { return {text_.data() + from, to - from}; }
  std::string_view from(std::size_t at) const { return slice(std::min(at, text_.size()), text_.size()); }
  bool has(std::size_t at, std::string_view part) const { return from(at).starts_with(part); }
  template <std::size_t Size>
  bool has(std::size_t at, const char (&part)[Size]) const {
    // With its size known, the comparison needs no call.
    return from(at).size() >= Size - 1 && std::memcmp(text_.data() + at, part, Size - 1) == 0;
  }
  template <std::size_t Size>
  bool has_before(std::size_t at, const char (&part)[Size]) const {
    return has(at - (Size - 1), part);
  }
  bool has_word(std::size_t at, std::string_view word) const {
    return Lowered(from(at).substr(0, word.size())) == word;
  }
  /// Whether the bytes at `at` have that shape, in which 9 stands for any digit.
  template <std::size_t Size>
  bool has_shape(std::size_t at, const char (&shape)[Size]) const {
    const std::string_view bytes = from(at);
    if (bytes.size() < Size - 1) return false;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Size - 1; ++i) {
      if (shape[i] == '9' ? !is_digit(bytes[i]) : bytes[i] != shape[i]) return false;
    }
    return true;
  }

  /// The end of the run of bytes that `fits` from `at` on, and the start of the one that ends at `at`.
  std::size_t skip(std::size_t at, auto fits) const {
    while (at < text_.size() && fits(text_[at])) ++at;
    return at;
  }
  std::size_t skip_back(std::size_t at, auto fits) const {
    while (at > 0 && fits(text_[at - 1])) --at;
    return at;
  }

  /// The start of the line around `at`, but not before `floor`.
  std::size_t line_start(std::size_t at, std::size_t floor) const {
    for (; at >= floor + sizeof(Lanes); at -= sizeof(Lanes)) {
      const auto [low, high] = halves_of(load(text_.data() + at - sizeof(Lanes)) == '\n');
      if (high != 0) return at - static_cast<std::size_t>(std::countl_zero(high)) / 8;
      if (low != 0) return at - 8 - static_cast<std::size_t>(std::countl_zero(low)) / 8;
    }
    while (at > floor && text_[at - 1] != '\n') --at;
    return at;
  }

  /// Calls `visit` with each run of letters and digits between two places that are at most 48 bytes apart.
  void each_word(std::size_t from, std::size_t to, auto visit) const {
    constexpr std::size_t widest = 3 * sizeof(Lanes);
    std::array<char, widest> padded{};
    const char* bytes = text_.data() + from;
    if (from + widest > text_.size())
      bytes = static_cast<char*>(std::memcpy(padded.data(), bytes, to - from));
    // One bit for each byte, since a branch on each would be mispredicted at the end of every word.
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < widest; at += sizeof(Lanes)) {
      const Lanes lanes = load(bytes + at);
      const auto [low, high] = halves_of(digits(lanes) | (static_cast<Lanes>(folded(lanes) - 'a') < 26));
      bits |= (bit_of_each_byte(low) | bit_of_each_byte(high) << 8) << at;
    }
    bits &= (std::uint64_t{1} << (to - from)) - 1;
    for (auto firsts = bits & ~(bits << 1), lasts = bits & ~(bits >> 1); firsts != 0;
         firsts &= firsts - 1, lasts &= lasts - 1) {
      visit(slice(from + static_cast<std::size_t>(std::countr_zero(firsts)),
                  from + static_cast<std::size_t>(std::countr_zero(lasts)) + 1));
    }
  }

  /// Calls `visit` with each position, not yet replaced, whose four bytes pass `test`.
  void sweep(auto test, auto visit) {
    constexpr std::size_t reach = sizeof(Lanes) + 3;
    const auto step = [&](const char* bytes, std::size_t at) {
      const auto halves = halves_of(test(load(bytes), load(bytes + 1), load(bytes + 2), load(bytes + 3)));
      if ((halves[0] | halves[1]) != 0) [[unlikely]]
        visit_hits(halves, at, visit);
    };
    const char* const bytes = text_.data();
    const std::size_t size = text_.size();
    std::size_t at = 0;
    for (; at + reach <= size; at += sizeof(Lanes)) step(bytes + at, at);
    for (; at < size; at += sizeof(Lanes)) {
      std::array<char, reach> padded{};
      std::memcpy(padded.data(), bytes + at, size - at);
      step(padded.data(), at);
    }
  }

  /// Does nothing if the range overlaps an earlier one.
  void replace(std::size_t from, std::size_t to, std::string_view with) {
    if (from < done_ || slice(from, to) == with) return;
    if (done_ == 0) rewritten_.clear();
    rewritten_.append(slice(done_, from)).append(with);
    done_ = to;
  }
  /// Whether anything was replaced, in which case the rewritten text is now complete.
  bool finish() {
    if (done_ > 0) rewritten_.append(from(done_));
    return done_ > 0;
  }

 private:
  static Lanes load(const char* bytes) {
    Lanes lanes;
    std::memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
  }

  /// The outcome of a comparison, with the first byte lowest.
  static std::array<std::uint64_t, 2> halves_of(auto hits) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
    if constexpr (std::endian::native == std::endian::little) return halves;
    return {__builtin_bswap64(halves[0]), __builtin_bswap64(halves[1])};
  }

  static std::uint64_t bit_of_each_byte(std::uint64_t half) {
    return (half & 0x0101010101010101) * 0x0102040810204080 >> 56;
  }

  /// Not inlined, so that the sweep keeps its constants in registers.
  [[gnu::noinline]] void visit_hits(std::array<std::uint64_t, 2> halves, std::size_t at, auto& visit) {
    for (std::uint64_t half : halves) {
      for (half &= 0x0101010101010101; half != 0; half &= half - 1) {
        const std::size_t hit = at + static_cast<std::size_t>(std::countr_zero(half)) / 8;
        if (hit >= done_ && hit < text_.size()) visit(hit);
      }
      at += sizeof half;
    }
  }

  std::string_view text_;
  std::string& rewritten_;
  std::vector<Times>& times_;
  std::size_t done_ = 0;
};

}  // namespace holdfast::normalise
