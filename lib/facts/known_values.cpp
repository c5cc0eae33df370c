#include <jscan/analysis/known_values.hpp>

#include <algorithm>

#include <jscan/analysis/taint.hpp>

#include "facts/taint/properties.hpp"

namespace jscan {
namespace {

constexpr Trait kReadsSetting{"reads-setting"};
constexpr Trait kRecodes{"recodes"};
constexpr Trait kOnlyReads{"only-reads"};
constexpr MethodPattern kLoad{"java.util.Properties+#load"};
constexpr MethodPattern kOpenAddress{"java.net.URL#openStream()"};
constexpr int kDeepest = 4;
constexpr int kMostEvaluations = 4;
constexpr std::size_t kMostBranches = 8;

std::vector<Origin> few_origins(ir::Value value, const Facts& facts) {
  std::vector<Origin> origins = origins_of(value, facts);
  if (origins.size() > kMostBranches) origins.erase(origins.begin() + kMostBranches, origins.end());
  return origins;
}

std::optional<std::string> only_literal(ir::Value value, const Facts& facts) {
  const std::vector<Origin> origins = origins_of(value, facts);
  const auto text = origins.size() == 1 ? origins[0].value.string() : std::nullopt;
  return text ? std::optional(std::string(*text)) : std::nullopt;
}

/// The path of the resource behind a stream, a reader around one, or a bundle.
std::optional<std::string> resource_behind(ir::Value stream, const Facts& facts, int depth = 0) {
  const std::vector<Origin> origins = origins_of(stream, facts);
  const auto call = origins.size() == 1 ? origins[0].value.call() : std::nullopt;
  if (!call || depth == kDeepest) return std::nullopt;
  if (call->matches(kOpenAddress)) return resource_behind(call->operand(0), facts, depth + 1);
  if (call->argument_count() == 0) return std::nullopt;
  if (call->is_constructor()) return resource_behind(call->argument(0), facts, depth + 1);
  const std::optional<std::string> name = only_literal(call->argument(0), facts);
  const Class* anchor = call->operand(0).class_literal().value_or(call->method().owner().type()).resolved();
  return name && anchor != nullptr ? taint::resource_named(call->callee(), *name, *anchor) : std::nullopt;
}

/// The paths of the resources that were loaded into `settings`, in that order.
std::vector<std::string> resources_in(ir::Value settings, const Facts& facts) {
  std::vector<std::string> paths;
  for (const Origin& origin : few_origins(settings, facts)) {
    std::vector<ir::Value> streams;
    if (origin.value.is<ir::Call>()) streams.push_back(origin.value);
    for (const Arrival& arrival : journey_of(origin.value, facts).arrivals) {
      const auto call = arrival.node.as<ir::Call>();
      if (call && call->matches(kLoad) && call->operand_count() == 2) streams.push_back(call->operand(1));
    }
    for (const ir::Value stream : streams) {
      if (auto path = resource_behind(stream, facts)) paths.push_back(std::move(*path));
    }
  }
  return paths;
}

std::optional<KnownString> setting_read_by(const Origin& origin, const Facts& facts) {
  const ir::Call call = *origin.value.call();
  // In a helper that reads any setting, the key and the default are those of the call at hand.
  const auto literal = [&](std::size_t position) {
    const ir::Value argument = call.argument(position);
    const bool is_passed = argument.is<ir::Parameter>() && origin.entered_by;
    return only_literal(is_passed ? origin.entered_by->operand(argument.id()) : argument, facts);
  };
  const std::optional<std::string> key = literal(0);
  std::vector<std::string> paths;
  if (key && !call.is_static()) paths = resources_in(call.operand(0), facts);
  std::optional<KnownString> found;
  bool is_read = false;
  taint::Resources resources(facts.program());
  for (const std::string& path : paths) {
    const taint::Properties* file = resources.find(path, call.method().owner());
    is_read = file != nullptr;
    if (is_read && file->contains(*key)) found = {file->at(*key), origin};
  }
  if (found) return found;
  const std::optional<std::string> fallback = call.argument_count() > 1 ? literal(1) : std::nullopt;
  // The code itself may have put the setting there.
  if (!call.is_static() && call.operand(0).is<ir::New>() && paths.empty()) {
    const std::vector<std::string> put = possible_strings(origin.value, facts);
    if (!put.empty() && put.back() != fallback) return KnownString{put.back(), origin};
  }
  return fallback ? std::optional(KnownString{*fallback, {origin.value, !is_read}}) : std::nullopt;
}

bool is_setting(const Origin& origin) { return origin.value.is_result_of(kReadsSetting); }

bool may_change(const Arrival& arrival, const Facts& facts) {
  if (const auto store = arrival.node.as<ir::ArrayStore>())
    return arrival.operand != 0 || !store->stored().is_constant();
  if (!arrival.escapes() || arrival.has(kRecodes) || arrival.has(kOnlyReads)) return false;
  const auto call = arrival.node.as<ir::Call>();
  if (!call) return true;
  const Summary summary = facts.summary(*call);
  return summary.may(Effect::kModifies, arrival.operand) || summary.may(Effect::kKeeps, arrival.operand);
}

bool stays_as_it_is(ir::Value value, const Facts& facts) {
  if (!value.type().is_array()) return true;
  const Journey journey = journey_of(value, facts);
  return journey.is_complete && !journey.find([&](const Arrival& arrival) { return may_change(arrival, facts); });
}

std::optional<ir::Value> recoded_operand(ir::Value value) {
  const auto call = value.call();
  for (std::size_t i = 0; call && i < call->operand_count(); ++i) {
    if (Arrival{*call, i}.has(kRecodes)) return call->operand(i);
  }
  return std::nullopt;
}

std::optional<Origin> fixed_content(ir::Value value, const Facts& facts, int depth) {
  const std::vector<Origin> origins = few_origins(value, facts);
  for (const Origin& origin : origins) {
    const auto array = origin.value.as<ir::NewArray>();
    // Beside real content, a blank array is a stand-in, as for trying an algorithm out.
    if (array && origins.size() > 1 && !array->elements()) continue;
    const bool is_written = array ? array->length().integer() != 0 : !origin.value.string().value_or("").empty();
    if (is_written && stays_as_it_is(origin.value, facts)) return origin;
    const auto input = recoded_operand(origin.value);
    if (!input || depth == kDeepest) continue;
    const std::optional<Origin> found = fixed_content(*input, facts, depth + 1);
    if (found && stays_as_it_is(origin.value, facts)) {
      return Origin{found->value, found->is_replaceable || origin.is_replaceable};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<KnownString> known_strings(ir::Value value, const Facts& facts) {
  const std::vector<Origin> origins = origins_of(value, facts);
  std::vector<KnownString> known;
  // Constants may decide between the origins, which only running the code shows.
  const bool is_choice = origins.size() > 1 && (value.is<ir::Phi>() || value.is<ir::Call>());
  if (is_choice && std::none_of(origins.begin(), origins.end(), is_setting)) {
    for (std::string& text : possible_strings(value, facts)) known.push_back({std::move(text), {value}});
    if (!known.empty()) return known;
  }
  int evaluations = 0;
  for (const Origin& origin : origins) {
    if (const auto literal = origin.value.string()) {
      known.push_back({std::string(*literal), origin});
    } else if (is_setting(origin)) {
      if (auto setting = setting_read_by(origin, facts)) known.push_back(std::move(*setting));
    } else if (!origin.value.is<ir::Parameter>() && ++evaluations <= kMostEvaluations) {
      for (std::string& text : possible_strings(origin.value, facts)) known.push_back({std::move(text), origin});
    }
  }
  return known;
}

std::optional<Origin> fixed_content(ir::Value value, const Facts& facts) { return fixed_content(value, facts, 0); }

}  // namespace jscan
