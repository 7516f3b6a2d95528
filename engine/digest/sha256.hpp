#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;

namespace holdfast::digest {

/// Digests are 64 lower-case hex digits.
class Sha256 {
 public:
  Sha256();
  ~Sha256();

  void update(std::string_view bytes);
  std::string finish();

 private:
  std::unique_ptr<SHA256state_st> state_;
};

std::string sha256(std::string_view bytes);
/// Throws an Error if the file cannot be read.
std::string sha256_file(const std::filesystem::path& path);

}  // namespace holdfast::digest
