#include "engine/report/writers/formats.hpp"

#include <array>

namespace holdfast::writers {

std::span<const Format> formats() {
  static constexpr std::array table{
      Format{"junit", "junit.xml", "write JUnit XML, for a CI's test view", to_junit},
      Format{"sarif", "holdfast.sarif", "write SARIF 2.1.0, for code scanning", to_sarif},
      Format{"markdown", "summary.md", "write a Markdown summary, for a job's page", to_markdown},
      Format{"html", "report.html", "write one HTML page with plots, which needs no network", to_html},
      Format{"codequality", "codequality.json", "write a GitLab Code Quality report", to_codequality},
      Format{"metrics", "metrics.txt", "write OpenMetrics text, for GitLab's metrics report", to_metrics},
  };
  return table;
}

}  // namespace holdfast::writers
