// Uses each of the three instruments from C++, and exits 0 if all gave the result that they should.
#include <iostream>

#include <holdfast/holdfast.hpp>

namespace {

bool shows(const holdfast::report::Report& report, std::string_view expected) {
  std::cout << holdfast::format_report(report) << '\n';
  return report.checks.front().result == expected;
}

}  // namespace

int main() {
  const holdfast::Argv size{"sh", "-c", "seq 10000 | gzip | wc -c"};
  const holdfast::Argv growing{"sh", "-c", "seq ${HOLDFAST_RUN}000 | gzip | wc -c"};
  const holdfast::Argv alternating{"sh", "-c", "exit $((HOLDFAST_RUN % 2))"};

  bool good = shows(holdfast::analyse(holdfast::run_repeatedly(size, {.runs = 3})), "STABLE");
  good &= shows(holdfast::analyse(holdfast::run_repeatedly(growing, {.runs = 3})), "UNSTABLE");

  good &= shows(holdfast::analyse(holdfast::hunt(size, {.runs = 4})), "STABLE-PASS");
  good &= shows(holdfast::analyse(holdfast::hunt(alternating, {.runs = 4})), "FLAKY");

  good &= shows(holdfast::analyse(holdfast::verify(holdfast::record(size))), "REPRODUCED");
  good &= shows(holdfast::analyse(holdfast::verify(holdfast::record({"openssl", "rand", "-base64", "12"}))),
                "DIFFERENT");
  return good ? 0 : 1;
}
