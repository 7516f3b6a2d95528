#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/process/runner.hpp"
#include <holdfast/base/provenance.hpp>
#include <holdfast/base/result.hpp>

namespace holdfast::process {

/// Runs real children, each in its own process group. A run ends when the child
/// exits. None of its group outlives holdfast, even if holdfast is killed.
class SystemRunner : public Runner {
 public:
  Outcome run(const Command& command, const Sink& out, const Sink& err) override;
  Seconds now() const override;
  std::vector<int> cpus() const override;
  void concurrently(const std::vector<std::function<void()>>& tasks) override;
};

Machine this_machine();
/// None if it is unset or empty.
std::optional<std::string> environment_value(const std::string& name);
/// The inherited environment, by name.
std::map<std::string, std::string> environment();
/// Removes a variable so that no child can read it, and returns its value.
std::optional<std::string> take_environment_value(const std::string& name);

/// How far the local time is ahead of UTC now.
std::chrono::minutes utc_offset();

/// "SEGV"; empty for a signal with no name.
std::string signal_name(int signal);
std::filesystem::path own_executable();
/// The file that the command would execute, by its own PATH and folder.
Result<std::string> locate(const Command& command);
/// The executable that `name` means on the inherited PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A private folder under TMPDIR for this process, made on first use, and removed when it ends or is killed.
const std::filesystem::path& scratch_folder();

}  // namespace holdfast::process
