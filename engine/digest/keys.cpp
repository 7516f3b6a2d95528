#include "engine/digest/keys.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "engine/base/text.hpp"

namespace holdfast::digest {
namespace {

using Key = std::shared_ptr<EVP_PKEY>;
using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Signer = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

void require_openssl(bool succeeded, const std::string& action) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw Error("OpenSSL could not " + action + ": " + (reason != nullptr ? reason : "no reason given"));
}

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Result<Key> read_key(std::string_view pem, auto read, const std::string& otherwise) {
  const Bio source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  pem_password_cb* const no_passphrase = [](char*, int, int, void*) { return -1; };
  Key key(read(source.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  ERR_clear_error();
  if (!key) return Failure{otherwise};
  if (EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519)
    return Failure{"it is not an Ed25519 key; holdfast keygen makes one"};
  return key;
}

std::string write_key(auto write) {
  const Bio sink(BIO_new(BIO_s_mem()), BIO_free);
  require_openssl(sink && write(sink.get()) == 1, "write a key");
  char* data = nullptr;
  const auto size = BIO_get_mem_data(sink.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace

Result<PublicKey> PublicKey::from_pem(std::string_view pem) {
  const auto key = read_key(pem, PEM_read_bio_PUBKEY,
                            contains(pem, "PRIVATE KEY") ? "it is a private key; the public one ends in .pub"
                                                         : "it is not a public key in PEM form");
  if (!key) return Failure{key.error()};
  return PublicKey(*key);
}

std::string PublicKey::pem() const {
  return write_key([&](BIO* sink) { return PEM_write_bio_PUBKEY(sink, key_.get()); });
}

bool PublicKey::verifies(std::string_view message, std::string_view signature) const {
  const Signer verifier(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require_openssl(
      verifier && EVP_DigestVerifyInit(verifier.get(), nullptr, nullptr, nullptr, key_.get()) == 1,
      "check a signature");
  const int answer = EVP_DigestVerify(verifier.get(), unsigned_bytes(signature), signature.size(),
                                      unsigned_bytes(message), message.size());
  ERR_clear_error();
  return answer == 1;
}

PrivateKey PrivateKey::generate() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  require_openssl(key != nullptr, "make a key");
  return PrivateKey(std::move(key));
}

Result<PrivateKey> PrivateKey::from_pem(std::string_view pem) {
  const auto key =
      read_key(pem, PEM_read_bio_PrivateKey,
               contains(pem, "PUBLIC KEY")  ? "it is a public key; signing needs the private one"
               : contains(pem, "ENCRYPTED") ? "it needs a passphrase; give holdfast a key without one"
                                            : "it is not a private key in PEM form");
  if (!key) return Failure{key.error()};
  return PrivateKey(*key);
}

std::string PrivateKey::pem() const {
  return write_key([&](BIO* sink) {
    return PEM_write_bio_PrivateKey(sink, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string PrivateKey::sign(std::string_view message) const {
  const Signer signer(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(static_cast<std::size_t>(EVP_PKEY_get_size(key_.get())), '\0');
  std::size_t size = signature.size();
  require_openssl(signer && EVP_DigestSignInit(signer.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
                      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                                     unsigned_bytes(message), message.size()) == 1,
                  "sign");
  signature.resize(size);
  return signature;
}

}  // namespace holdfast::digest
