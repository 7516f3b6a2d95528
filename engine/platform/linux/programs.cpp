#include "engine/store/programs.hpp"

#include <cstring>
#include <fstream>
#include <optional>
#include <vector>

#include <elf.h>

#include "engine/digest/sha256.hpp"

namespace holdfast::store {
namespace {

/// Each loaded section's place and content. None unless it is a sound 64-bit ELF file with sections.
std::optional<std::string> loaded_image(const std::filesystem::path& path) {
  constexpr std::uint64_t largest_section = std::uint64_t{1} << 30;
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](void* into, std::uint64_t from, std::uint64_t size) {
    return static_cast<bool>(file.seekg(static_cast<std::streamoff>(from))
                                 .read(static_cast<char*>(into), static_cast<std::streamsize>(size)));
  };
  Elf64_Ehdr header{};
  if (!read(&header, 0, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shnum == 0 || header.e_type == ET_REL)
    return std::nullopt;
  std::vector<Elf64_Shdr> sections(header.e_shnum);
  if (!read(sections.data(), header.e_shoff, sections.size() * sizeof(Elf64_Shdr))) return std::nullopt;
  // A program may carry data of its own after its last section.
  std::error_code error;
  if (std::filesystem::file_size(path, error) != header.e_shoff + sections.size() * sizeof(Elf64_Shdr))
    return std::nullopt;
  std::string image = std::to_string(header.e_entry);
  for (const auto& section : sections) {
    if ((section.sh_flags & SHF_ALLOC) == 0 || section.sh_type == SHT_NOTE) continue;
    if (section.sh_size > largest_section) return std::nullopt;
    std::string content(section.sh_type == SHT_NOBITS ? 0 : section.sh_size, '\0');
    if (!read(content.data(), section.sh_offset, content.size())) return std::nullopt;
    image += " " + std::to_string(section.sh_addr) + " " + std::to_string(section.sh_size) + " " +
             digest::sha256(content);
  }
  return image;
}

}  // namespace

bool load_alike(const std::filesystem::path& one, const std::filesystem::path& other) {
  const auto image = loaded_image(one);
  return image && image == loaded_image(other);
}

bool starts_native_code(std::string_view start) { return start.starts_with(ELFMAG); }

std::vector<std::string> library_lister(const std::filesystem::path& program) {
  std::string start(SELFMAG, ' ');
  std::ifstream(program, std::ios::binary).read(start.data(), SELFMAG);
  if (!starts_native_code(start)) return {};
  return {"ldd", program};
}

}  // namespace holdfast::store
