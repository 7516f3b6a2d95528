#include "engine/base/name_index.hpp"

#include <bit>
#include <utility>

#include "engine/base/large.hpp"

namespace holdfast {
namespace {

std::uint32_t hash_of_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

void NameIndex::reserve(std::size_t count) {
  if (2 * count <= slots_.size()) return;
  const auto old = std::exchange(slots_, {});
  reserve_large(slots_, std::bit_ceil(2 * count));
  slots_.resize(std::bit_ceil(2 * count));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.ordinal == 0) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].ordinal != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
  reserve_large(ends_, slots_.size() / 2);
}

std::size_t NameIndex::slot_of(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.ordinal == 0 || (slot.hash == hash && (*this)[slot.ordinal - 1] == name)) return at;
  }
}

NameIndex::Entry NameIndex::add(std::string_view name) {
  if (2 * size() == slots_.size()) reserve(size() + 1);
  const auto hash = hash_of_name(name);
  Slot& slot = slots_[slot_of(name, hash)];
  if (slot.ordinal != 0) return {slot.ordinal - 1U, false};
  ends_.push_back(letters_.append(name).size());
  slot = {hash, static_cast<std::uint32_t>(size())};
  return {size() - 1, true};
}

void NameIndex::prefetch(std::string_view name) const {
  if (!slots_.empty()) __builtin_prefetch(&slots_[hash_of_name(name) & (slots_.size() - 1)]);
}

std::string_view NameIndex::operator[](std::size_t number) const {
  const std::size_t begin = number == 0 ? 0 : ends_[number - 1];
  return {letters_.data() + begin, ends_[number] - begin};
}

}  // namespace holdfast
