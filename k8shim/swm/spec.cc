#include "k8shim/swm/spec.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/utf8.h"
#include "k8shim/swm/amounts.h"
#include "k8shim/swm/names.h"

namespace berth::k8shim::swm {
namespace {

constexpr size_t kMaxScores = 10'000;
constexpr double kLargestScore = 1e6;
constexpr int64_t kMaxPortNumber = 65535;
constexpr int64_t kDefaultFrameSize = 500;
constexpr int64_t kLargestFrameSize = std::numeric_limits<int32_t>::max();
constexpr int64_t kLongestSendInterval = 10'000'000;

Scores ReadScores(Json workload, absl::string_view key, std::string& problem) {
  Scores scores;
  for (const auto& [node, value] : workload[key].Members()) {
    if (!value.present()) continue;
    double& score = scores[std::string(node)];
    if (node.empty() || node.size() > kMaxNameBytes) {
      problem = absl::StrCat(key, " has ", Quoted(node), ", which is no node's name");
    } else if (!absl::SimpleAtod(value.Literal(), &score) || !(std::abs(score) <= kLargestScore)) {
      problem = absl::StrCat(key, " gives node ", Quoted(node), " ", Quoted(value.Literal()),
                             ", but must give a number within 1000000 of zero");
    }
  }
  if (scores.size() > kMaxScores)
    problem = absl::StrCat(key, " has ", scores.size(), " nodes; the most is ", kMaxScores);
  return scores;
}

// Returns what is wrong, or nothing.
std::string ReadWorkload(Json json, const TemplateOwner& owner, WorkloadSpec& workload) {
  if (workload.basename.empty() || !IsObjectName(absl::StrCat(owner.application.name, "-", workload.basename))) {
    return "basename must be lower-case letters, digits and inner hyphens, and short enough for a pod's name";
  }
  std::string problem = ReadTemplate(json["template"], owner, workload);
  workload.recommendations = ReadScores(json, "nodeRecommendations", problem);
  workload.costs = ReadScores(json, "costs", problem);
  workload.digest = Digest(absl::StrCat(workload.blueprint.workload, " ", workload.blueprint.revision, " ",
                                        json["nodeRecommendations"].Literal(), " ", json["costs"].Literal()));
  return problem;
}

void ReadNeeds(Json json, ChannelSpec& channel, std::string& problem) {
  channel.bandwidth = ReadAmount(json, "bandwidth", problem).value_or(0);
  channel.max_delay = ReadNanoseconds(json, "maxDelay", problem).value_or(0);
  channel.frame_size = ReadAmount(json, "framesize", problem).value_or(0);
  channel.send_interval = std::min(ReadNanoseconds(json, "sendInterval", problem).value_or(0), kLongestSendInterval);
  if (channel.frame_size > kLargestFrameSize) {
    problem = absl::StrCat("framesize is ", channel.frame_size, " bytes; the most is ", kLargestFrameSize);
  } else if (channel.frame_size > 0 && channel.send_interval > 0) {
    const __int128 implied =
        (__int128{channel.frame_size} * 8'000'000'000 + channel.send_interval - 1) / channel.send_interval;
    channel.bandwidth =
        static_cast<int64_t>(std::clamp<__int128>(implied, channel.bandwidth, std::numeric_limits<int64_t>::max()));
  } else if (channel.frame_size == 0 && channel.bandwidth > 0) {
    channel.frame_size = kDefaultFrameSize;
  }
}

// Returns what is wrong, or nothing.
std::string ReadChannel(Json json, const Application& application, const WorkloadSpec& source, ChannelSpec& channel) {
  const Json other = json["otherWorkload"];
  const absl::string_view named = other["applicationName"].Text();
  const absl::string_view other_application = named.empty() ? application.name : named;
  channel.source = source.blueprint.workload;
  channel.target = WorkloadName(other_application, other["basename"].Text());
  channel.name = json["basename"].String();
  if (channel.name.empty()) {
    channel.name =
        ToName(absl::StrCat(source.blueprint.name, "-to-", other_application, "-", other["basename"].Text()));
  } else if (ToName(channel.name) != channel.name) {
    return "basename must be up to 63 lower-case letters, digits and inner hyphens, and begin with a letter";
  }
  if (other["basename"].Text().empty()) return "otherWorkload.basename is missing";
  if (const std::string port = other["port"].Literal();
      !port.empty() && (!absl::SimpleAtoi(port, &channel.port) || channel.port < 0 || channel.port > kMaxPortNumber)) {
    return absl::StrCat("otherWorkload.port is ", Quoted(port), ", but must be a number up to ", kMaxPortNumber);
  }
  channel.assured = absl::EqualsIgnoreCase(json["serviceClass"].Text(), "ASSURED");
  std::string problem;
  ReadNeeds(json, channel, problem);
  return problem;
}

std::optional<Problem> ReadLists(Json json, const TemplateOwner& owner, Spec& spec) {
  const Application& application = owner.application;
  const auto workloads = json["workloads"].Items();
  if (workloads.size() > kMaxWorkloads) {
    return Problem{
        application.group.empty() ? application.name : application.group,
        absl::StrCat("Application ", application.name, " has ", workloads.size(), " workloads; the most in ",
                     application.group.empty() ? "one" : "group " + application.group, " is ", kMaxWorkloads, ".")};
  }
  for (const Json item : workloads) {
    WorkloadSpec workload{.basename = item["basename"].String()};
    const bool repeated = spec.Find(WorkloadName(application.name, workload.basename)) != nullptr;
    if (const std::string problem = repeated ? "another has the same basename" : ReadWorkload(item, owner, workload);
        !problem.empty()) {
      return Problem{absl::StrCat(application.name, "-", CutUtf8(workload.basename, kMaxNameBytes)),
                     absl::StrCat("Workload ", Quoted(workload.basename), ": ", problem, ".")};
    }
    for (const Json declared : item["channels"].Items()) {
      ChannelSpec& channel = spec.channels.emplace_back();
      if (const std::string problem = ReadChannel(declared, application, workload, channel); !problem.empty()) {
        return Problem{std::string(CutUtf8(channel.name, kMaxNameBytes)),
                       absl::StrCat("Channel ", Quoted(channel.name), " of workload ", Quoted(workload.basename), ": ",
                                    problem, ".")};
      }
    }
    spec.workloads.push_back(std::move(workload));
  }
  return std::nullopt;
}

}  // namespace

const WorkloadSpec* Spec::Find(const std::string& workload) const {
  const auto found =
      std::ranges::find_if(workloads, [&](const WorkloadSpec& it) { return it.blueprint.workload == workload; });
  return found == workloads.end() ? nullptr : &*found;
}

SpecPtr ReadSpec(const std::string& text, const Application& application, const std::string& ensemble,
                 const std::string& scheduler) {
  Spec spec{.text = text};
  if (std::optional<Problem> problem = ReadLists(JsonDocument(text).root(), {application, ensemble, scheduler}, spec)) {
    spec = {.text = text, .problem = std::move(problem)};
  }
  return std::make_shared<const Spec>(std::move(spec));
}

}  // namespace berth::k8shim::swm
