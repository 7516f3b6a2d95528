#include "engine/process/secrets.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/envelope.hpp"
#include "support/catch.hpp"

using namespace holdfast;

namespace {

Secrets secrets_of(std::string_view value) {
  Secrets secrets;
  for (const auto& form : process::forms_of("KEY", value, 4)) secrets.add(form);
  return secrets;
}

}  // namespace

TEST_CASE("secrets are masked wherever the reads fall", "[process]") {
  const auto secrets = std::make_shared<Secrets>();
  for (const char* value : {"abab", "bc", "abcca"}) secrets->add({value});
  CHECK(secrets->mask("x ababab y bc") == "x *** y ***");
  CHECK(secrets->mask("x a\x1b[01;31m\x1b[Kba\x1b[mb y") == "x *** y");
  CHECK(secrets->mask("a\x1b[1mb\x1b[m a b") == "a\x1b[1mb\x1b[m a b");
  const std::vector<std::string> pieces{"a", "a", "b", "b", "c", "c", "\x1b[1m"};
  Random random(4);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto left = random.below(30); left > 0; --left) text += pieces[random.below(pieces.size())];
    std::string streamed;
    SecretMasker masker(secrets, [&](std::string_view bytes) { streamed += bytes; });
    for (std::size_t at = 0, step = 0; at < text.size(); at += step) {
      step = 1 + random.below(5);
      masker.write(std::string_view(text).substr(at, step));
    }
    masker.finish();
    REQUIRE(streamed == secrets->mask(text));
  }
}

TEST_CASE("a secret is known when it is encoded or cut short", "[process]") {
  const std::string value = "made/up+key&for\"one'test-0123456789";
  const Secrets secrets = secrets_of(value);
  for (const char* text :
       {"made%2Fup%2Bkey%26for%22one%27test-0123456789", "made/up+key&amp;for&quot;one&apos;test-0123456789",
        "made/up+key&for\\\"one'test-0123456789", "made/up+key&f", "e'test-0123456789"})
    CHECK(secrets.mask(std::string("<") + text + ">") == "<***>");
  CHECK(secrets.mask("'made/u...456789'") == "'***...***'");
  CHECK(secrets.variable_in("x" + value) == "KEY");
  for (const std::string user : {"", "a:", "ab:", "abc:"})
    CHECK(secrets.mask(digest::to_base64(user + value)).size() < 16);
  CHECK(secrets.mask("made/up and 456789") == "made/up and 456789");
}

TEST_CASE("the start of a path or an address that is a secret is left alone", "[process]") {
  CHECK(secrets_of("/srv/jobs/project/key.json").mask("/srv/jobs/project/a.c") == "/srv/jobs/project/a.c");
  CHECK(secrets_of("https://example.com/t/123").mask("https://example.com/") == "https://example.com/");
  CHECK(secrets_of("https://example.com/t/123").mask("at https://example.com/t/123") == "at ***");
}

TEST_CASE("no cut leaves a piece of a secret", "[process]") {
  const std::string value = "Zq9Xw8Vu7Ts6Rp5On4";
  process::learn_secrets(
      {{"A_MADE_UP_TOKEN", value}, {"TOKENIZER", "Kk1Jj2Ii3Hh4Gg5"}, {"DB_PASSWORD", "Ff6Ee7"}});
  for (std::size_t pad = 0; pad < 420; ++pad) {
    const std::string text = std::string(pad, '.') + value + std::string(420 - pad, '.');
    REQUIRE((shorten(text, 200) + last_lines(text, 1)).find_first_of(value) == std::string::npos);
  }
  CHECK(masked("Kk1Jj2Ii3Hh4Gg5 Ff6Ee7") == "Kk1Jj2Ii3Hh4Gg5 Ff6Ee7");
}
