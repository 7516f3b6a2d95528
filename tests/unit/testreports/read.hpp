#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/text.hpp"
#include "engine/testing/reports/report.hpp"

namespace holdfast::testing {

inline testreports::Report parsed(std::string_view text) {
  return testreports::combine({testreports::read_file(text)});
}

/// "id=pf, id=s": a letter for each pass, failure and skip.
inline std::string results(std::string_view text) {
  std::vector<std::string> parts;
  for (const auto& test : parsed(text).cases) {
    const auto letters = [](int count, char letter) {
      return std::string(static_cast<std::size_t>(count), letter);
    };
    parts.push_back(test.id + "=" + letters(test.passed, 'p') + letters(test.failed, 'f') +
                    letters(test.skipped, 's'));
  }
  return join(parts, ", ");
}

inline testreports::Flaw flaw(std::string_view text) { return parsed(text).defects.at(0).flaw; }

inline std::string suite(const std::string& cases) { return "<testsuite>" + cases + "</testsuite>"; }

inline std::string event(const std::string& action, const std::string& test, const std::string& output = "") {
  return R"({"Action":")" + action + R"(","Package":"p","Test":")" + test + R"(","Output":")" + output +
         "\"}\n";
}

}  // namespace holdfast::testing
