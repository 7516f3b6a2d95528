// A shard's observations as JSON. Only `merge` reads it, so rows are compact arrays.
#include <holdfast/base/json.hpp>
#include <holdfast/checks/flake/observations.hpp>

namespace holdfast::checks::flake {
namespace {

// Each type's fields are listed once, for writing and for reading.
template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

auto fields_of(Is<Place> auto& x) { return std::tie(x.file, x.line, x.column); }
auto fields_of(Is<report::Shard> auto& x) { return std::tie(x.index, x.count); }
auto fields_of(Is<RunSet> auto& x) {
  return std::tie(x.count, x.first, x.last, x.odd, x.first_seed, x.fingerprint);
}
auto fields_of(Is<Occurrence> auto& x) { return std::tie(x.runs, x.message, x.detail); }
auto fields_of(Is<Quarantined> auto& x) { return std::tie(x.test, x.until, x.reason, x.max_rate, x.place); }
auto fields_of(Is<TestTally> auto& x) {
  return std::tie(x.name.id, x.position, x.passed, x.failed, x.skipped, x.present, x.present_in_green,
                  x.failing, x.failures, x.history, x.place, x.crashed, x.through_subtests, x.repeated);
}
auto fields_of(Is<Observations> auto& x) {
  return std::tie(x.runs, x.extra_runs, x.reported, x.green, x.failing, x.unreported, x.statuses,
                  x.unaccounted, x.problems, x.tests, x.today, x.seed, x.shard, x.runner, x.shuffled,
                  x.new_tests, x.stale_reports);
}
auto fields_of(Is<Spec> auto& x) {
  return std::tie(x.common.configured, x.runs, x.jobs, x.budget, x.quarantine);
}

template <typename T>
concept Record = requires(T& value) {
  fields_of(value);
};

struct Encoder {
  static Json write(const auto& value) { return value; }
  /// As text, since tools that pass JSON through doubles would round it.
  static Json write(const std::uint64_t& value) { return std::to_string(value); }
  static Json write(const Date& value) { return format_date(value); }
  static Json write(const Seconds& value) { return value.count(); }
  template <typename T>
  static Json write(const std::optional<T>& value) {
    return value ? write(*value) : Json();
  }
  template <typename T>
  static Json write(const std::vector<T>& values) {
    Json list = Json::array();
    for (const auto& value : values) list.push_back(write(value));
    return list;
  }
  static Json write(const Occurrences& values) {
    Json object = Json::object();
    for (const auto& [key, value] : values) object[key] = write(value);
    return object;
  }
  static Json write(const Record auto& value) {
    return std::apply([](const auto&... field) { return Json::array({write(field)...}); }, fields_of(value));
  }
};

struct Decoder {
  static void read(const Json& json, auto& value) { json.get_to(value); }
  static void read(const Json& json, std::uint64_t& value) { value = std::stoull(json.get<std::string>()); }
  static void read(const Json& json, Date& value) { value = *parse_date(json.get<std::string>()); }
  static void read(const Json& json, Seconds& value) { value = Seconds(json.get<double>()); }
  template <typename T>
  static void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) read(json, value.emplace());
  }
  template <typename T>
  static void read(const Json& json, std::vector<T>& values) {
    for (const auto& item : json) read(item, values.emplace_back());
  }
  static void read(const Json& json, Occurrences& values) {
    for (const auto& item : json.items()) read(item.value(), values[item.key()]);
  }
  static void read(const Json& json, Record auto& value) {
    std::size_t index = 0;
    // The first release wrote a test's row without its last two fields.
    constexpr std::size_t shortest_test_row = 12;
    const bool is_short =
        Is<std::remove_reference_t<decltype(value)>, TestTally> && json.size() == shortest_test_row;
    const auto read_next = [&](auto& field) {
      if (!is_short || index < shortest_test_row) read(json.at(index++), field);
    };
    std::apply([&](auto&... field) { (read_next(field), ...); }, fields_of(value));
  }
};

}  // namespace

std::string write_part(const Spec& spec, const Observations& seen) {
  return dump_json({{"spec", Encoder::write(spec)}, {"seen", Encoder::write(seen)}}, -1);
}

Result<std::pair<Spec, Observations>> read_part(std::string_view text) {
  std::pair<Spec, Observations> part;
  try {
    const Json json = *parse_json(text);
    Decoder::read(json.at("spec"), part.first);
    Decoder::read(json.at("seen"), part.second);
  } catch (const std::exception& error) {
    return Failure{std::string("a shard's observations are damaged: ") + error.what()};
  }
  return part;
}

}  // namespace holdfast::checks::flake
