// Linked with --wrap into a second holdfast, in which $SABOTAGE breaks the classifier or the extractor. The
// tests show with it that the controls and the canary notice, and the product needs no hook for that.
#include "engine/numbers/extract.hpp"
#include "engine/process/system.hpp"
#include "engine/stats/summary.hpp"

using namespace holdfast;
using Streams = std::vector<numbers::Stream>;

stats::Stability real_classify(const stats::Summary&, double) __asm__("__real_" CLASSIFY);
stats::Stability broken_classify(const stats::Summary&, double) __asm__("__wrap_" CLASSIFY);
numbers::Extraction real_extract(const Streams&, const numbers::ExtractOptions&) __asm__("__real_" EXTRACT);
numbers::Extraction broken_extract(const Streams&, const numbers::ExtractOptions&) __asm__("__wrap_" EXTRACT);

stats::Stability broken_classify(const stats::Summary& summary, double tolerance) {
  const auto sabotage = process::environment_value("SABOTAGE");
  if (sabotage == "all-stable") return stats::Stability::constant;
  return sabotage == "all-unstable" ? stats::Stability::unstable : real_classify(summary, tolerance);
}

numbers::Extraction broken_extract(const Streams& streams, const numbers::ExtractOptions& options) {
  const auto sabotage = process::environment_value("SABOTAGE");
  auto extraction = real_extract(streams, options);
  if (sabotage == "no-numbers") extraction.readings.clear();
  if (sabotage == "one-value") {
    for (auto& reading : extraction.readings) reading.value = 1;
  }
  return extraction;
}
