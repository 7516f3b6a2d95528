// The keys of `kind: bench`.
#include <holdfast/checks/bench/check.hpp>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/adapters/adapter.hpp>

namespace holdfast::checks::bench {
namespace {

std::optional<numbers::Quantity> read_threshold(const config::Value& value) {
  const auto text = value.text();
  if (!text) return std::nullopt;
  const auto threshold = parse_threshold(*text);
  if (threshold) return *threshold;
  value.error(threshold.error());
  return std::nullopt;
}

Hold read_hold(const config::Value& entry) {
  config::Fields fields = entry.fields();
  Hold hold{.key = entry.key(),
            .place = entry.place(),
            .max = fields["max"].quantity(),
            .min = fields["min"].quantity(),
            .spread = fields["spread"].fraction(),
            .regress = read_threshold(fields["regress"]),
            .ratio = fields["ratio"].texts(),
            .match = fields["match"].regex(),
            .size = fields["size"].text().value_or("")};
  if (const auto better = fields["better"].choice({"lower", "higher"}))
    hold.better = *better == "lower" ? numbers::Better::lower : numbers::Better::higher;
  if (const auto given = fields["rule_out"].fraction()) {
    const auto checked = checked_rule_out(*given, hold.regress);
    checked ? void(hold.rule_out = *checked) : fields["rule_out"].error(checked.error());
  }

  if (fields["ratio"] && (hold.ratio.size() != 2 || hold.ratio[0] == hold.ratio[1]))
    fields["ratio"].error("expected the names of two numbers, such as [slow, fast]");
  if ((hold.ratio.empty() ? 0 : 1) + (hold.match ? 1 : 0) + (hold.size.empty() ? 0 : 1) > 1)
    entry.error("only one of ratio, match and size can define a number");
  if (hold.min && hold.max &&
      numbers::convert(hold.min->value, hold.min->unit, hold.max->unit) > hold.max->value)
    entry.error("min is above max, so this could never hold");
  return hold;
}

Accept read_accept(const config::Value& item) {
  config::Fields fields = item.fields();
  return {.number = fields.require("number").text().value_or(""),
          .up_to = read_threshold(fields.require("up_to")).value_or(numbers::Quantity{}),
          .reason = fields.require("reason").text().value_or(""),
          .place = item.place()};
}

void read_harness(Spec& spec, const config::Value& harness) {
  if (!harness.is_map()) {
    spec.harness = harness.choice(harness_choices()).value_or("");
    return;
  }
  auto fields = harness.fields();
  const auto words = [](const config::Value& value, std::string_view one, std::string_view other) {
    const std::string text = join(value.texts(), " ");
    if (!text.empty() && !contains(text, one) && !contains(text, other))
      value.error(
          std::string("expected ").append(one).append(" or ").append(other).append(" in one of the words"));
    return value.texts();
  };
  spec.harness_template = {fields.require("list").texts(),
                           words(fields.require("select"), "{name}", "{pattern}"),
                           words(fields["time"], "{seconds}", "{milliseconds}")};
}

}  // namespace

std::unique_ptr<Check> read(Common common, config::Fields& fields) {
  Spec spec{.common = std::move(common)};
  spec.runs = fields["runs"].integer(2, most_runs).value_or(spec.runs);
  spec.warmup = fields["warmup"].integer(0, most_runs).value_or(spec.warmup);
  spec.tolerance = fields["tolerance"].fraction().value_or(spec.tolerance);
  spec.ignore = fields["ignore"].regexes();
  spec.reading = {.from = fields["from"].regex(),
                  .drop = fields["drop"].regexes(),
                  .format = fields["format"].choice(numbers::format_names()).value_or("")};
  if (const auto mark = fields["decimal_mark"].choice({"point", "comma"}))
    spec.reading.decimal_mark = *mark == "comma" ? numbers::DecimalMark::comma : numbers::DecimalMark::point;
  spec.report = fields["report"].text().value_or("");
  spec.max_runs = fields["max_runs"].integer(2, most_runs).value_or(spec.max_runs);
  spec.budget = fields["budget"].duration().value_or(spec.budget);
  spec.overlay = fields["overlay"].texts();
  read_harness(spec, fields["harness"]);
  if (const auto text = fields["pairing"].text()) {
    const auto pairing = parse_pairing(*text);
    pairing ? void(spec.pairing = *pairing) : fields["pairing"].error(pairing.error());
  }
  for (const auto& entry : fields["hold"].entries()) spec.holds.push_back(read_hold(entry));
  for (const auto& item : fields["accept"].items()) spec.accepts.push_back(read_accept(item));
  return std::make_unique<BenchCheck>(std::move(spec));
}

}  // namespace holdfast::checks::bench
