#include "k8shim/gangs/task_groups.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/json_writer.h"
#include "k8shim/gangs/amounts.h"
#include "k8shim/gangs/gang.h"
#include "k8shim/gangs/settings.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/pod_rules.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kDefaultTimeout = absl::Seconds(900);

Json Field(Json group, absl::string_view name) {
  for (const auto& [key, value] : group.Members()) {
    if (absl::EqualsIgnoreCase(key, name)) return value;
  }
  return {};
}

bool IsMapOfText(Json map) {
  return map.is_object() && std::ranges::all_of(map.Members(), [](const auto& it) { return it.second.is_string(); });
}

bool IsListOfObjects(Json list) { return list.is_array() && std::ranges::all_of(list.Items(), &Json::is_object); }

absl::StatusOr<Resources> ReadMinResource(Json map) {
  if (!map.present()) return absl::InvalidArgumentError("minResource is missing");
  absl::StatusOr<QuotaAmounts> amounts = ReadStatedAmounts(map, "minResource");
  if (!amounts.ok()) return amounts.status();
  if (const auto vcore = amounts->extract("vcore"); vcore && !amounts->emplace("cpu", vcore.mapped()).second) {
    return absl::InvalidArgumentError("minResource has both cpu and vcore");
  }
  if (!amounts->emplace("pods", 1).second) return absl::InvalidArgumentError("minResource must not name pods");
  if (amounts->size() > kMaxResources) {
    return absl::InvalidArgumentError(absl::StrCat("minResource may name ", kMaxResources - 1, " resources at most"));
  }
  return ToResources(*amounts);
}

// These fields are those of a pod's spec.
absl::StatusOr<Constraints> ReadRules(Json group, const Labels& labels) {
  const struct {
    const char* name;
    bool (*is_valid)(Json);
    const char* form;
  } fields[] = {{"nodeSelector", IsMapOfText, "a map of strings"},
                {"tolerations", IsListOfObjects, "a list of objects"},
                {"affinity", [](Json value) { return value.is_object(); }, "an object"},
                {"topologySpreadConstraints", IsListOfObjects, "a list of objects"}};
  JsonWriter json;
  json.BeginObject();
  for (const auto& field : fields) {
    const Json value = Field(group, field.name);
    if (!value.present()) continue;
    if (!field.is_valid(value)) return absl::InvalidArgumentError(absl::StrCat(field.name, " must be ", field.form));
    json.Key(field.name).Raw(value.Literal());
  }
  const JsonDocument spec(json.EndObject().Take());
  std::string problem;
  Constraints rules = ReadRulesOfWaitingPod(Json(), spec.root(), labels, problem);
  if (problem.empty()) return rules;
  return absl::InvalidArgumentError(absl::StripSuffix(absl::StripPrefix(problem, "The pod's "), "."));
}

absl::StatusOr<GroupSpec> ReadGroup(Json group) {
  std::string name = Field(group, "name").String();
  if (name.empty()) return absl::InvalidArgumentError("name is missing");
  const Json count = Field(group, "minMember");
  const int64_t min = count.Int();
  if (min < 0 || (min == 0 && (count.is_string() || count.Literal() != "0")))
    return absl::InvalidArgumentError(absl::StrCat("minMember must be a number from 0 to ", kMaxGangSize));
  if (absl::Status size = CheckGangSize("minMember", min); !size.ok()) return size;
  absl::StatusOr<Resources> request = ReadMinResource(Field(group, "minResource"));
  if (!request.ok()) return request.status();
  const Json label_map = Field(group, "labels");
  if (label_map.present() && !IsMapOfText(label_map))
    return absl::InvalidArgumentError("labels must be a map of strings");
  Labels labels = ReadLabels(label_map);
  absl::StatusOr<Constraints> rules = ReadRules(group, labels);
  if (!rules.ok()) return rules.status();
  return GroupSpec{.name = std::move(name),
                   .min = static_cast<uint32_t>(min),
                   .shape = std::make_shared<Shape>(Shape{*std::move(request), *std::move(rules)}),
                   .labels = std::make_shared<Labels>(std::move(labels))};
}

}  // namespace

absl::StatusOr<std::vector<GroupSpec>> ReadTaskGroups(absl::string_view text) {
  const JsonDocument document(text);
  const auto items = document.root().Items();
  if (items.empty() || items.size() > kMaxGangGroups || !IsListOfObjects(document.root())) {
    return absl::InvalidArgumentError(
        absl::StrCat(kTaskGroupsAnnotation, document.root().present() ? " must be" : " is not valid JSON; it must be",
                     " a list of 1 to ", kMaxGangGroups, " objects"));
  }
  std::vector<GroupSpec> groups;
  for (const Json item : items) {
    absl::StatusOr<GroupSpec> group = ReadGroup(item);
    if (group.ok() && std::ranges::find(groups, group->name, &GroupSpec::name) != groups.end()) {
      group = absl::InvalidArgumentError(absl::StrCat("name ", Quoted(group->name), " is taken"));
    }
    if (!group.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("in group ", groups.size() + 1, " of ", kTaskGroupsAnnotation, ", ", group.status().message()));
    }
    groups.push_back(*std::move(group));
  }
  return groups;
}

void ApplyPolicyParameters(absl::string_view text, GangSpec& spec) {
  spec.wait_timeout = kDefaultTimeout;
  for (absl::string_view parameter : absl::StrSplit(text, absl::ByAnyChar(" \t\n"))) {
    if (parameter == "gangSchedulingStyle=Hard") spec.fails_on_timeout = true;
    int64_t seconds = 0;
    if (absl::ConsumePrefix(&parameter, "placeholderTimeoutInSeconds=") && absl::SimpleAtoi(parameter, &seconds) &&
        seconds > 0) {
      spec.wait_timeout = std::min(absl::Seconds(seconds), kLongestTimeout);
    }
  }
  spec.claim_timeout = spec.wait_timeout;
}

}  // namespace berth::k8shim
