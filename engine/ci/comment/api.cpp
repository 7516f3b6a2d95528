#include "engine/ci/comment/api.hpp"

#include <algorithm>
#include <ctime>
#include <limits>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/report/writers/escape.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::comment {
namespace {

constexpr Seconds after_a_fault{1};
constexpr Seconds after_an_unexplained_limit{60};

struct Response {
  int status = 0;
  std::map<std::string, std::string> headers{};  ///< by their names in lower case
  Result<Json> body = Failure{};

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// A proxy's answer, or a "100 Continue", may come before the one that counts.
Response read_response(std::string_view head, std::string_view body) {
  static const Regex status_line(R"(^HTTP/\S+ (\d{3})\b)");
  Response response{.body = parse_json(body)};
  for (const auto line : split_lines(head)) {
    if (const auto status = status_line.find(line); !status.empty()) {
      response.status = *parse_integer(status[1], 0, 999);
      response.headers.clear();
    } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
      response.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
  }
  return response;
}

/// "403 (Resource not accessible by integration)"
std::string described(const Response& response) {
  for (const char* key : {"message", "error_description", "error"}) {
    if (!response.body || !response.body->contains(key)) continue;
    const Json& reason = response.body->at(key);
    return fmt::format("{} ({})", response.status,
                       reason.is_string() ? reason.get<std::string>() : dump_json(reason, -1));
  }
  return std::to_string(response.status);
}

/// How long a rate limit asks to be left alone; none if the answer is no rate limit. GitHub gives 403 for
/// other refusals too, and its GraphQL gives 200 with a list of errors.
std::optional<Seconds> rate_limit_in(const Response& response) {
  static const Regex about_limit("(?i)rate.limit");
  const bool is_in_errors = response.body && response.body->contains("errors") &&
                            about_limit.found_in(dump_json(response.body->at("errors"), -1));
  if (response.status != 403 && response.status != 429 && !is_in_errors) return std::nullopt;
  if (const auto seconds = parse_integer(response.header("retry-after"), 0, std::numeric_limits<int>::max()))
    return Seconds(*seconds);
  for (const std::string family : {"x-ratelimit-", "ratelimit-"}) {
    const double reset = std::strtod(response.header(family + "reset").c_str(), nullptr);
    if (response.header(family + "remaining") == "0" && reset > 0)
      return Seconds(std::max(0.0, reset - static_cast<double>(std::time(nullptr))) + 1);
  }
  if (response.status == 429 || is_in_errors || about_limit.found_in(described(response)))
    return after_an_unexplained_limit;
  return std::nullopt;
}

}  // namespace

Api::Api(process::Runner& runner, const Request& request, const std::string& token)
    : runner_(runner), about_tokens_(request.about_tokens), folder_(process::scratch_folder()) {
  auto headers = request.headers;
  headers.insert(headers.end(), {"Authorization: Bearer " + token, "Content-Type: application/json"});
  store::write_private_file(folder_.path() / "headers", join(headers, "\n") + '\n');
}

Answer Api::call(const std::string& method, const std::string& url, const std::string& body) const {
  const auto file = [&](const char* name) { return (folder_.path() / name).string(); };
  // --disable, because a .curlrc could make curl print the token, or follow a redirect with it.
  process::Command curl{.argv = {"curl", "--disable", "--silent", "--show-error", "--globoff", "--max-time",
                                 "30", "--user-agent", fmt::format("holdfast/{}", version()), "--header",
                                 "@" + file("headers"), "--dump-header", file("head"), "--request", method,
                                 "--url", url}};
  if (!body.empty()) {
    store::write_file(file("body"), body);
    curl.argv.insert(curl.argv.end(), {"--data-binary", "@" + file("body")});
  }
  const auto failure = [&](const std::string& cause) {
    return writers::single_line(masked(fmt::format("{} {} {}", method, url, cause)), 600);
  };
  const auto done = process::capture(runner_, curl);
  if (done.outcome.ending != process::Ending::exited)
    throw Error(fmt::format("a comment needs the program curl: {}", done.outcome.describe()));
  if (!done.outcome.succeeded()) throw Setback(failure("failed: " + done.err), after_a_fault);

  const auto response = read_response(store::read_file(file("head"), std::uint64_t{1} << 20), done.out);
  if (method == "DELETE" && (response.status / 100 == 2 || response.status == 404)) return {};
  if (const auto wait = rate_limit_in(response))
    throw Setback(failure("met a rate limit: " + described(response)), *wait);
  if (response.status / 100 == 2) {
    if (!response.body) throw Error(failure("did not answer in JSON"));
    return {.body = *response.body, .has_next_page = contains(response.header("link"), R"(rel="next")")};
  }
  const std::string refusal = failure("answered " + described(response));
  if (response.status >= 500) throw Setback(refusal, after_a_fault);
  // Both hosts answer 404 for a private project that the token may not see.
  const bool for_the_token = response.status == 401 || response.status == 403 || response.status == 404;
  throw Error(for_the_token ? fmt::format("{}. {}", refusal, about_tokens_) : refusal);
}

}  // namespace holdfast::gate::comment
