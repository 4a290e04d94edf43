#include "core/rpc/gang_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace berth {
namespace {

constexpr size_t kMaxGroups = 256;
constexpr size_t kMaxKeys = 8;

std::vector<std::string> ReadTexts(ItemReader& reader, absl::string_view field,
                                   const google::protobuf::RepeatedPtrField<std::string>& texts, size_t most) {
  std::vector<std::string> read;
  if (!reader.AtMost(field, texts.size(), most, "entries")) return read;
  for (const std::string& text : texts) read.push_back(reader.Text(field, text));
  return read;
}

GroupSpec ReadGroup(ItemReader& reader, const v1::GangGroup& group, GroupShapeReader read_shape) {
  GroupSpec spec{.name = reader.Text("groups.name", group.name()),
                 .min = group.min(),
                 .labels = reader.ReadLabels("groups.labels", group.labels()),
                 .ranking_key = reader.Text("groups.ranking_key", group.ranking_key()),
                 .ranking_values = ReadTexts(reader, "groups.ranking_values", group.ranking_values(), kMaxRules),
                 .finished = group.finished(),
                 .timed_out = group.timed_out()};
  if (group.has_max()) spec.max = group.max();
  reader.Require(spec.max.value_or(spec.min) >= spec.min, "groups.max", "must not be less than min");
  if (group.shape_id() != 0 || !group.resources().empty()) spec.shape = read_shape(group);
  if (!reader.AtMost("groups.slots", group.slots().size(), kMaxGangSize, "entries")) return spec;
  for (const auto& [node, count] : group.slots()) {
    if (count > 0) spec.slots[reader.Text("groups.slots", node)] = count;
  }
  return spec;
}

}  // namespace

GangSpec ReadGang(ItemReader& reader, const v1::Gang& gang, GroupShapeReader read_shape) {
  const v1::GangDomain& domain = gang.domain();
  GangSpec spec{.id = reader.Name("id", gang.id()),
                .application = reader.Text("application", gang.application()),
                .scope = reader.Scope(gang.namespace_()),
                .priority = gang.priority(),
                .create_time = gang.create_time(),
                .preemption = {gang.preemption().never_preempts(), gang.preemption().opted_out()},
                .min_resources = reader.ReadRequest(gang.min_resources(), "min_resources"),
                .domain = {ReadTexts(reader, "domain.keys", domain.keys(), kMaxKeys), domain.preferred(),
                           domain.includes_unlabelled(), domain.surplus_may_leave()},
                .packing = static_cast<Packing>(gang.packing()),
                .zone_keys = ReadTexts(reader, "zone_keys", gang.zone_keys(), kMaxKeys),
                .line = reader.Text("line", gang.line()),
                .line_delay = gang.line_delay(),
                .wait_timeout = gang.wait_timeout(),
                .claim_timeout = gang.claim_timeout(),
                .fails_on_timeout = gang.on_timeout() == v1::Gang::FAIL,
                .start_time = gang.start_time(),
                .dissolved = gang.dissolved()};
  std::erase_if(spec.min_resources, [](const auto& amount) { return amount.second == 0; });
  reader.Require(v1::Gang::Packing_IsValid(gang.packing()), "packing", "is unknown");
  reader.Require(v1::Gang::OnTimeout_IsValid(gang.on_timeout()), "on_timeout", "is unknown");
  reader.Require(gang.wait_timeout() >= 0, "wait_timeout", "must not be negative");
  reader.Require(!gang.groups().empty(), "groups", "must not be empty");
  if (!reader.AtMost("groups", gang.groups_size(), kMaxGroups, "entries")) return spec;
  size_t size = 0;
  for (const v1::GangGroup& group : gang.groups()) {
    if (std::ranges::count(spec.groups, group.name(), &GroupSpec::name) > 0) {
      reader.Require(false, "groups.name", absl::StrCat("\"", Shorten(group.name()), "\" is listed twice"));
    }
    size += spec.groups.emplace_back(ReadGroup(reader, group, read_shape)).min;
  }
  reader.AtMost("groups.min", size, kMaxGangSize, "members");
  return spec;
}

}  // namespace berth
