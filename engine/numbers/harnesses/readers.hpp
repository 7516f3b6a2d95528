#pragma once
// Each reader adds what it recognises, and nothing when the output is not its harness's.

#include <vector>

#include <holdfast/numbers/harnesses/results.hpp>

namespace holdfast::numbers {

using Lines = std::vector<Line>;
using Documents = std::vector<JsonNode>;

void read_asv(const Lines& lines, Results& results);
void read_benchmark_js(const Lines& lines, Results& results);
void read_benchmarkdotnet(const Lines& lines, Results& results);
void read_catch2(const Lines& lines, Results& results);
void read_criterion(const Lines& lines, Results& results);
void read_divan(const Lines& lines, Results& results);
void read_go(const Lines& lines, Results& results);
void read_google_benchmark(const Lines& lines, Results& results);
void read_gungraun(const Lines& lines, Results& results);
void read_hyperfine(const Lines& lines, Results& results);
void read_jmh(const Lines& lines, Results& results);
void read_libtest(const Lines& lines, Results& results);
void read_mitata(const Lines& lines, Results& results);
void read_pytest_benchmark(const Lines& lines, Results& results);
void read_vitest(const Lines& lines, Results& results);

void read_action_json(const Documents& documents, Results& results);
void read_bencher_json(const Documents& documents, Results& results);
void read_benchmarkdotnet_json(const Documents& documents, Results& results);
void read_go_json(const Documents& documents, Results& results);
void read_google_benchmark_json(const Documents& documents, Results& results);
void read_hyperfine_json(const Documents& documents, Results& results);
void read_jmh_json(const Documents& documents, Results& results);
void read_mitata_json(const Documents& documents, Results& results);
void read_pytest_benchmark_json(const Documents& documents, Results& results);
void read_vitest_json(const Documents& documents, Results& results);

}  // namespace holdfast::numbers
