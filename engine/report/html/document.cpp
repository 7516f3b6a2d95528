// One file with nothing to fetch, and a content policy that lets only its own script run.
#include <array>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "engine/report/html/parts.hpp"

namespace holdfast::writers::html {
namespace {

std::string policy_for(std::string_view script) {
  if (script.empty()) return "";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  std::array<unsigned char, 45> letters{};
  SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  const int length = EVP_EncodeBlock(letters.data(), digest.data(), SHA256_DIGEST_LENGTH);
  return fmt::format("; script-src 'sha256-{}'", std::string(letters.begin(), letters.begin() + length));
}

}  // namespace

std::string document(const Page& page) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style>
</head>
<body{}>
{}{}</body>
</html>
)",
                     policy_for(page.script), text(page.title), style_sheet(), page.style,
                     page.body_attributes, page.body, tag("script", "", page.script));
}

}  // namespace holdfast::writers::html
