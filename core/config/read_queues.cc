#include "core/config/read_queues.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/config/names.h"
#include "core/config/read_amounts.h"
#include "core/config/read_limits.h"
#include "core/config/read_properties.h"
#include "core/config/schema.h"

namespace berth {
namespace {

// What a map entry takes beside its text.
constexpr size_t kBytesPerProperty = 64;

// A queue whose children are being read.
struct Ancestor {
  const Ancestor* parent = nullptr;
  const QueueSettings& settings;
  const LimitIndex& limits;
  const std::string& path;
  size_t depth = 1;
};

std::vector<std::string> ReadAclNames(const Field& field, absl::string_view list, bool (*is_name)(absl::string_view)) {
  std::vector<std::string> names;
  if (list.empty() || list == "*") return names;
  for (const absl::string_view name : absl::StrSplit(list, ',')) {
    if (is_name(name)) {
      names.emplace_back(name);
    } else if (name.empty()) {
      field.Warn("an empty entry is dropped; note that what follows a space is read as groups");
    } else {
      field.Warn(absl::StrCat(Quoted(name), " is dropped: it is not a name that an ACL can hold"));
    }
  }
  return names;
}

Acl ReadAcl(const Field& field) {
  const std::vector<absl::string_view> lists =
      absl::StrSplit(absl::StripSuffix(field.text(), "\n"), absl::MaxSplits(' ', 2));
  if (lists.size() > 2) {
    field.Fail(absl::StrCat(Quoted(field.text()), " has more than one space; write \"user1,user2 group1,group2\""));
    return {};
  }
  const absl::string_view users = lists.empty() ? "" : lists[0];
  const absl::string_view groups = lists.size() < 2 ? "" : lists[1];
  return {.everyone = users == "*" || groups == "*",
          .users = ReadAclNames(field, users, IsAclUserName),
          .groups = ReadAclNames(field, groups, IsAclGroupName)};
}

NamedAmounts ReadQuota(const Field& field) {
  NamedAmounts amounts = ReadAmounts(field);
  if (!IsAllZero(amounts)) return amounts;
  if (!amounts.empty() && field.key() == "max") field.Warn("every amount is zero, which counts as no maximum at all");
  return {};
}

QueueSettings ReadSettings(const Field& field, const QueueSettings& parent, QueueTally& tally) {
  const Field resources = field["resources"];
  QueueSettings settings{.guaranteed = ReadQuota(resources["guaranteed"]),
                         .max = ReadQuota(resources["max"]),
                         .max_applications = field["maxapplications"].Count()};
  ReadProperties(field["properties"], parent, settings);
  for (const auto& [key, value] : settings.properties) {
    tally.property_bytes += key.size() + value.size() + kBytesPerProperty;
  }
  if (tally.property_bytes > kMaxPropertyBytes) {
    field.Fail(absl::StrCat("more than ", kMaxPropertyBytes >> 20, " MiB of properties, counting inherited ones"));
  }
  return settings;
}

std::optional<QueueSettings> ReadTemplate(const Field& field, QueueTally& tally) {
  if (!field.present()) return {};
  QueueSettings settings = ReadSettings(field, {}, tally);
  if (const auto excess = FirstExcess(settings.guaranteed, settings.max)) {
    field["resources"]["guaranteed"].Warn(absl::StrCat(*excess, ", the template's max"));
  }
  const bool empty = settings.guaranteed.empty() && settings.max.empty() && settings.max_applications == 0 &&
                     settings.properties.empty();
  if (empty) return {};
  return settings;
}

void CheckSettings(const Field& field, const QueueSettings& settings, const Ancestor& parent) {
  if (const auto excess = FirstExcess(settings.guaranteed, settings.max)) {
    field["resources"]["guaranteed"].Fail(absl::StrCat(*excess, ", the queue's max"));
  }
  for (const Ancestor* ancestor = &parent; ancestor != nullptr; ancestor = ancestor->parent) {
    if (const auto excess = FirstExcess(settings.max, ancestor->settings.max)) {
      field["resources"]["max"].Fail(absl::StrCat(*excess, ", the max of ", ancestor->path));
    }
  }
  const uint64_t most = parent.settings.max_applications;
  if (most != 0 && (settings.max_applications == 0 || settings.max_applications > most)) {
    field["maxapplications"].Fail(
        absl::StrCat("must be set, and at most ", most, ", the maxapplications of ", parent.path));
  }
}

void CheckChildrenGuarantees(const Field& children, const NamedAmounts& sum, const Ancestor& queue) {
  constexpr absl::string_view kTogether = "these queues are guaranteed too much together: ";
  if (const auto excess = FirstExcess(sum, queue.settings.guaranteed)) {
    children.Fail(absl::StrCat(kTogether, *excess, ", the guarantee of ", queue.path));
  }
  for (const Ancestor* ancestor = &queue; ancestor != nullptr; ancestor = ancestor->parent) {
    if (const auto excess = FirstExcess(sum, ancestor->settings.max)) {
      children.Fail(absl::StrCat(kTogether, *excess, ", the max of ", ancestor->path));
    }
  }
}

// All of a queue but its name, limits and children.
QueueConfig ReadOwnKeys(const Field& field, const QueueSettings& parent, QueueTally& tally) {
  if (++tally.queues > kMaxConfiguredQueues) field.Fail(absl::StrCat("more than ", kMaxConfiguredQueues, " queues"));
  return {.parent = field["parent"].Flag() || field["queues"].has_items(),
          .settings = ReadSettings(field, parent, tally),
          .submit_acl = ReadAcl(field["submitacl"]),
          .admin_acl = ReadAcl(field["adminacl"]),
          .child_template = ReadTemplate(field["childtemplate"], tally)};
}

NamedAmounts ReadChildren(const Field& field, const Ancestor& parent, std::vector<QueueConfig>& children,
                          QueueTally& tally);

// Returns what the queue claims of its parent's guarantee.
NamedAmounts ReadChild(const Field& field, const Ancestor& parent, QueueConfig& queue, QueueTally& tally) {
  const Field name = field["name"];
  if (!IsQueueName(name.text())) {
    name.Fail(absl::StrCat(Quoted(name.text()), " is not a queue name: ", kQueueNameRule));
  }
  if (parent.depth >= kMaxQueueDepth) field.Fail(absl::StrCat("more than ", kMaxQueueDepth, " levels of queues"));
  queue = ReadOwnKeys(field, parent.settings, tally);
  queue.name = absl::AsciiStrToLower(name.text());
  const std::string path = absl::StrCat(parent.path, ".", queue.name);
  if (path == kRecoveryQueue) name.Fail("this name is kept for running pods that have no other queue");
  if (queue.child_template && !queue.parent) field["childtemplate"].Warn("has no effect without \"parent: true\"");
  CheckSettings(field, queue.settings, parent);
  LimitIndex limits = ReadLimits(field["limits"], queue.settings, path, &parent.limits);
  const Ancestor self{&parent, queue.settings, limits, path, parent.depth + 1};
  NamedAmounts below = ReadChildren(field["queues"], self, queue.children, tally);
  queue.limits = std::move(limits.limits);
  if (queue.settings.guaranteed.empty()) return below;
  return queue.settings.guaranteed;
}

// Returns the sum of their guarantees.
NamedAmounts ReadChildren(const Field& field, const Ancestor& parent, std::vector<QueueConfig>& children,
                          QueueTally& tally) {
  absl::flat_hash_map<std::string, int> lines;
  std::map<std::string, Sum> sums;
  for (const Field& item : field.Items()) {
    if (field.failed()) break;
    QueueConfig& child = children.emplace_back();
    for (const auto& [resource, amount] : ReadChild(item, parent, child, tally)) sums[resource] += amount;
    if (const auto [first, added] = lines.emplace(child.name, item.line()); !added) {
      item["name"].Fail(absl::StrCat("the queue on line ", first->second, " has the same name, ignoring case"));
    }
  }
  NamedAmounts sum;
  for (const auto& [resource, amount] : sums) sum.emplace_back(resource, Clamp(amount));
  if (!sum.empty()) CheckChildrenGuarantees(field, sum, parent);
  return sum;
}

LimitIndex ReadRootLimits(const Field& of_root, const Field& of_partition, const QueueSettings& root) {
  LimitIndex limits = ReadLimits(of_root.has_items() ? of_root : of_partition, root, "root", nullptr);
  if (!of_root.has_items() || !of_partition.has_items()) return limits;
  const auto parts = [](const LimitConfig& limit) {
    return std::tie(limit.users, limit.groups, limit.max, limit.max_applications);
  };
  if (!std::ranges::equal(limits.limits, ReadLimits(of_partition, root, "root", nullptr).limits, {}, parts, parts)) {
    of_partition.Fail(absl::StrCat("differ from the root queue's on line ", of_root.line(), "; keep only one list"));
  }
  return limits;
}

}  // namespace

QueueConfig ReadQueues(const Field& partition, QueueTally& tally) {
  const Field top = partition["queues"];
  if (!top.present()) top.Fail("a partition needs queues");
  const bool written = NamesItsRoot(top);
  const Field field = written ? top.Items()[0] : top["root"];
  for (const absl::string_view key : {"guaranteed", "max"}) {
    const Field quota = field["resources"][key];
    if (quota.has_items()) quota.Fail("cannot be set on the root queue, which always has the whole cluster");
  }
  QueueConfig root = ReadOwnKeys(field, {}, tally);
  root.name = "root";
  root.parent = true;
  LimitIndex limits = ReadRootLimits(field["limits"], partition["limits"], root.settings);
  ReadChildren(written ? field["queues"] : top, {nullptr, root.settings, limits, root.name}, root.children, tally);
  root.limits = std::move(limits.limits);
  return root;
}

}  // namespace berth
