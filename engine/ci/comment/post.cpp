#include "engine/ci/comment/post.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <thread>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/json.hpp"
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/report/markdown/comment.hpp"
#include "engine/report/writers/escape.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/process/interrupt.hpp>

namespace holdfast::gate::comment {
namespace {

constexpr int most_tries = 3;
constexpr int most_pages = 100;
constexpr Seconds after_a_fault{1};
constexpr Seconds after_an_unexplained_limit{60};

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
  if (const auto seconds = parse_integer(response.header("retry-after"), 0)) return Seconds(*seconds);
  for (const std::string family : {"x-ratelimit-", "ratelimit-"}) {
    const double reset = std::strtod(response.header(family + "reset").c_str(), nullptr);
    if (response.header(family + "remaining") == "0" && reset > 0)
      return Seconds(std::max(0.0, reset - static_cast<double>(std::time(nullptr))) + 1);
  }
  if (response.status == 429 || is_in_errors || about_limit.found_in(described(response)))
    return after_an_unexplained_limit;
  return std::nullopt;
}

/// A comment that holdfast wrote, and the run that it is about.
struct Written {
  std::uint64_t id = 0;
  std::uint64_t run = 0;
  bool failed_in_this_attempt = false;
};

/// One name's comments on one request.
class Thread {
 public:
  Thread(process::Runner& runner, const Request& request, const Posting& posting)
      : runner_(runner),
        request_(request),
        folder_(process::scratch_folder()),
        marker_(fmt::format("<!-- holdfast {} run ", digest::sha256(posting.name).substr(0, 16))),
        failure_mark_(fmt::format(" failed in {} -->", digest::sha256(request.attempt).substr(0, 8))),
        fails_(posting.fails) {
    auto headers = request.headers;
    headers.insert(headers.end(),
                   {"Authorization: Bearer " + posting.token, "Content-Type: application/json"});
    store::write_private_file(folder_.path() / "headers", join(headers, "\n") + '\n');
    const std::string text =
        writers::to_comment(posting.summary, posting.name, request.commit, request.run_url);
    body_ = dump_json(
        {{"body", fmt::format("{}{}{}\n\n{}", marker_, request.run, fails_ ? failure_mark_ : " -->", text)}},
        -1);
  }

  /// Safe to call again after any failure: it looks before it writes.
  Posted update() {
    if (user_.empty()) user_ = token_user();
    auto written = own_comments();
    Posted posted = Posted::superseded;
    if (written.empty()) {
      call("POST", request_.comments_url, body_);
      posted = Posted::added;
      // Neither host can add a comment only if there is none, so another run may have added one meanwhile.
      written = own_comments();
    } else if (written.front().failed_in_this_attempt && !fails_) {
      posted = Posted::outweighed;
    } else if (written.front().run <= request_.run) {
      call(request_.edit_method, url_of(written.front()), body_);
      posted = Posted::edited;
    }
    for (std::size_t i = 1; i < written.size(); ++i) call("DELETE", url_of(written[i]));
    return posted;
  }

 private:
  /// Calls the host's API through the curl program. The token is on no command line and in no message.
  /// Throws a Setback, or an Error for what trying again cannot mend. Deleting what is gone is a success.
  Answer call(const std::string& method, const std::string& url, const std::string& body = {}) const {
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
    throw Error(for_the_token ? fmt::format("{}. {}", refusal, request_.about_tokens) : refusal);
  }

  std::string url_of(const Written& comment) const {
    return request_.comment_url + std::to_string(comment.id);
  }

  std::string token_user() const {
    const auto answer =
        call(request_.user_query.empty() ? "GET" : "POST", request_.user_url, request_.user_query);
    std::string user = text_at(answer.body, request_.user_at);
    if (!user.empty()) return user;
    throw Error(fmt::format("{} did not say whose the token is: {}", request_.user_url,
                            shorten(dump_json(answer.body, -1), 300)));
  }

  /// The one to keep comes first, and two runs that look at once agree on it. Anyone can copy the marker, so
  /// the author counts too.
  std::vector<Written> own_comments() const {
    std::vector<Written> found;
    for (int page = 1; page <= most_pages; ++page) {
      // The next page is asked for by its number, so that the token goes to no address that an answer names.
      const auto answer = call(
          "GET", fmt::format("{}?{}per_page=100&page={}", request_.comments_url, request_.list_order, page));
      if (!answer.body.is_array()) throw Error(request_.comments_url + " did not answer with a list");
      for (const Json& comment : answer.body) {
        const std::string text = text_at(comment, "/body");
        if (!text.starts_with(marker_) || text_at(comment, request_.author_at) != user_) continue;
        found.push_back({.id = comment.value("id", std::uint64_t{0}),
                         .run = std::strtoull(text.c_str() + marker_.size(), nullptr, 10),
                         .failed_in_this_attempt =
                             text.starts_with(fmt::format("{}{}{}", marker_, request_.run, failure_mark_))});
      }
      if (answer.has_next_page) continue;
      std::ranges::sort(found, [](const Written& a, const Written& b) {
        return std::tie(b.run, b.failed_in_this_attempt, a.id) <
               std::tie(a.run, a.failed_in_this_attempt, b.id);
      });
      return found;
    }
    throw Error(fmt::format("{} has more than {} pages of comments", request_.title, most_pages));
  }

  process::Runner& runner_;
  const Request& request_;
  store::TemporaryFolder folder_;
  std::string marker_;
  std::string failure_mark_;
  bool fails_;
  std::string body_;
  std::string user_;
};

void pause_for(Seconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) {
    if (process::interrupt_signal() != 0) throw Error("interrupted");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Posted post(process::Runner& runner, const Request& request, const Posting& posting) {
  Thread thread(runner, request, posting);
  Seconds patience = posting.patience;
  for (int tried = 1;; ++tried) {
    try {
      return thread.update();
    } catch (const Setback& setback) {
      const Seconds wait = setback.wait * tried;
      if (tried == most_tries) throw;
      if (wait > patience)
        throw Error(
            fmt::format("{}. The next try would have to wait {}", setback.what(), format_duration(wait)));
      patience -= wait;
      pause_for(wait);
    }
  }
}

}  // namespace holdfast::gate::comment
