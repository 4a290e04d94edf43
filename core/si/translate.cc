#include "core/si/translate.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>

#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/config/names.h"

namespace berth {
namespace {

using Tags = ItemReader::TextMap;

// In si.v1 "cpu" is a name like any other, while the engine's "cpu" is si.v1's "vcore".
constexpr absl::string_view kOpaqueCpu = "si.v1/cpu";
constexpr size_t kMaxRememberedShapes = 1024;

std::string EngineName(const std::string& name) {
  if (name == "cpu") return std::string(kOpaqueCpu);
  return name == "vcore" ? "cpu" : name;
}

std::string WireName(const std::string& name) {
  if (name == kOpaqueCpu) return "cpu";
  return name == "cpu" ? "vcore" : name;
}

bool IsZero(const NamedAmounts::value_type& amount) { return amount.second == 0; }

bool AtMost(absl::string_view field, size_t count, size_t limit, ItemReader& reader) {
  return count <= limit || reader.Require(false, field, absl::StrCat(count, " entries is over the limit of ", limit));
}

NamedAmounts ReadAmounts(absl::string_view field, const si::v1::Resource& resource, ItemReader& reader) {
  NamedAmounts amounts;
  if (!AtMost(field, resource.resources().size(), kMaxResources, reader)) return amounts;
  amounts.reserve(resource.resources().size());
  for (const auto& [name, quantity] : resource.resources()) {
    reader.Require(name != kOpaqueCpu, field, "the name si.v1/cpu is reserved");
    amounts.emplace_back(EngineName(reader.Name(field, name)), quantity.value());
  }
  std::ranges::sort(amounts);
  for (const auto& [name, value] : amounts) {
    if (value < 0) reader.Require(false, field, absl::StrCat(WireName(name), " is negative: ", value));
  }
  return amounts;
}

const std::string& Tag(const Tags& tags, const std::string& key) {
  static const std::string none;
  const auto found = tags.find(key);
  return found == tags.end() ? none : found->second;
}

const std::string& TagInAnyCase(const Tags& tags, const std::string& key) {
  const auto found =
      std::find_if(tags.begin(), tags.end(), [&](const auto& tag) { return absl::EqualsIgnoreCase(tag.first, key); });
  return tags.contains(key) || found == tags.end() ? Tag(tags, key) : found->second;
}

// Zero, which means the time of arrival, unless the text is a time in Unix seconds.
Nanos ReadTime(absl::string_view text) {
  int64_t seconds = 0;
  return absl::SimpleAtoi(text, &seconds) && seconds > 0 && seconds < kNever / kSecond ? seconds * kSecond : 0;
}

// Empty unless the text is a Resource in JSON that sets something.
NamedAmounts ReadQuotaTag(const std::string& json) {
  si::v1::Resource resource;
  if (json.empty() || !google::protobuf::util::JsonStringToMessage(json, &resource).ok()) return {};
  ItemReader reader;
  NamedAmounts amounts = ReadAmounts("", resource, reader);
  return reader.ok() && !std::ranges::all_of(amounts, IsZero) ? amounts : NamedAmounts{};
}

std::optional<QueueQuota> ReadQuota(const Tags& tags) {
  QueueQuota quota{.max = ReadQuotaTag(Tag(tags, "namespace.resourcequota")),
                   .guaranteed = ReadQuotaTag(Tag(tags, "namespace.resourceguaranteed"))};
  if (!absl::SimpleAtoi(Tag(tags, "namespace.resourcemaxapps"), &quota.max_applications)) quota.max_applications = 0;
  return quota == QueueQuota{} ? std::nullopt : std::optional(quota);
}

void ReadUser(const si::v1::AddApplicationRequest& application, ApplicationSpec& spec, ItemReader& reader) {
  const si::v1::UserGroupInformation& ugi = application.ugi();
  if (ugi.user().empty() && IsForced(application)) {
    spec.user = "nobody";
    spec.groups = {"nogroup"};
    return;
  }
  spec.user = reader.Name("ugi.user", ugi.user());
  if (ugi.groups().empty() || !reader.ok() || !AtMost("ugi.groups", ugi.groups_size(), kMaxEntries, reader)) return;
  reader.Require(IsUserName(spec.user), "ugi.user", absl::StrCat("\"", spec.user, "\" is not a valid user name"));
  for (const std::string& group : ugi.groups()) spec.groups.push_back(reader.Text("ugi.groups", group));
}

}  // namespace

std::string PartitionNameOf(const si::v1::NodeInfo& node) { return Tag(node.attributes(), "si/node-partition"); }

NamedAmounts ReadCapacity(const si::v1::NodeInfo& node, ItemReader& reader) {
  NamedAmounts capacity = ReadAmounts("schedulableResource", node.schedulableresource(), reader);
  std::erase_if(capacity, IsZero);
  return capacity;
}

NodeSpec ReadNode(const si::v1::NodeInfo& node, ItemReader& reader) {
  return {.name = reader.Name("nodeID", node.nodeid()),
          .capacity = ReadCapacity(node, reader),
          .labels = reader.ReadLabels("attributes", node.attributes()),
          .cordoned = node.action() == si::v1::NodeInfo::CREATE_DRAIN};
}

bool IsForced(const si::v1::AddApplicationRequest& application) {
  constexpr std::array kTrue = {"1", "t", "T", "true", "True", "TRUE"};
  return std::ranges::count(kTrue, TagInAnyCase(application.tags(), "application.create.force")) > 0;
}

ApplicationSpec ReadApplication(const si::v1::AddApplicationRequest& application, ItemReader& reader) {
  const Tags& tags = application.tags();
  ApplicationSpec spec{.id = reader.Name("applicationID", application.applicationid()),
                       .scope = TagInAnyCase(tags, "namespace"),
                       .create_time = ReadTime(Tag(tags, "yunikorn.apache.org/creationTime")),
                       .queue = reader.Path("queueName", application.queuename()),
                       .tags = reader.ReadLabels("tags", tags)};
  ReadUser(application, spec, reader);
  if (reader.ok()) spec.queue_quota = ReadQuota(tags);
  return spec;
}

GangTerms ReadGangTerms(const si::v1::AddApplicationRequest& application, ItemReader& reader) {
  GangTerms terms{ReadAmounts("placeholderAsk", application.placeholderask(), reader),
                  application.gangschedulingstyle() == "Hard",
                  Clamp(Sum{application.executiontimeoutmilliseconds()} * (kSecond / 1000))};
  std::erase_if(terms.total, IsZero);
  return terms;
}

TaskSpec AllocationReader::Read(const si::v1::Allocation& allocation, ItemReader& reader) {
  constexpr absl::string_view kTags = "allocationTags";
  TaskSpec task{.id = reader.Name("allocationKey", allocation.allocationkey()),
                .node = reader.Text("nodeID", allocation.nodeid()),
                .priority = allocation.priority(),
                .scope = "default",
                .preemption = {.never_preempts = !allocation.preemptionpolicy().allowpreemptother(),
                               .opted_out = !allocation.preemptionpolicy().allowpreemptself(),
                               .originator = allocation.originator()}};
  reader.Text("taskGroupName", allocation.taskgroupname());
  if (!AtMost(kTags, allocation.allocationtags().size(), kMaxEntries, reader)) return task;

  bool foreign = false;
  std::string required_node;
  absl::InlinedVector<Labels::Label, 16> labels;
  for (const auto& [name, value] : allocation.allocationtags()) {
    absl::string_view key = name;
    if (absl::ConsumePrefix(&key, "kubernetes.io/label/")) {
      // Checked apart, since `labels` must point into the message and the reader returns copies.
      if (key.size() > kMaxTextBytes) reader.Text(kTags, std::string(key));
      if (value.size() > kMaxTextBytes) reader.Text(kTags, value);
      labels.emplace_back(key, value);
    } else if (key == "kubernetes.io/meta/podName") {
      task.name = reader.Text(kTags, value);
    } else if (key == "kubernetes.io/meta/namespace" && !value.empty()) {
      task.scope = reader.Text(kTags, value);
    } else if (key == "yunikorn.apache.org/requiredNode") {
      required_node = reader.Text(kTags, value);
    } else if (key == "creationTime") {
      task.create_time = ReadTime(value);
    } else if (key == "foreign") {
      foreign = true;
      task.node_owned = value == "static";
    }
  }
  if (foreign) {
    reader.Require(!task.node.empty(), "nodeID", "a foreign allocation needs one");
  } else {
    task.application = reader.Name("applicationID", allocation.applicationid());
    task.placeholder = allocation.placeholder();
  }
  NamedAmounts request = ReadAmounts("resourcePerAlloc", allocation.resourceperalloc(), reader);
  reader.Require(!std::ranges::all_of(request, IsZero), "resourcePerAlloc", "must not be empty or all zero");
  if (!reader.ok()) return task;
  task.labels = Labels(absl::MakeSpan(labels));
  task.preemption.pinned = !required_node.empty();
  task.shape = ShapeOf(std::move(request), required_node);
  return task;
}

std::shared_ptr<const ShapeSpec> AllocationReader::ShapeOf(NamedAmounts request, const std::string& required_node) {
  if (!required_node.empty()) {
    const NodeTerm term{.names = {{.key = "metadata.name", .values = {required_node}}}};
    return MakeShape(std::move(request), {.node_affinity = std::vector{term}});
  }
  if (shapes_.size() >= kMaxRememberedShapes) shapes_.clear();
  const auto [entry, added] = shapes_.try_emplace(std::move(request));
  if (added) entry->second = MakeShape(entry->first);
  return entry->second;
}

void WriteResource(const NamedAmounts& amounts, si::v1::Resource& resource) {
  for (const auto& [name, value] : amounts) (*resource.mutable_resources())[WireName(name)].set_value(value);
}

}  // namespace berth
