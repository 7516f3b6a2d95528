#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::html {
namespace {

constexpr std::size_t samples_drawn = 1000;

/// Small enough that the distance between two such values is finite.
bool drawable(double value) { return std::abs(value) < 1e300; }

/// Maps values onto the stretch from `start` to `end` of the drawing.
class Axis {
 public:
  /// It spans at least a tenth of the values' size: zooming in further would make a steady number look wild.
  Axis(std::vector<double> values, double start, double end) : start_(start), end_(end) {
    std::erase_if(values, [](double value) { return !drawable(value); });
    if (values.empty()) values.push_back(0);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const double size = std::max(std::abs(*least), std::abs(*most));
    const double span = 1.3 * std::max(*most - *least, size > 1e-290 ? size / 10 : 1);
    low_ = (*least + *most - span) / 2;
    high_ = low_ + span;
    never_negative_ = *least >= 0;
  }

  double at(double value) const {
    return start_ + (end_ - start_) * std::clamp((value - low_) / (high_ - low_), 0.0, 1.0);
  }

  /// Two to five round values.
  std::vector<double> ticks() const {
    const double rough = (high_ - low_) / 5;
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    std::vector<double> values;
    for (auto n = std::llround(std::ceil(low_ / step)); static_cast<double>(n) * step <= high_; ++n) {
      if (n >= 0 || !never_negative_) values.push_back(static_cast<double>(n) * step);
    }
    return values;
  }

 private:
  double start_;
  double end_;
  double low_ = 0;
  double high_ = 0;
  bool never_negative_ = false;
};

/// Short enough for the plot's margin: "37.5", "1.25M".
std::string tick_label(double value) {
  constexpr std::array suffixes{"", "k", "M", "G", "T"};
  std::size_t scale = 0;
  for (; std::abs(value) >= (scale == 0 ? 1e4 : 1e3) && scale + 1 < suffixes.size(); ++scale) value /= 1000;
  return fmt::format("{:.4g}{}", value, suffixes.at(scale));
}

std::string svg(std::string_view kind, int height, std::string_view description, std::string_view body) {
  return fmt::format(
      R"(<div class="plot {}"><svg width="100%" height="{}" role="img" aria-label="{}">{}</svg></div>)", kind,
      height, text(description, 400), body);
}

std::string level_line(std::string_view kind, double y) {
  return fmt::format(R"(<line class="{0}" x2="100%" y1="{1:.1f}" y2="{1:.1f}"/>)", kind, y);
}

/// A dashed line, with the side that breaks the limit shaded as far as `edge`.
std::string limit_mark(std::string_view label, double y, double edge) {
  return fmt::format(R"(<rect class="zone" width="100%" y="{:.1f}" height="{:.1f}"/>{})"
                     R"(<text class="limit end" x="100%" dx="-4" y="{:.1f}">{}</text>)",
                     std::min(y, edge), std::abs(y - edge), level_line("limit", y), edge < y ? y - 3 : y + 11,
                     text(label, 60));
}

std::string dots(std::string_view side, const std::vector<double>& samples, std::size_t runs,
                 const Axis& axis, const std::string& unit) {
  std::string group = fmt::format(R"(<g class="{}">)", side);
  for (std::size_t i = 0; i < std::min(samples.size(), runs); ++i) {
    if (!drawable(samples[i])) continue;
    group +=
        fmt::format(R"(<circle cx="{:.2f}%" cy="{:.1f}" r="{}"><title>{}run {}: {}</title></circle>)",
                    2 + 96 * (static_cast<double>(i) + 0.5) / static_cast<double>(runs), axis.at(samples[i]),
                    runs > 120  ? 1.7
                    : runs > 40 ? 2.4
                                : 3.4,
                    side == "base" ? "base, " : "", i + 1, text(wording::quantity(samples[i], unit), 60));
  }
  return group + "</g>";
}

std::string upright_line(std::string_view kind, double x, int top, int bottom) {
  return fmt::format(R"(<line class="{0}" x1="{1:.2f}%" x2="{1:.2f}%" y1="{2}" y2="{3}"/>)", kind, x, top,
                     bottom);
}

}  // namespace

