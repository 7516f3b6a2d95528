#include "engine/digest/envelope.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <openssl/evp.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"

namespace holdfast::digest {
namespace {

constexpr std::string_view in_toto_payload = "application/vnd.in-toto+json";
constexpr std::string_view statement_type = "https://in-toto.io/Statement/v1";

std::string recode(std::string_view from, std::size_t room,
                   int (*convert)(unsigned char*, const unsigned char*, int)) {
  std::string to(room, '\0');
  const int size =
      convert(reinterpret_cast<unsigned char*>(to.data()),
              reinterpret_cast<const unsigned char*>(from.data()), static_cast<int>(from.size()));
  to.resize(static_cast<std::size_t>(std::max(size, 0)));
  return to;
}

/// Takes both alphabets, as DSSE requires. Empty unless it is exactly how those bytes are encoded.
std::string from_base64(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  while (text.size() % 4 != 0) text += '=';
  std::string bytes = recode(text, text.size(), EVP_DecodeBlock);
  const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  bytes.resize(bytes.size() - std::min(padding, bytes.size()));
  return to_base64(bytes) == text ? bytes : "";
}

/// None if `key` did not sign it. A `keyid` is only a hint, and anyone can write one, so it is not read.
std::optional<Statement> open_envelope(const Json& envelope, const PublicKey& key) {
  const auto payload = from_base64(envelope.at("payload").get<std::string>());
  const auto type = envelope.at("payloadType").get<std::string>();
  const auto message = pre_authentication_encoding(type, payload);
  const Json& signatures = envelope.at("signatures");
  const bool signed_by_key = std::ranges::any_of(signatures, [&](const Json& signature) {
    return key.verifies(message, from_base64(signature.at("sig").get<std::string>()));
  });
  if (!signed_by_key || type != in_toto_payload) return std::nullopt;
  const auto statement = parse_json(payload);
  if (!statement || statement->at("_type").get<std::string>() != statement_type) return std::nullopt;
  return Statement{.predicate_type = statement->at("predicateType").get<std::string>(),
                   .predicate = nlohmann::json(statement->at("predicate")).dump()};
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  return recode(bytes, bytes.size() / 3 * 4 + 5, EVP_EncodeBlock);
}

std::string pre_authentication_encoding(std::string_view payload_type, std::string_view payload) {
  return fmt::format("DSSEv1 {} {} {} {}", payload_type.size(), payload_type, payload.size(), payload);
}

std::string seal(const Statement& statement, const PrivateKey& key) {
  Json subjects = Json::array();
  for (const auto& each : statement.subjects) {
    subjects.push_back({{"name", each.name}, {"digest", {{each.algorithm, each.digest}}}});
  }
  const std::string payload = dump_json({{"_type", statement_type},
                                         {"subject", subjects},
                                         {"predicateType", statement.predicate_type},
                                         {"predicate", *parse_json(statement.predicate)}},
                                        -1);
  const Json signature{{"sig", to_base64(key.sign(pre_authentication_encoding(in_toto_payload, payload)))}};
  return dump_json({{"payloadType", in_toto_payload},
                    {"payload", to_base64(payload)},
                    {"signatures", Json::array({signature})}},
                   -1) +
         "\n";
}

Result<Statement> unseal(std::string_view envelopes, const PublicKey& key) {
  // A lone envelope that a formatter has spread over many lines is still that envelope.
  const auto candidates = parse_json(envelopes) ? std::vector{envelopes} : split_lines(envelopes);
  std::string problem = "it is not a DSSE envelope";
  for (const auto candidate : candidates) {
    const auto envelope = parse_json(candidate);
    if (!envelope) continue;
    try {
      if (auto statement = open_envelope(*envelope, key)) return std::move(*statement);
      problem = "it was altered, or signed with another key";
    } catch (const Json::exception&) {
      continue;
    }
  }
  return Failure{problem};
}

}  // namespace holdfast::digest
