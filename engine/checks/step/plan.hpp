#pragma once

#include <optional>
#include <vector>

#include "engine/checks/step/assess.hpp"

namespace holdfast::checks::step {

struct Job {
  Side side = Side::head;
  Setting setting = Setting::suite;
  std::vector<std::size_t> tests{};  ///< places in Observations::followed
};

/// The run that is needed most, with every test that needs it. None when all is decided.
std::optional<Job> next_job(const Spec& spec, const Observations& seen, bool fail_fast);

}  // namespace holdfast::checks::step
