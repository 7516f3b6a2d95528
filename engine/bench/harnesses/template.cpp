// The adapter that `harness: { list, select, time }` describes.
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {
namespace {

class TemplateAdapter : public Adapter {
 public:
  TemplateAdapter(HarnessTemplate words, Words command)
      : words_(std::move(words)), command_(std::move(command)) {}

  Listing list(Build& build) override {
    Invocation lister{.argv = command_};
    lister.argv.insert(lister.argv.end(), words_.list.begin(), words_.list.end());
    Listing listing;
    for (const auto& name : distinct_lines(build.run(lister).out)) listing.benchmarks.push_back({.id = name});
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {timed(length)}; }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    // They have no `name`, so they are never batched.
    const std::string& name = benchmarks.front().id;
    Invocation invocation = timed(length);
    for (const auto& word : words_.select) {
      invocation.argv.push_back(contains(word, "{pattern}")
                                    ? replace_all(word, "{pattern}", exact_pattern({name}))
                                    : replace_all(word, "{name}", name));
    }
    return invocation;
  }

 private:
  Invocation timed(std::optional<Seconds> length) const {
    Invocation invocation{.argv = command_};
    if (!length) return invocation;
    for (const auto& word : words_.time) {
      invocation.argv.push_back(
          replace_all(replace_all(word, "{seconds}", fmt::format("{}", length->count())), "{milliseconds}",
                      std::to_string(std::lround(length->count() * 1000))));
    }
    return invocation;
  }

  HarnessTemplate words_;
  Words command_;
};

}  // namespace

std::unique_ptr<Adapter> template_adapter(const HarnessTemplate& words, Words command) {
  return std::make_unique<TemplateAdapter>(words, std::move(command));
}

}  // namespace holdfast::checks::bench
