#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {
namespace {

constexpr std::size_t numbers_plotted = 24;

std::string number_figure(const report::Number& number) {
  const auto median = wording::quantity(number.median, number.unit);
  std::string lead = tag("b", "", text(median));
  std::vector<std::string> remarks;
  if (!number.is_constant()) {
    lead += text(wording::range(number));
    remarks.push_back(fmt::format("spread {}", wording::spread(number)));
  }
  if (!number.promise.empty()) remarks.push_back(fmt::format("promised: {}", number.promise));
  const auto standing = number.verdict ? badge(*number.verdict, name_of(*number.verdict))
                                       : tag("span", "muted", text(number.stability));
  return tag("figure", "",
             tag("figcaption", "", tag("code", "", text(number.name, 200)) + standing) +
                 tag("p", "lead", lead) + tag("p", "muted", text(join(remarks, " · "))) +
                 samples_plot(number));
}

std::vector<std::string> number_row(const report::Number& number) {
  return {number.name,
          number.verdict ? std::string(name_of(*number.verdict)) : number.stability,
          wording::quantity(number.median, number.unit),
          wording::range(number),
          wording::spread(number),
          number.promise};
}

}  // namespace

std::string numbers_part(const report::CheckResult& check) {
  std::string figures;
  std::size_t plotted = 0;
  // Beside a comparison, a harness's other figures and the new benchmarks are not the news.
  const bool compares =
      std::ranges::any_of(check.numbers, [](const auto& number) { return number.comparison.has_value(); });
  report::Table others{.columns = {"Number", "Verdict", "Median", "Range", "Spread", "Promise"}};
  for (const auto* number : wording::gravest_first(check.numbers)) {
    if (number->comparison) continue;
    if (plotted < numbers_plotted &&
        (compares ? number->verdict.has_value() : wording::worth_listing(*number))) {
      figures += number_figure(*number) + "\n";
      ++plotted;
    } else {
      others.rows.push_back(number_row(*number));
    }
  }
  return tag("div", "figures", figures) +
         folded(plural(others.rows.size(), plotted > 0 || compares ? "more number" : "number"),
                table(others));
}

}  // namespace holdfast::writers::html
