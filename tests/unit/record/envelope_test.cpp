#include "engine/digest/envelope.hpp"

#include "engine/base/text.hpp"
#include "support/catch.hpp"

namespace holdfast::digest {
namespace {

TEST_CASE("the signed bytes are those of DSSE's test vector", "[record]") {
  CHECK(pre_authentication_encoding("http://example.com/HelloWorld", "hello world") ==
        "DSSEv1 29 http://example.com/HelloWorld 11 hello world");
}

TEST_CASE("an envelope opens with its own key only, and with no byte changed", "[record]") {
  const auto key = *PrivateKey::from_pem(PrivateKey::generate().pem());
  const auto public_key = *PublicKey::from_pem(key.public_key().pem());
  const std::string envelope = seal({{{"a", "00"}}, "urn:test", R"({"z": "???>>>~~~", "a": 1})"}, key);
  CHECK(unseal(envelope, public_key)->predicate == R"({"a":1,"z":"???>>>~~~"})");
  CHECK_FALSE(unseal(envelope, PrivateKey::generate().public_key()));
  for (std::size_t at = 0; at + 1 < envelope.size(); ++at) {
    std::string changed = envelope;
    changed[at] = changed[at] == 'A' ? 'B' : 'A';
    REQUIRE_FALSE(unseal(changed, public_key));
  }

  const auto payload = envelope.find("\"payload\"");
  CHECK(unseal(
      envelope.substr(0, payload) + replace_all(replace_all(envelope.substr(payload), "+", "-"), "/", "_"),
      public_key));
  CHECK(
      unseal(seal({{}, "urn:other", "{}"}, PrivateKey::generate()) + envelope, public_key)->predicate_type ==
      "urn:test");
}

TEST_CASE("the wrong half of a key is named as such", "[record]") {
  const auto key = PrivateKey::generate();
  CHECK(contains(PublicKey::from_pem(key.pem()).error(), "is a private key"));
  CHECK(contains(PrivateKey::from_pem(key.public_key().pem()).error(), "is a public key"));
  CHECK_FALSE(PrivateKey::from_pem(""));
}

}  // namespace
}  // namespace holdfast::digest
