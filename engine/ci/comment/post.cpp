#include "engine/ci/comment/post.hpp"

#include <algorithm>
#include <thread>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/ci/comment/api.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/report/markdown/comment.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::gate::comment {
namespace {

constexpr int most_tries = 3;
constexpr int most_pages = 100;

/// A comment that holdfast wrote, and the run that it is about.
struct Written {
  std::uint64_t id = 0;
  std::uint64_t run = 0;
  bool failed_in_this_attempt = false;
};

std::string text_at(const Json& json, const std::string& pointer) {
  const Json::json_pointer at(pointer);
  return json.contains(at) && json.at(at).is_string() ? json.at(at).get<std::string>() : "";
}

/// One name's comments on one request.
class Thread {
 public:
  Thread(process::Runner& runner, const Request& request, const Posting& posting)
      : api_(runner, request, posting.token),
        request_(request),
        marker_(fmt::format("<!-- holdfast {} run ", digest::sha256(posting.name).substr(0, 16))),
        failure_mark_(fmt::format(" failed in {} -->", digest::sha256(request.attempt).substr(0, 8))),
        fails_(posting.fails) {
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
      api_.call("POST", request_.comments_url, body_);
      posted = Posted::added;
      // Neither host can add a comment only if there is none, so another run may have added one meanwhile.
      written = own_comments();
    } else if (written.front().failed_in_this_attempt && !fails_) {
      posted = Posted::outweighed;
    } else if (written.front().run <= request_.run) {
      api_.call(request_.edit_method, url_of(written.front()), body_);
      posted = Posted::edited;
    }
    for (std::size_t i = 1; i < written.size(); ++i) api_.call("DELETE", url_of(written[i]));
    return posted;
  }

 private:
  std::string url_of(const Written& comment) const {
    return request_.comment_url + std::to_string(comment.id);
  }

  std::string token_user() const {
    const auto answer =
        api_.call(request_.user_query.empty() ? "GET" : "POST", request_.user_url, request_.user_query);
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
      const auto answer = api_.call(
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

  Api api_;
  const Request& request_;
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
