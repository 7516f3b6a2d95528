#include "engine/digest/sha256.hpp"

#include <array>

// The EVP interface loads a configuration and providers on first use, which costs more than all the rest of a
// short run. These functions are the same code without that.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <fmt/format.h>
#include <openssl/sha.h>

#include "engine/store/files.hpp"

namespace holdfast::digest {

struct Sha256::State {
  SHA256_CTX context;
};

Sha256::Sha256() : state_(std::make_unique<State>()) { SHA256_Init(&state_->context); }
Sha256::~Sha256() = default;
Sha256::Sha256(Sha256&&) noexcept = default;
Sha256& Sha256::operator=(Sha256&&) noexcept = default;

void Sha256::update(std::string_view bytes) { SHA256_Update(&state_->context, bytes.data(), bytes.size()); }

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256_Final(bytes.data(), &state_->context);
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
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
