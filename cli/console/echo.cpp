#include "cli/console/echo.hpp"

#include <utility>

#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/record/normalise/normalise.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {

bool log_takes_commands() {
  return process::environment_value("GITHUB_ACTIONS") || process::environment_value("GITLAB_CI");
}

OutputEcho::OutputEcho(bool stdout_is_taken)
    : disarming_(log_takes_commands()), channels_{{{stdout_is_taken ? print_error : print}, {print_error}}} {}

OutputEcho::~OutputEcho() { finish(); }

checks::Echo OutputEcho::echo() {
  for (std::size_t at = maskers_.size(); at < channels_.size(); ++at)
    maskers_.emplace_back(known_secrets(),
                          [this, at](std::string_view bytes) { write(channels_.at(at), bytes); });
  return {.out = [this](std::string_view bytes) { maskers_[0].write(bytes); },
          .err = [this](std::string_view bytes) { maskers_[1].write(bytes); }};
}

void OutputEcho::write(Channel& channel, std::string_view bytes) {
  if (bytes.empty()) return;
  shown_ = true;
  channel.in_line = !bytes.ends_with('\n');
  if (!disarming_) return backlog_.add(channel.print, bytes);
  // Only whole lines can be disarmed, so one that would not fit in memory is broken.
  channel.held += bytes;
  if (channel.held.size() > normalise::line_limit) channel.held += '\n';
  if (!channel.held.ends_with('\n') && !contains(bytes, "\n")) return;
  const std::size_t whole = channel.held.rfind('\n') + 1;
  backlog_.add(channel.print, writers::disarm(std::string_view(channel.held).substr(0, whole)));
  channel.held.erase(0, whole);
}

bool OutputEcho::finish() {
  for (auto& masker : maskers_) masker.finish();
  backlog_.finish();
  for (auto& channel : channels_) {
    if (std::exchange(channel.in_line, false))
      channel.print(writers::disarm(std::exchange(channel.held, {}) + "\n"));
  }
  return shown_;
}

}  // namespace holdfast::cli
