#pragma once
// Runs a check's command under a chosen condition, and says what became of one test.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/flake/subject.hpp>
#include <holdfast/store/files.hpp>
#include <holdfast/why/why.hpp>

namespace holdfast::why {

using checks::flake::TestName;

struct Condition {
  enum class Folder { fresh, reused };

  std::vector<TestName> only{};  ///< empty for the whole suite
  bool shuffled = false;
  std::optional<std::uint64_t> seed{};  ///< by default, another in each run
  std::map<std::string, std::string> env{};
  Folder folder = Folder::fresh;
  bool starved = false;
  bool copies = false;
};

struct Sample {
  Condition condition{};  ///< with its seed, so that it can be replayed
  int number = 0;
  std::optional<bool> failed{};  ///< none if the test did not run
  std::string message{};
  std::vector<TestName> before{};  ///< the tests that the report lists before it, in order
  std::vector<TestName> after{};
};

class Lab {
 public:
  Lab(const checks::flake::Spec& spec, checks::Context& context, const Question& question);

  /// None for the whole run.
  void aim_at(std::optional<TestName> test) { target_ = std::move(test); }
  const std::optional<TestName>& target() const { return target_; }
  const checks::flake::Subject& subject() const { return subject_; }
  int runs() const { return runs_; }
  /// Whether less than this share of the budget is spent, and nobody has interrupted.
  bool within(double share) const;
  bool interrupted() const { return interrupted_; }

  checks::flake::Run run(const Condition& condition);
  Sample sample(const Condition& condition);

  /// A line for sh that replays `failure`, a sample of a test that fails through `cause`.
  std::string line_for(const Sample& failure, std::optional<Cause> cause) const;
  /// Runs that line. None if it gave no result.
  std::optional<bool> line_fails(const Sample& failure, std::optional<Cause> cause);

 private:
  checks::flake::Run start(const checks::flake::Trial& trial);
  void impose(const Condition& condition, const checks::flake::Trial& trial, process::Command& command) const;
  std::string line_with_report(const Sample& failure, std::optional<Cause> cause,
                               const std::filesystem::path& report) const;
  bool needs_report(const Condition& condition) const;
  std::optional<bool> verdict_on(const checks::flake::Run& run, const Condition& condition) const;

  const checks::flake::Spec& spec_;
  checks::Context& context_;
  const Question& question_;
  checks::flake::Subject subject_;
  store::TemporaryFolder reused_;
  std::optional<TestName> target_;
  Seconds started_;
  int runs_ = 0;
  bool interrupted_ = false;
};

}  // namespace holdfast::why
