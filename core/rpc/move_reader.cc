#include "core/rpc/move_reader.h"

#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "core/rpc/shape_reader.h"

namespace berth {
namespace {

constexpr size_t kMaxWorkloads = 256;
constexpr size_t kMaxFlows = 1024;
constexpr size_t kMaxScores = 10'000;
constexpr size_t kMaxLinks = 20'000;
constexpr size_t kMaxPaths = 50'000;
constexpr size_t kMaxHops = 256;
constexpr double kLargestScore = 1e6;
// No sum of them along a route overflows.
constexpr Nanos kLongestDelay = 86'400 * kSecond;

void RequireUnique(ItemReader& reader, bool is_unique, absl::string_view field, const std::string& name) {
  if (!is_unique) reader.Require(false, field, absl::StrCat("\"", Shorten(name), "\" is listed twice"));
}

int64_t ReadScore(ItemReader& reader, absl::string_view field, double score) {
  if (!reader.Require(std::abs(score) <= kLargestScore, field, "must be a number within 1,000,000 of zero")) return 0;
  return std::llround(score * kWholeScore);
}

std::vector<std::string> ReadHops(ItemReader& reader, absl::string_view field,
                                  const google::protobuf::RepeatedPtrField<std::string>& links) {
  std::vector<std::string> hops;
  if (!reader.AtMost(field, links.size(), kMaxHops, "links")) return hops;
  for (const std::string& link : links) hops.push_back(reader.Name(field, link));
  return hops;
}

WorkloadSpec ReadWorkload(ItemReader& reader, const v1::Workload& workload) {
  WorkloadSpec spec{.name = reader.Name("name", workload.name()),
                    .shape = ReadShape(reader, workload.resources(), workload.constraints()),
                    .labels = reader.ReadLabels("labels", workload.labels()),
                    .moving = static_cast<Moving>(workload.moving()),
                    .revision = reader.Text("revision", workload.revision())};
  reader.Require(v1::Workload::Moving_IsValid(workload.moving()), "moving", "is unknown");
  std::map<std::string, int64_t> scores;
  const auto add = [&](absl::string_view field, const google::protobuf::Map<std::string, double>& values, int sign) {
    if (!reader.AtMost(field, values.size(), kMaxScores, "entries")) return;
    for (const auto& [node, value] : values) scores[reader.Text(field, node)] += sign * ReadScore(reader, field, value);
  };
  add("recommendations", workload.recommendations(), 1);
  add("costs", workload.costs(), -1);
  spec.scores.assign(scores.begin(), scores.end());
  return spec;
}

FlowSpec ReadFlow(ItemReader& reader, const v1::Flow& flow, const std::map<std::string, uint32_t>& workloads) {
  const auto end = [&](absl::string_view field, const std::string& name) -> uint32_t {
    const auto found = workloads.find(name);
    if (found != workloads.end()) return found->second;
    reader.Require(false, field, absl::StrCat("there is no workload \"", Shorten(name), "\""));
    return 0;
  };
  reader.Require(flow.bandwidth() >= 0, "bandwidth", "must not be negative");
  reader.Require(flow.max_delay() >= 0, "max_delay", "must not be negative");
  reader.Require(flow.route_bandwidth() >= 0, "route_bandwidth", "must not be negative");
  return {reader.Name("name", flow.name()),
          end("source", flow.source()),
          end("target", flow.target()),
          flow.bandwidth(),
          flow.max_delay(),
          {reader.Text("route.network", flow.route().network()), ReadHops(reader, "route.links", flow.route().links())},
          flow.has_route_bandwidth() ? std::optional(flow.route_bandwidth()) : std::nullopt};
}

LinkSpec ReadLink(ItemReader& reader, const v1::Link& link) {
  reader.Require(link.bandwidth() >= 0, "bandwidth", "must not be negative");
  reader.Require(link.delay() >= 0 && link.delay() <= kLongestDelay, "delay", "must be from zero to one day");
  return {reader.Name("name", link.name()),
          reader.Name("source", link.source()),
          reader.Name("target", link.target()),
          link.has_bandwidth() ? std::optional(link.bandwidth()) : std::nullopt,
          link.delay(),
          reader.Text("base_network", link.base_network()),
          reader.Text("base_link", link.base_link())};
}

// Reads named parts, each with a reader of its own, so that a problem names the part.
template <typename Parts, typename Read>
auto ReadParts(ItemReader& reader, absl::string_view field, const Parts& parts, size_t most, Read read) {
  std::vector<decltype(read(reader, parts.Get(0)))> specs;
  if (!reader.AtMost(field, parts.size(), most, "entries")) return specs;
  std::set<absl::string_view> names;
  for (const auto& part : parts) {
    ItemReader own;
    specs.push_back(read(own, part));
    RequireUnique(reader, names.insert(part.name()).second, field, part.name());
    if (!own.ok()) reader.Require(false, absl::StrCat(field, "[", Shorten(part.name()), "]"), own.problem());
    if (!reader.ok()) break;
  }
  return specs;
}

}  // namespace

EnsembleSpec ReadEnsemble(ItemReader& reader, const v1::Ensemble& ensemble) {
  EnsembleSpec spec{.id = reader.Name("id", ensemble.id()),
                    .application = reader.Text("application", ensemble.application()),
                    .scope = reader.Scope(ensemble.namespace_()),
                    .workloads = ReadParts(reader, "workloads", ensemble.workloads(), kMaxWorkloads, ReadWorkload),
                    .version = reader.Text("version", ensemble.version())};
  if (ensemble.has_move_penalty()) spec.move_penalty = ReadScore(reader, "move_penalty", ensemble.move_penalty());
  reader.Require(spec.move_penalty >= 0, "move_penalty", "must not be negative");
  std::map<std::string, uint32_t> positions;
  for (const WorkloadSpec& workload : spec.workloads) positions.emplace(workload.name, positions.size());
  spec.flows = ReadParts(reader, "flows", ensemble.flows(), kMaxFlows,
                         [&](ItemReader& own, const v1::Flow& flow) { return ReadFlow(own, flow, positions); });
  return spec;
}

NetworkSpec ReadNetwork(ItemReader& reader, const v1::Network& network) {
  NetworkSpec spec{reader.Name("name", network.name()),
                   ReadParts(reader, "links", network.links(), kMaxLinks, ReadLink)};
  if (!reader.AtMost("paths", network.paths_size(), kMaxPaths, "entries")) return spec;
  for (const v1::Path& path : network.paths()) spec.paths.push_back(ReadHops(reader, "paths", path.links()));
  return spec;
}

MigrationReport ReadReport(ItemReader& reader, const v1::MigrationReport& report) {
  reader.Require(v1::MigrationReport::Step_IsValid(report.step()), "step", "is unknown");
  return {reader.Name("id", report.id()),
          static_cast<MigrationReport::Step>(report.step()),
          reader.Text("allocation_id", report.allocation_id()),
          reader.Text("to", report.to()),
          Shorten(report.message()),
          reader.Text("from", report.from()),
          ReadMobility(reader, report.mobility()),
          report.claimed(),
          reader.Text("application", report.application()),
          reader.Scope(report.namespace_()),
          ReadShape(reader, report.resources(), {})->request};
}

Mobility ReadMobility(ItemReader& reader, const v1::Mobility& mobility) {
  return {reader.Text("mobility.ensemble", mobility.ensemble()), reader.Text("mobility.workload", mobility.workload()),
          reader.Text("mobility.revision", mobility.revision()), reader.Text("mobility.owner", mobility.owner()),
          mobility.movable()};
}

}  // namespace berth
