#include "core/config/read_properties.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"

namespace berth {
namespace {

using Preemption = QueuePolicy::Preemption;

constexpr absl::string_view kPriorityPolicy = "priority.policy";
constexpr absl::string_view kPriorityOffset = "priority.offset";
constexpr absl::string_view kPreemptionPolicy = "preemption.policy";
// Adding it to a time cannot overflow.
constexpr absl::Duration kLongestDelay = absl::Hours(24 * 365 * 100);

bool SetChoice(absl::string_view text, absl::string_view yes, absl::string_view no, bool& choice) {
  if (!absl::EqualsIgnoreCase(text, yes) && !absl::EqualsIgnoreCase(text, no)) return false;
  choice = absl::EqualsIgnoreCase(text, yes);
  return true;
}

bool SetDelay(absl::string_view text, Nanos least, Nanos& delay) {
  absl::Duration duration;
  const std::string ascii = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"\u00b5", "u"}, {"\u03bc", "u"}});
  if (!absl::ParseDuration(ascii, &duration) || duration < absl::Nanoseconds(least)) return false;
  if (duration == absl::InfiniteDuration()) return false;
  delay = absl::ToInt64Nanoseconds(std::min(duration, kLongestDelay));
  return true;
}

struct Property {
  absl::string_view key;
  absl::string_view values;
  // Leaves the policy alone and returns false if the value is bad. Null for a property that has no effect.
  bool (*set)(absl::string_view text, QueuePolicy& policy) = nullptr;
};

constexpr Property kProperties[] = {
    {"application.sort.policy", "fifo or fair, in lower case",
     [](absl::string_view text, QueuePolicy& policy) {
       policy.fair_applications = text == "fair";
       return text == "fair" || text == "fifo" || text == "stateaware";
     }},
    {"application.sort.priority", "enabled or disabled",
     [](absl::string_view text, QueuePolicy& policy) {
       return SetChoice(text, "enabled", "disabled", policy.priority_first);
     }},
    {kPriorityPolicy, "default or fence",
     [](absl::string_view text, QueuePolicy& policy) {
       return SetChoice(text, "fence", "default", policy.priority_fence);
     }},
    {kPriorityOffset, "a whole number of 32 bits",
     [](absl::string_view text, QueuePolicy& policy) {
       int32_t offset = 0;
       if (!absl::SimpleAtoi(text, &offset)) return false;
       policy.priority_offset = offset;
       return true;
     }},
    {kPreemptionPolicy, "default, fence or disabled",
     [](absl::string_view text, QueuePolicy& policy) {
       if (absl::EqualsIgnoreCase(text, "fence")) policy.preemption = Preemption::kFence;
       if (absl::EqualsIgnoreCase(text, "disabled")) policy.preemption = Preemption::kDisabled;
       return policy.preemption != Preemption::kDefault || absl::EqualsIgnoreCase(text, "default");
     }},
    {kPriorityPreemptionProperty, "enabled or disabled",
     [](absl::string_view text, QueuePolicy& policy) {
       return SetChoice(text, "enabled", "disabled", policy.priority_preemption);
     }},
    {"preemption.delay", "a positive duration such as 45s or 1h30m",
     [](absl::string_view text, QueuePolicy& policy) { return SetDelay(text, 1, policy.preemption_delay); }},
    {"quota.preemption.delay", "a duration such as 45s or 1h30m",
     [](absl::string_view text, QueuePolicy& policy) { return SetDelay(text, 0, policy.quota_preemption_delay); }},
    {"migration.enabled", "true or false",
     [](absl::string_view text, QueuePolicy& policy) { return SetChoice(text, "true", "false", policy.migration); }},
    {"application.unschedasks.backoff"},
    {"application.unschedasks.backoff.delay"},
};

void WarnAbout(const Field& item) {
  const Property* property = std::ranges::find(kProperties, item.key(), &Property::key);
  if (property == std::end(kProperties)) {
    std::vector<absl::string_view> keys;
    for (const Property& known : kProperties) keys.push_back(known.key);
    const std::optional<absl::string_view> meant = Nearest(item.key(), keys);
    item.Warn(absl::StrCat("unknown property, kept without effect",
                           meant ? absl::StrCat("; did you mean \"", *meant, "\"?") : ""));
  } else if (property->set == nullptr) {
    item.Warn("has no effect: an ask that fits nowhere is set aside until something changes, and needs no backoff");
  } else if (QueuePolicy unused; !property->set(item.text(), unused)) {
    item.Warn(absl::StrCat(Quoted(item.text()), " is not ", property->values, "; the default applies"));
  }
}

}  // namespace

void ReadProperties(const Field& field, const QueueSettings& parent, QueueSettings& settings) {
  TextMap& properties = settings.properties;
  properties = parent.properties;
  properties.erase(std::string(kPriorityPolicy));
  properties.erase(std::string(kPriorityOffset));
  if (parent.policy.preemption != Preemption::kDisabled) properties.erase(std::string(kPreemptionPolicy));
  for (const Field& item : field.Items()) {
    WarnAbout(item);
    properties[std::string(item.key())] = std::string(item.text());
  }
  for (const Property& property : kProperties) {
    const auto value = properties.find(std::string(property.key));
    if (value != properties.end() && property.set != nullptr) property.set(value->second, settings.policy);
  }
}

}  // namespace berth
