// Normalisers for what depends on where a program runs: the terminal, the platform and the folders.

#include "engine/record/normalise/builtin.hpp"

namespace holdfast::normalise {
namespace {

constexpr std::array<std::string_view, 3> usual_temp_dirs{"/private/tmp", "/var/tmp", "/tmp"};

/// Calls `visit` with each position of a rare byte.
void each_byte(const Block& block, char byte, auto visit) {
  const auto text = block.text();
  for (auto at = text.find(byte); at != std::string_view::npos; at = text.find(byte, at + 1)) visit(at);
}

bool is_in_name(char c) {
  return is_word(c) || c == '.' || c == '-' || c == '+' || static_cast<unsigned char>(c) >= 0x80;
}

/// The end of the file name at `at`. A full stop after it belongs to the sentence.
std::size_t name_end(const Block& block, std::size_t at) {
  std::size_t end = block.skip(at, is_in_name);
  while (end > at && block[end - 1] == '.') --end;
  return end;
}

/// Whether the whole of `folder` starts a path at `at`. A compiler's `-I/path` counts.
bool names_folder(const Block& block, std::size_t at, std::string_view folder) {
  if (folder.size() < 2 || !block.has(at, folder)) return false;
  const bool after_flag = is_letter(block[at - 1]) && block[at - 2] == '-' && !is_in_name(block[at - 3]);
  if ((is_in_name(block[at - 1]) && !after_flag) || block.has_before(at, "<work-dir>") ||
      block.has_before(at, "<repository>"))
    return false;
  return name_end(block, at + folder.size()) == at + folder.size();
}

/// The length of the temporary folder that starts at `at`; 0 if none does.
std::size_t temp_dir_at(const Block& block, std::size_t at, const Surroundings& surroundings) {
  if (names_folder(block, at, surroundings.temp_dir)) return surroundings.temp_dir.size();
  for (const auto folder : usual_temp_dirs) {
    if (names_folder(block, at, folder)) return folder.size();
  }
  return 0;
}

/// The byte to sweep for at that offset of a path.
unsigned char byte_of(const std::string& path, std::size_t at) {
  return at < path.size() ? static_cast<unsigned char>(path[at]) : 0;
}

using StartTest = bool (*)(const Block&, std::size_t at);

bool anywhere(const Block& /*block*/, std::size_t /*at*/) { return true; }

/// False in the middle of a path, as after a wildcard or in "~/tmp", "$(pwd)/tmp" and "a//tmp". A file URL
/// starts one.
bool outside_path(const Block& block, std::size_t at) {
  if (block[at - 1] == '/') return block.has_before(at, "://");
  return std::string_view("*?~)}]%$").find(block[at - 1]) == std::string_view::npos;
}

void mask_work_dir(Block& block, const Surroundings& surroundings, StartTest may_start) {
  const std::string& folder = surroundings.work_dir;
  if (folder.size() < 2) return;
  const unsigned char second = byte_of(folder, 1);
  const auto mask = [&](std::size_t at, const std::string& path, std::string_view with) {
    if (names_folder(block, at, path) && may_start(block, at) &&
        temp_dir_at(block, at, surroundings) < path.size()) {
      block.replace(at, at + path.size(), with);
    }
  };
  block.sweep([=](Lanes a, Lanes b, Lanes, Lanes) { return (a == '/') & (b == second); },
              [&](std::size_t at) {
                mask(at, folder, "<work-dir>");
                mask(at, surroundings.repository, "<repository>");
              });
}

/// How much of the text at `at` spells `path`, if any of its bytes may be written as %XX; 0 if it does not.
std::size_t encoded_length(const Block& block, std::size_t at, std::string_view path) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::size_t end = at;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const std::array code{'%', hex[byte >> 4], hex[byte & 15]};
    const bool is_encoded = block.has_word(end, {code.data(), code.size()});
    if (!is_encoded && block[end] != letter) return 0;
    end += is_encoded ? code.size() : 1;
  }
  return end - at;
}

