#include <memory>

#include <malloc.h>
#include <sys/mman.h>

#include "engine/base/large.hpp"

namespace holdfast {

void expect_filled(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

void return_freed_memory() { malloc_trim(0); }

}  // namespace holdfast