std::string samples_plot(const report::Number& number) {
  constexpr int bottom = 124;
  const auto base = number.comparison ? number.comparison->base_samples : std::vector<double>();
  const auto runs = std::min(std::max(number.samples.size(), base.size()), samples_drawn);
  if (runs == 0) return "";
  const std::array limits{std::tuple("max", number.max_limit, 0),
                          std::tuple("min", number.min_limit, bottom)};

  auto values = number.samples;
  values.insert(values.end(), base.begin(), base.end());
  for (const auto& limit : limits) values.push_back(std::get<1>(limit).value_or(number.median));
  const double divisor = wording::scale_for(number.median, number.unit).divisor;
  const Axis axis(std::move(values), bottom, 0);

  std::string body;
  for (const double tick : axis.ticks()) {
    body += fmt::format(R"({}<text class="end" x="-6" y="{:.1f}">{}</text>)",
                        level_line("grid", axis.at(tick)), axis.at(tick) + 4, tick_label(tick / divisor));
  }
  if (drawable(number.median)) body += level_line("median", axis.at(number.median));
  body += dots("base", base, runs, axis, number.unit) + dots("head", number.samples, runs, axis, number.unit);
  for (const auto& [word, limit, edge] : limits) {
    if (!limit || !drawable(*limit)) continue;
    body +=
        limit_mark(fmt::format("{} {}", word, wording::quantity(*limit, number.unit)), axis.at(*limit), edge);
  }
  body += fmt::format(R"({0}<text y="{1}">run 1</text><text class="end" x="100%" y="{1}">{2}{3}</text>)"
                      R"(<text class="middle" x="50%" y="{1}">{4}— median</text>)",
                      level_line("axis", bottom), bottom + 15, runs,
                      number.samples.size() > runs ? fmt::format(" of {}", number.samples.size()) : "",
                      base.empty() ? "" : "○ base\u2003● head\u2003");
  return svg("samples", bottom + 20,
             fmt::format("{}, from {}", plural(number.samples.size(), "sample"), wording::range(number)),
             body);
}

std::string change_plot(const report::Comparison& comparison) {
  constexpr int top = 16;
  constexpr int bottom = 48;
  constexpr int middle = (top + bottom) / 2;
  if (!drawable(comparison.change) || !drawable(comparison.threshold)) return "";
  const auto bound = [](std::optional<double> end) { return end && drawable(*end) ? end : std::nullopt; };
  const auto low = bound(comparison.low);
  const auto high = bound(comparison.high);
  const Axis axis({-0.01, 0.01, comparison.threshold, comparison.change, low.value_or(0), high.value_or(0)},
                  0, 100);

  const double threshold = axis.at(comparison.threshold);
  std::string body = fmt::format(R"(<rect class="zone" x="{:.2f}%" width="{:.2f}%" y="{}" height="{}"/>)",
                                 threshold, 100 - threshold, top, bottom - top);
  for (const double tick : axis.ticks()) {
    body += fmt::format(R"({}<text class="middle" x="{:.2f}%" y="{}">{}{}%</text>)",
                        upright_line(tick == 0 ? "axis" : "grid", axis.at(tick), top, bottom), axis.at(tick),
                        bottom + 14, tick > 0 ? "+" : "", tick_label(tick * 100));
  }
  body += fmt::format(R"({}<text class="limit middle" x="{:.2f}%" y="{}">limit: {}</text>)",
                      upright_line("limit", threshold, top, bottom), threshold, top - 4,
                      wording::change(comparison.threshold));
  body += fmt::format(R"(<text class="end" x="-3" y="{}">change</text>)", middle + 4);
  body += fmt::format(R"(<line class="interval{0}" x1="{1:.2f}%" x2="{2:.2f}%" y1="{3}" y2="{3}"/>)"
                      R"(<circle class="estimate" cx="{4:.2f}%" cy="{3}" r="5.5"/>)",
                      low && high ? "" : " open", low ? axis.at(*low) : 0, high ? axis.at(*high) : 100,
                      middle, axis.at(comparison.change));
  return svg("change", bottom + 18,
             fmt::format("{} ({}); {} is allowed", wording::change(comparison.change),
                         wording::interval(comparison), percent(comparison.threshold)),
             body);
}

std::string history_plot(std::string_view history, std::size_t columns) {
  // A shape for each letter, in a cell 14 wide and 16 high, so that none is told by its colour alone.
  constexpr std::array shapes{std::pair('p', "m1 5h12v6h-12z"), std::pair('f', "m1 0h12v16h-12z"),
                              std::pair('r', "m1 16l6-16l6 16z"), std::pair('s', "m3 7h8v2h-8z")};
  const auto path = [&](std::string_view kind, char letter, std::string_view shape) {
    std::string data;
    for (std::size_t i = 0; i < std::min(history.size(), columns); ++i) {
      if (history[i] == letter) data += fmt::format("M{} 0{}", i * 14, shape);
    }
    return data.empty() ? data : fmt::format(R"(<path class="{}" d="{}"/>)", kind, data);
  };
  std::string body;
  for (const auto& [letter, shape] : shapes) body += path(std::string(1, letter), letter, shape);
  if (columns <= 50) body += path("cross", 'f', "m4 5l6 6m0-6l-6 6");
  return fmt::format(
      R"(<svg class="runs" viewBox="0 0 {0} 16" width="{0}" height="16" preserveAspectRatio="none" )"
      R"(aria-hidden="true">{1}</svg>)",
      columns * 14, body);
}

}  // namespace holdfast::writers::html