/// Also inside a URL, where bytes are encoded and a host's name may come first.
void mask_folder_or_url(Block& block, std::size_t at, const std::string& path, std::string_view with,
                        const Surroundings& surroundings) {
  const std::size_t length = encoded_length(block, at, path);
  if (length < 2 || temp_dir_at(block, at, surroundings) >= length) return;
  const std::size_t host = block.skip_back(at, is_in_name);
  const bool is_url =
      block.has_before(host, "file://") || (block[at] == '%' && block.has_before(at, "%2F%2F"));
  if (is_url ? name_end(block, at + length) == at + length
             : names_folder(block, at, block.slice(at, at + length)) && outside_path(block, at))
    block.replace(block[at] == '%' || !is_url ? at : host, at + length, with);
}

void mask_temp_paths(Block& block, const Surroundings& surroundings, StartTest may_start) {
  const unsigned char second = byte_of(surroundings.temp_dir, 1);
  block.sweep(
      [=](Lanes a, Lanes b, Lanes c, Lanes) {
        return (a == '/') &
               ((b == second) | ((b == 't') & (c == 'm')) | (b == 'v') | ((b == 'p') & (c == 'r')));
      },
      [&](std::size_t at) {
        const std::size_t length = temp_dir_at(block, at, surroundings);
        if (length == 0 || !may_start(block, at)) return;
        // Only the first name is random; pytest's has a numbered folder below it.
        std::size_t end = at + length;
        if (block.has(end, "/pytest-of-")) end = name_end(block, end + 1);
        if (block[end] == '/') end = name_end(block, end + 1);
        block.replace(at, end, "<temp>");
      });
}

}  // namespace

void ansi_colour_v1(Block& block, const Surroundings&) {
  each_byte(block, '\x1b', [&](std::size_t at) {
    // `tput sgr0` selects the character set before it resets the colour.
    if (block.has(at + 1, "(B")) return block.replace(at, at + 3, "");
    if (block[at + 1] != '[') return;
    const auto end = block.skip(at + 2, [](char c) { return is_digit(c) || c == ';' || c == ':'; });
    // GCC and grep erase to the line's end after each colour.
    if (block[end] == 'm' || block[end] == 'K') block.replace(at, end + 1, "");
  });
}

void line_endings_v1(Block& block, const Surroundings&) {
  each_byte(block, '\r', [&](std::size_t at) {
    if (block.has(at + 1, "\n"))
      block.replace(block.skip_back(at, [](char c) { return c == '\r'; }), at + 1, "");
  });
}

void work_dir_v1(Block& block, const Surroundings& surroundings) {
  mask_work_dir(block, surroundings, anywhere);
}
void work_dir_v2(Block& block, const Surroundings& surroundings) {
  mask_work_dir(block, surroundings, outside_path);
}
void work_dir_v3(Block& block, const Surroundings& surroundings) {
  if (surroundings.work_dir.size() < 2) return;
  const unsigned char second = byte_of(surroundings.work_dir, 1);
  block.sweep(
      [=](Lanes a, Lanes b, Lanes c, Lanes) {
        return ((a == '/') & ((b == second) | (b == '%'))) | ((a == '%') & (b == '2') & (folded(c) == 'f'));
      },
      [&](std::size_t at) {
        mask_folder_or_url(block, at, surroundings.work_dir, "<work-dir>", surroundings);
        mask_folder_or_url(block, at, surroundings.repository, "<repository>", surroundings);
      });
}
void temp_paths_v1(Block& block, const Surroundings& surroundings) {
  mask_temp_paths(block, surroundings, anywhere);
}
void temp_paths_v2(Block& block, const Surroundings& surroundings) {
  mask_temp_paths(block, surroundings, outside_path);
}

}  // namespace holdfast::normalise
