#pragma once

#include <string>

#include "engine/ci/comment/request.hpp"
#include "engine/process/runner.hpp"

namespace holdfast::gate::comment {

struct Posting {
  std::string name{};     ///< a request has one comment for each name
  std::string summary{};  ///< from the Markdown writer
  std::string token{};
  Seconds patience{};  ///< the most time to spend waiting between tries
  bool fails = false;  ///< whether the summary is of a gate that fails
};

enum class Posted { added, edited, superseded, outweighed };

/// Makes the summary the request's one comment of that name, unless a later run has written it already, or
/// another job has failed in the same attempt at this run.
/// Throws an Error that names the cause.
Posted post(process::Runner& runner, const Request& request, const Posting& posting);

}  // namespace holdfast::gate::comment
