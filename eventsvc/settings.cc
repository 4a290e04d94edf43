#include "eventsvc/settings.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace berth::events {
namespace {

struct Count {
  const char* key;
  uint64_t Settings::* value;
  uint64_t most;
  bool zero_means_default;
};

constexpr Count kCounts[] = {
    {"event.ringBufferCapacity", &Settings::capacity, 100'000'000, true},
    {"event.RESTResponseSize", &Settings::page_size, 100'000, true},
    {"event.maxStreams", &Settings::max_streams, kMostStreams, false},
    {"event.maxStreamsPerHost", &Settings::max_streams_per_host, kMostStreams, false},
};

// Returns what is wrong, or nothing.
std::string Read(const std::string& key, const std::string& text, Settings& settings) {
  if (key == "event.trackingEnabled")
    return absl::SimpleAtob(text, &settings.enabled) ? "" : "it must be true or false";
  if (key == "event.maxAge") {
    absl::Duration age;
    if (!absl::ParseDuration(text, &age) || age < absl::ZeroDuration())
      return "it must be a duration such as 90m or 72h";
    settings.max_age = age == absl::ZeroDuration() ? absl::InfiniteDuration() : age;
    return "";
  }
  std::string known = "event.trackingEnabled, event.maxAge";
  for (const Count& count : kCounts) {
    absl::StrAppend(&known, ", ", count.key);
    if (key != count.key) continue;
    uint64_t number = 0;
    if (!absl::SimpleAtoi(text, &number) || number > count.most)
      return absl::StrCat("it must be a whole number from 0 to ", count.most);
    if (number != 0 || !count.zero_means_default) settings.*count.value = number;
    return "";
  }
  // It sizes a buffer of YuniKorn's that Berth does not have.
  return key == "event.requestCapacity" ? "" : "the keys are " + known;
}

}  // namespace

Settings ReadSettings(const std::map<std::string, std::string>& values, std::vector<std::string>& warnings) {
  Settings settings;
  for (const auto& [key, text] : values) {
    if (!key.starts_with("event.")) continue;
    const std::string problem = Read(key, std::string(absl::StripAsciiWhitespace(text)), settings);
    if (!problem.empty()) warnings.push_back(absl::StrCat(key, " is ignored: ", problem));
  }
  return settings;
}

}  // namespace berth::events
