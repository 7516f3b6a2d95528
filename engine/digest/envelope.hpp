#pragma once
// in-toto Statements (v1) in DSSE envelopes (1.0).

#include <string>
#include <string_view>
#include <vector>

#include "engine/digest/keys.hpp"

namespace holdfast::digest {

struct Subject {
  std::string name{};
  std::string digest{};
  std::string algorithm = "sha256";
};

struct Statement {
  std::vector<Subject> subjects{};
  std::string predicate_type{};
  std::string predicate{};  ///< a JSON object
};

/// The bytes that a DSSE signature covers.
std::string pre_authentication_encoding(std::string_view payload_type, std::string_view payload);

/// One line of an .intoto.jsonl file, with its line end.
std::string seal(const Statement& statement, const PrivateKey& key);

/// The statement, but for its subjects, from the first of the envelopes that `key` signed. The predicate
/// comes back compact, with its keys sorted.
Result<Statement> unseal(std::string_view envelopes, const PublicKey& key);

std::string to_base64(std::string_view bytes);

}  // namespace holdfast::digest
