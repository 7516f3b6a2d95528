#pragma once
// Ed25519 keys, read and written as PEM.

#include <memory>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>

struct evp_pkey_st;

namespace holdfast::digest {

class PublicKey {
 public:
  static Result<PublicKey> from_pem(std::string_view pem);
  std::string pem() const;
  bool verifies(std::string_view message, std::string_view signature) const;

 private:
  friend class PrivateKey;
  explicit PublicKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}
  std::shared_ptr<evp_pkey_st> key_;
};

class PrivateKey {
 public:
  static PrivateKey generate();
  /// Fails on a key that needs a passphrase: nothing here ever prompts.
  static Result<PrivateKey> from_pem(std::string_view pem);
  std::string pem() const;
  PublicKey public_key() const { return PublicKey(key_); }
  std::string sign(std::string_view message) const;

 private:
  explicit PrivateKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace holdfast::digest
