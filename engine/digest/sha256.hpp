#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace holdfast::digest {

/// Digests are 64 lower-case hex digits.
class Sha256 {
 public:
  Sha256();
  ~Sha256();
  Sha256(Sha256&&) noexcept;
  Sha256& operator=(Sha256&&) noexcept;

  void update(std::string_view bytes);
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string sha256(std::string_view bytes);
/// Throws an Error if the file cannot be read.
std::string sha256_file(const std::filesystem::path& path);

}  // namespace holdfast::digest
