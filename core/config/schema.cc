#include "core/config/schema.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace berth {
namespace {

using enum SchemaKey::Type;
using enum SchemaKey::Shown;
using Kind = YamlNode::Kind;

constexpr SchemaKey kDocumentKeys[] = {
    {"partitions", "Partitions", kSectionList, kAlways, Section::kPartition},
    {"checksum", "Checksum", kText},
};
constexpr SchemaKey kPartitionKeys[] = {
    {"name", "Name", kText, kAlways},
    {"queues", "Queues", kSectionList, kAlways, Section::kQueue},
    {"placementrules", "PlacementRules", kSectionList, kUnlessZero, Section::kRule},
    {"limits", "Limits", kSectionList, kUnlessZero, Section::kLimit},
    {"preemption", "Preemption", kSection, kAlways, Section::kPreemption},
    {"nodesortpolicy", "NodeSortPolicy", kSection, kAlways, Section::kNodeSort},
    {"usergroupresolver", "UserGroupResolver", kSection, kAlways, Section::kResolver},
};
constexpr SchemaKey kQueueKeys[] = {
    {"name", "Name", kText, kAlways},
    {"parent", "Parent", kFlag},
    {"resources", "Resources", kSection, kAlways, Section::kResources},
    {"maxapplications", "MaxApplications", kCount},
    {"properties", "Properties", kTextMap},
    {"adminacl", "AdminACL", kText},
    {"submitacl", "SubmitACL", kText},
    {"childtemplate", "ChildTemplate", kSection, kAlways, Section::kTemplate},
    {"queues", "Queues", kSectionList, kUnlessZero, Section::kQueue},
    {"limits", "Limits", kSectionList, kUnlessZero, Section::kLimit},
};
constexpr SchemaKey kResourcesKeys[] = {
    {"guaranteed", "Guaranteed", kTextMap},
    {"max", "Max", kTextMap},
};
constexpr SchemaKey kTemplateKeys[] = {
    {"maxapplications", "MaxApplications", kCount},
    {"properties", "Properties", kTextMap},
    {"resources", "Resources", kSection, kAlways, Section::kResources},
};
constexpr SchemaKey kLimitKeys[] = {
    {"limit", "Limit", kText, kAlways},
    {"users", "Users", kTextList},
    {"groups", "Groups", kTextList},
    {"maxresources", "MaxResources", kTextMap},
    {"maxapplications", "MaxApplications", kCount},
};
constexpr SchemaKey kRuleKeys[] = {
    {"name", "Name", kText, kAlways},
    {"create", "Create", kFlag},
    {"filter", "Filter", kSection, kAlways, Section::kFilter},
    {"parent", "Parent", kSection, kUnlessZero, Section::kRule},
    {"value", "Value", kText},
};
constexpr SchemaKey kFilterKeys[] = {
    {"type", "Type", kText, kAlways},
    {"users", "Users", kTextList},
    {"groups", "Groups", kTextList},
};
constexpr SchemaKey kNodeSortKeys[] = {
    {"type", "Type", kText, kAlways},
    {"resourceweights", "ResourceWeights", kWeights},
};
constexpr SchemaKey kPreemptionKeys[] = {
    {"enabled", "Enabled", kFlag, kIfSet},
    {"quotapreemptionenabled", "QuotaPreemptionEnabled", kFlag, kIfSet},
};
constexpr SchemaKey kResolverKeys[] = {
    {"type", "type", kText},
};

absl::string_view NameOf(Kind kind) {
  switch (kind) {
    case Kind::kNull:
      return "nothing";
    case Kind::kScalar:
      return "a single value";
    case Kind::kList:
      return "a list";
    case Kind::kMap:
      return "a map of keys and values";
  }
  return "";
}

bool Expect(const Field& field, Kind kind) {
  if (field.kind() == kind) return true;
  const std::string found = field.kind() == Kind::kScalar ? Quoted(field.text()) : std::string(NameOf(field.kind()));
  field.Fail(absl::StrCat("expected ", NameOf(kind), ", found ", found));
  return false;
}

void CheckValue(const Field& field, const SchemaKey& key) {
  switch (key.type) {
    case kText:
      Expect(field, Kind::kScalar);
      break;
    case kFlag:
      if (Expect(field, Kind::kScalar)) field.Flag();
      break;
    case kCount:
      if (Expect(field, Kind::kScalar)) field.Count();
      break;
    case kTextList:
    case kTextMap:
    case kWeights:
      if (!Expect(field, key.type == kTextList ? Kind::kList : Kind::kMap)) break;
      for (const Field& item : field.Items()) {
        if (item.present()) Expect(item, Kind::kScalar);
      }
      break;
    case kSection:
      CheckSchema(field, key.section);
      break;
    case kSectionList:
      if (!Expect(field, Kind::kList)) break;
      for (const Field& item : field.Items()) CheckSchema(item, key.section);
      break;
  }
}

}  // namespace

absl::Span<const SchemaKey> KeysOf(Section section) {
  switch (section) {
    case Section::kDocument:
      return kDocumentKeys;
    case Section::kPartition:
      return kPartitionKeys;
    case Section::kQueue:
      return kQueueKeys;
    case Section::kResources:
      return kResourcesKeys;
    case Section::kTemplate:
      return kTemplateKeys;
    case Section::kLimit:
      return kLimitKeys;
    case Section::kRule:
      return kRuleKeys;
    case Section::kFilter:
      return kFilterKeys;
    case Section::kNodeSort:
      return kNodeSortKeys;
    case Section::kPreemption:
      return kPreemptionKeys;
    case Section::kResolver:
      return kResolverKeys;
  }
  return {};
}

bool NamesItsRoot(const Field& queues) {
  const std::vector<Field> top = queues.Items();
  return top.size() == 1 && absl::EqualsIgnoreCase(top[0]["name"].text(), "root");
}

void CheckSchema(const Field& field, Section section) {
  if (field.failed() || !Expect(field, Kind::kMap)) return;
  const absl::Span<const SchemaKey> keys = KeysOf(section);
  for (const Field& item : field.Items()) {
    if (field.failed()) return;
    const auto* key = std::ranges::find(keys, item.key(), &SchemaKey::name);
    if (key == keys.end()) {
      std::vector<absl::string_view> names;
      for (const SchemaKey& known : keys) names.push_back(known.name);
      item.Fail(absl::StrCat("unknown key", Suggestion(item.key(), names)));
    } else if (item.present()) {
      CheckValue(item, *key);
    }
  }
}

}  // namespace berth
