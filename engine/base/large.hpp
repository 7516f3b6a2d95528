#pragma once
// Hints about memory, for outputs and reports of a million entries.

#include <cstddef>
#include <vector>

namespace holdfast {

// Each folder of platform/ defines these three.
/// Tells the operating system that all of this memory is about to be filled.
void expect_filled(void* start, std::size_t bytes);
/// From now on, memory that is freed is kept for use again, however large the block.
void keep_freed_memory();
/// Hands back what many small objects have left free, since a large vector cannot be put in their place.
void return_freed_memory();

/// reserve(), for a vector that may take hundreds of megabytes and is then filled at once. Getting that much
/// memory page by page takes longer than most work that is done in it.
template <typename T>
void reserve_large(std::vector<T>& items, std::size_t count) {
  if (count <= items.capacity()) return;
  items.reserve(count);
  expect_filled(items.data(), count * sizeof(T));
}

}  // namespace holdfast
