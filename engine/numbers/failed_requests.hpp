#pragma once
// A server that answers with errors is quick, so a load tool's figures mean nothing while requests fail.

#include <string>
#include <vector>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {

/// A line in which wrk, ab, hey, oha or k6 counts requests that failed.
struct FailedRequests {
  double count = 0;
  std::string text{};
  std::string stream{};
  int line = 0;
};

/// Only those whose count is above zero. Lines that the options leave out count too.
std::vector<FailedRequests> failed_requests(const std::vector<Stream>& streams);

}  // namespace holdfast::numbers
