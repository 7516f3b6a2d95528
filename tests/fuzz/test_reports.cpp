// TAP, and with it JUnit XML and go test -json.
#include "engine/testing/reports/report.hpp"
#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::testreports;

namespace {

void require_sound_report(Report part) {
  const auto report = combine({std::move(part)});
  // A report that says nothing must never look like a pass.
  INVARIANT(!report.cases.empty() || !report.defects.empty() || !report.stray_failures.empty());
  std::set<std::string> ids;
  for (const auto& test : report.cases) {
    INVARIANT(!test.id.empty() && ids.insert(test.id).second);
    INVARIANT(test.passed >= 0 && test.failed >= 0 && test.skipped >= 0);
    INVARIANT(test.passed + test.failed + test.skipped > 0);
  }
  for (const auto& defect : report.defects) INVARIANT(!defect.message.empty());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  require_sound_report(read_file(text));
  if (auto printed = read_output(text)) require_sound_report(std::move(*printed));
  return 0;
}
