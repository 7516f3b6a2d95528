#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// Numbers distinct names from 0, in the order in which they are added. For a million names it takes a third
/// of the memory of an unordered_map, and one cache miss for a look-up instead of three.
class NameIndex {
 public:
  struct Entry {
    std::size_t number = 0;
    bool is_new = false;
  };

  /// How many names ahead to prefetch().
  static constexpr std::size_t lead = 8;

  /// Makes room for this many names in all.
  void reserve(std::size_t count);
  Entry add(std::string_view name);
  /// Starts to load what add() will look at, so that several names can wait for memory at once.
  void prefetch(std::string_view name) const;
  std::size_t size() const { return ends_.size(); }
  /// Good until the next add().
  std::string_view operator[](std::size_t number) const;

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t ordinal = 0;  ///< the name's number plus one; 0 while the slot is free
  };

  /// The slot that holds the name, or else the free one where it belongs.
  std::size_t slot_of(std::string_view name, std::uint32_t hash) const;

  std::vector<Slot> slots_;  ///< a power of two of them, and at least half are free
  std::string letters_;      ///< of all the names, one after the other
  std::vector<std::size_t> ends_;
};

}  // namespace holdfast
