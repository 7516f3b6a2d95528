#pragma once
// What the built-in normalisers are written with. Each one sweeps a block of whole lines for a few telltale
// bytes, many at a time, and looks closer only there: a regular expression per line is five times slower.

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
constexpr bool is_letter_or_digit(char c) { return is_digit(c) || is_letter(c); }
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
  /// By three of its letters, which with the length rule out nearly every other word.
  static constexpr std::size_t slot_of(std::string_view word) {
    return static_cast<std::size_t>((word.front() & 15) << 4 ^ (word[word.size() / 2] & 31) << 2 ^
                                    (word.back() & 15));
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
inline auto letters(Lanes bytes) { return static_cast<Lanes>(folded(bytes) - 'a') < 26; }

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
  bool has_before(std::size_t at, std::string_view part) const { return has(at - part.size(), part); }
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

  /// The first position from `at` on whose byte passes `test`; the end of the block if there is none.
  std::size_t find(std::size_t at, auto test) const {
    for (; at < text_.size(); at += stride) {
      if (const auto bits = marks(at, [&](Lanes a, auto...) { return test(a); })) return at + lowest(bits);
    }
    return text_.size();
  }

  /// The start of the line around `at`, but not before `floor`.
  std::size_t line_start(std::size_t at, std::size_t floor) const {
    while (at > floor) {
      const std::size_t count = std::min(at - floor, stride);
      const auto ends = marks(at - count, [](Lanes a, auto...) { return a == '\n'; }) << (stride - count);
      if (ends != 0) return at - static_cast<std::size_t>(std::countl_zero(ends));
      at -= count;
    }
    return at;
  }

  /// Calls `visit` with each run of letters and digits between two places that are under 64 bytes apart.
  void each_word(std::size_t from, std::size_t to, auto visit) const {
    const auto bits = marks(from, [](Lanes a, auto...) { return digits(a) | letters(a); }) &
                      ((std::uint64_t{1} << (to - from)) - 1);
    for (auto firsts = bits & ~(bits << 1), lasts = bits & ~(bits >> 1); firsts != 0;
         firsts &= firsts - 1, lasts &= lasts - 1) {
      visit(slice(from + lowest(firsts), from + lowest(lasts) + 1));
    }
  }

  /// Calls `visit` with each position, not yet replaced, whose four bytes pass `test`.
  void sweep(auto test, auto visit) {
    for (std::size_t at = 0; at < text_.size(); at += stride) {
      if (const auto bits = marks(at, test)) visit_marked(bits, at, visit);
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
  static constexpr std::size_t stride = 64;

  static Lanes load(const char* bytes) {
    Lanes lanes;
    std::memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
  }

  /// The outcome of a comparison as one bit for each byte, the first lowest.
  static std::uint64_t bits_of(auto hits) {
#ifdef __SSE2__
    using Chars = char __attribute__((vector_size(16)));
    return static_cast<unsigned>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(hits)));
#else
    // Each byte keeps a bit of its own, and the product sums eight bytes in its top one.
    constexpr Lanes weights{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const auto [low, high] =
        std::bit_cast<std::array<std::uint64_t, 2> >(std::bit_cast<Lanes>(hits) & weights);
    return (low * 0x0101010101010101 >> 56) | (high * 0x0101010101010101 >> 56 << 8);
#endif
  }

  static std::size_t lowest(std::uint64_t bits) { return static_cast<std::size_t>(std::countr_zero(bits)); }

  /// A bit for each of the `stride` positions from `at` on whose four bytes pass `test`, since a branch on
  /// each would often be mispredicted. Bytes past the end read as 0, which must not pass as the first.
  [[gnu::always_inline]] std::uint64_t marks(std::size_t at, auto test) const {
    const char* bytes = text_.data() + at;
    std::array<char, stride + 3> padded;
    if (at + padded.size() > text_.size()) [[unlikely]] {
      padded.fill(0);
      text_.copy(padded.data(), padded.size(), at);
      bytes = padded.data();
    }
    std::uint64_t bits = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < stride; i += sizeof(Lanes))
      bits |= bits_of(test(load(bytes + i), load(bytes + i + 1), load(bytes + i + 2), load(bytes + i + 3)))
              << i;
    return bits;
  }

  /// Not inlined, so that the sweep keeps its constants in registers. All that it calls is, so that a
  /// comparison with a literal needs no call.
  [[gnu::noinline, gnu::flatten]] void visit_marked(std::uint64_t bits, std::size_t at, auto& visit) {
    for (; bits != 0; bits &= bits - 1) {
      if (at + lowest(bits) >= done_) visit(at + lowest(bits));
    }
  }

  std::string_view text_;
  std::string& rewritten_;
  std::vector<Times>& times_;
  std::size_t done_ = 0;
};

}  // namespace holdfast::normalise
