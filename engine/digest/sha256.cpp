#include "engine/digest/sha256.hpp"

#include <array>

// The EVP interface loads a configuration and providers on first use, which costs more than all the rest of a
// short run. These functions are the same code without that.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include "engine/store/files.hpp"

namespace holdfast::digest {

Sha256::Sha256() : state_(std::make_unique<SHA256_CTX>()) { SHA256_Init(state_.get()); }
Sha256::~Sha256() = default;

void Sha256::update(std::string_view bytes) { SHA256_Update(state_.get(), bytes.data(), bytes.size()); }

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256_Final(bytes.data(), state_.get());
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string sha256(std::string_view bytes) {
  Sha256 digest;
  digest.update(bytes);
  return digest.finish();
}

std::string sha256_file(const std::filesystem::path& path) {
  Sha256 digest;
  store::read_pieces(path, [&](std::string_view piece) { digest.update(piece); });
  return digest.finish();
}

}  // namespace holdfast::digest
