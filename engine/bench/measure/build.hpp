#pragma once

#include "engine/bench/measure/sampler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {

/// The build in a sampler's tree.
class TreeBuild : public Build {
 public:
  TreeBuild(const Sampler& sampler, Context& context);

  const std::filesystem::path& cwd() const override { return cwd_; }
  const std::filesystem::path& scratch() override;
  std::string variable(const std::string& name) const override;
  process::Captured run(const Invocation& invocation) override;
  void run_all(const std::vector<Invocation>& invocations) override;
  std::vector<std::filesystem::path> relink(const std::filesystem::path& executable,
                                            const std::optional<Invocation>& rebuild) override;

 private:
  process::Captured attempt(const Invocation& invocation);
  bool holds_all_its_code(const std::filesystem::path& executable);

  const Sampler& sampler_;
  Context& context_;
  std::filesystem::path cwd_;
  std::optional<store::TemporaryFolder> scratch_;
  int relinked_ = 0;
};

}  // namespace holdfast::checks::bench
