#include "engine/checks/command_line.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/process/runner.hpp"
#include "support/catch.hpp"

using namespace holdfast;

TEST_CASE("a script that starts one program is taken apart as the shell would", "[checks]") {
  const auto command =
      checks::simple_command(process::shell(R"(A="x y" ./b  --f=BM_.* -run ^$ '' "$HOLDFAST_REPORT")"));
  REQUIRE(command);
  CHECK(command->env.at("A") == "x y");
  CHECK(command->words == checks::Words{"./b", "--f=BM_.*", "-run", "^$", "", "$HOLDFAST_REPORT"});
  for (const char* script : {"cd x && ./b", "./b | tee log", "./b $FLAGS", "./b \"$X\"", "./b *.dat",
                             "./b 'open", "A=1", "./a\n./b", "./b > f"})
    CHECK_FALSE(checks::simple_command(process::shell(script)));
}

TEST_CASE("quoted words come back as they were, and a pattern matches only its name", "[checks]") {
  constexpr std::string_view alphabet = "ab -*$\"\\;|&()[]{}.+?^~#";
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    checks::Words words{"./b"};
    for (std::size_t count = 1 + random.below(3); count > 0; --count) {
      std::string& word = words.emplace_back();
      for (std::size_t length = 1 + random.below(6); length > 0; --length)
        word += alphabet[random.below(alphabet.size())];
    }
    CHECK(checks::simple_command(process::shell(shell_join(words))).value().words == words);
    const Regex pattern(checks::exact_pattern({words[1]}));
    CHECK(pattern.found_in(words[1]));
    CHECK_FALSE(pattern.found_in(words[1] + "a"));
  }
}
