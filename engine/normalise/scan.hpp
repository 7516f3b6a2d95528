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

namespace holdfast::normalise {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_hex(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
constexpr bool is_word(char c) { return is_digit(c) || is_letter(c) || c == '_'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Literals are taken as arrays here and below: with their lengths known, comparing is a few instructions.
template <std::size_t... Sizes>
[[gnu::always_inline]] inline bool starts_with_any(std::string_view text, const char (&... starts)[Sizes]) {
  return ((text.size() >= Sizes - 1 && std::memcmp(text.data(), starts, Sizes - 1) == 0) || ...);
}
template <std::size_t... Sizes>
[[gnu::always_inline]] inline bool is_any(std::string_view text, const char (&... words)[Sizes]) {
  return ((text.size() == Sizes - 1 && std::memcmp(text.data(), words, Sizes - 1) == 0) || ...);
}

/// A word in lower case, to be compared with many. One that is longer than any of those comes out empty.
class Lowered {
 public:
  explicit Lowered(std::string_view word) : size_(word.size() > letters_.size() ? 0 : word.size()) {
    for (std::size_t i = 0; i < size_; ++i)
      letters_[i] = is_letter(word[i]) ? static_cast<char>(word[i] | 0x20) : word[i];
  }
  operator std::string_view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, 24> letters_{};
  std::size_t size_;
};

/// Sixteen bytes, compared all at once.
using Lanes = unsigned char __attribute__((vector_size(16)));

inline auto digits(Lanes bytes) { return static_cast<Lanes>(bytes - '0') < 10; }
/// Letters in lower case; other bytes are garbled.
inline Lanes folded(Lanes bytes) { return bytes | 0x20; }

/// A block of whole lines that is being rewritten from left to right. Positions outside it read as line ends.
class Block {
 public:
  Block(std::string_view text, std::string& rewritten) : text_(text), rewritten_(rewritten) {}

  std::string_view text() const { return text_; }
  char operator[](std::size_t at) const { return at < text_.size() ? text_[at] : '\n'; }
  std::string_view slice(std::size_t from, std::size_t to) const { return {text_.data() + from, to - from}; }
  std::string_view from(std::size_t at) const { return slice(std::min(at, text_.size()), text_.size()); }
  bool has(std::size_t at, std::string_view part) const { return from(at).starts_with(part); }
  template <std::size_t Size>
  bool has(std::size_t at, const char (&part)[Size]) const {
    return starts_with_any(from(at), part);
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

  /// Calls `visit` with each position, not yet replaced, whose four bytes pass `test`.
  void sweep(auto test, auto visit) {
    constexpr std::size_t reach = sizeof(Lanes) + 3;
    const auto step = [&](const char* bytes, std::size_t at) {
      const auto hits = test(load(bytes), load(bytes + 1), load(bytes + 2), load(bytes + 3));
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hits);
      if ((halves[0] | halves[1]) != 0) visit_hits(halves, at, visit);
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

  void visit_hits(const std::array<std::uint64_t, 2>& halves, std::size_t at, auto& visit) {
    for (std::uint64_t half : halves) {
      if constexpr (std::endian::native == std::endian::big) half = __builtin_bswap64(half);
      for (half &= 0x0101010101010101; half != 0; half &= half - 1) {
        const std::size_t hit = at + static_cast<std::size_t>(std::countr_zero(half)) / 8;
        if (hit >= done_ && hit < text_.size()) visit(hit);
      }
      at += sizeof half;
    }
  }

  std::string_view text_;
  std::string& rewritten_;
  std::size_t done_ = 0;
};

}  // namespace holdfast::normalise
