// A program written against the library of 0.1. Never change it: it stands for users' programs.
#include <iostream>

#include <holdfast/holdfast.hpp>
#include <holdfast/process/interrupt.hpp>
#include <holdfast/process/probe.hpp>

namespace checks = holdfast::checks;
namespace report = holdfast::report;

namespace {

void print(const report::Report& whole) {
  const report::Check& check = whole.checks.at(0);
  std::cout << check.name << ' ' << check.result << ' ' << report::name_of(check.verdict) << ' '
            << report::exit_code(whole) << '\n';
}

void repeat() {
  const checks::Common common{.name = "speed", .env = {{"UNIT", "ms"}}, .timeout = holdfast::Seconds(60)};
  const checks::bench::Hold hold{.key = "parse", .max = holdfast::numbers::Quantity{40, "ms"}};
  const holdfast::RepeatOptions options{
      .common = common, .runs = 3, .warmup = 0, .ignore = {holdfast::Regex("^pid")}, .holds = {hold}};
  holdfast::RepeatRuns runs = holdfast::run_repeatedly({"sh", "-c", "echo parse: 41 $UNIT"}, options);
  const std::optional<checks::bench::Mishap>& mishap = runs.seen.mishap;
  const checks::bench::Series* series = runs.seen.head.find("parse");
  std::cout << mishap.has_value() << options.compares() << hold.has_rule() << ' ' << series->values.size()
            << ' ' << series->unit() << '\n';
  print(holdfast::analyse(runs));
  runs.spec.holds[0].max->value = 50;
  const report::Report again = holdfast::analyse(runs);
  print(again);
  std::cout << again.checks[0].numbers.at(0).stability << ' ' << again.checks[0].numbers.at(0).promise
            << '\n';
}

void hunt() {
  const holdfast::HuntOptions options{.runs = 4, .quarantine = {checks::flake::Quarantined{.test = "other"}}};
  const holdfast::HuntRuns runs = holdfast::hunt(
      {"sh", "-c", "echo 1..1; [ $HOLDFAST_RUN = 2 ] && printf 'not '; echo ok 1 - one"}, options);
  const checks::flake::TestTally& tally = runs.seen.tests.at(0);
  const report::Report found = holdfast::analyse(runs);
  print(found);
  const report::Test& test = found.checks[0].tests.at(0);
  const report::Finding& finding = found.checks[0].findings.at(0);
  std::cout << tally.name.id << ' ' << tally.failing.first << ' ' << test.result << ' ' << finding.rule
            << '\n';
  std::cout << holdfast::format_report(found, "junit").substr(0, 5) << '\n';
}

void record() {
  const holdfast::StoredRecord made =
      holdfast::record({"echo", "total: 7"}, {.normalise = {.unordered = true}});
  const holdfast::Result<checks::record::Stored> loaded = checks::record::load(made.path);
  const holdfast::VerifyRuns runs = holdfast::verify(*loaded, 2);
  std::cout << runs.seen.runs.size() << ' ' << loaded->record.run.outcome.describe() << '\n';
  print(holdfast::analyse(runs));
}

}  // namespace

int main(int argc, char** argv) {
  holdfast::process::serve_probe(argc, argv);
  holdfast::process::catch_interrupts();
  repeat();
  hunt();
  record();
  try {
    holdfast::hunt({"true"}, {.runs = 1});
  } catch (const holdfast::Error&) {
    std::cout << "refused\n";
  }
}
