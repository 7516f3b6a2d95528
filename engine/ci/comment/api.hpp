#pragma once

#include <string>

#include "engine/base/json.hpp"
#include "engine/ci/comment/request.hpp"
#include "engine/process/runner.hpp"
#include "engine/store/files.hpp"

namespace holdfast::gate::comment {

/// A failure that may pass: a rate limit, a server's error or a lost connection.
class Setback : public Error {
 public:
  Setback(const std::string& message, Seconds least_wait) : Error(message), wait(least_wait) {}
  Seconds wait;
};

struct Answer {
  Json body{};
  bool has_next_page = false;
};

/// Calls the host's API through the curl program. The token is on no command line and in no message.
class Api {
 public:
  Api(process::Runner& runner, const Request& request, const std::string& token);

  /// Throws a Setback, or an Error for what trying again cannot mend. Deleting what is gone is a success.
  Answer call(const std::string& method, const std::string& url, const std::string& body = {}) const;

 private:
  process::Runner& runner_;
  std::string about_tokens_;
  store::TemporaryFolder folder_;
};

}  // namespace holdfast::gate::comment
