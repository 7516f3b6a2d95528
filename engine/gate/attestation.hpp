#pragma once

#include <string>

#include "engine/digest/envelope.hpp"
#include "engine/gate/project.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::gate {

/// An in-toto test result for a report whose report.json has that digest, judged by `policy`.
digest::Statement attestation(const report::Report& report, const std::string& report_sha256,
                              const Project& policy);

}  // namespace holdfast::gate
