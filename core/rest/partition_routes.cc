#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/config/names.h"
#include "core/rest/application_json.h"
#include "core/rest/explanation.h"
#include "core/rest/node_json.h"
#include "core/rest/partition_json.h"
#include "core/rest/queue_json.h"
#include "core/rest/routes.h"
#include "core/rest/usage_json.h"

namespace berth {
namespace {

constexpr absl::string_view kActiveStatuses[] = {"new", "accepted", "running", "completing", "failing", "resuming"};

// YuniKorn decodes names of queues, users and groups twice, so clients may have encoded them twice.
// Text that is malformed is kept, and is no valid name.
std::string DecodedAgain(const std::string& text) {
  HttpRequest decoded;
  if (absl::StrContains(text, '&') || !ParseHttpTarget("/?name=" + text, decoded).ok()) return text;
  return decoded.query.at(0).second;
}

HttpResponse FoundOr(bool found, JsonWriter& json, absl::string_view what) {
  return found ? JsonAnswer(json.Take()) : ErrorAnswer(404, absl::StrCat(what, " not found"));
}

template <void (*Write)(JsonWriter&, PartitionReader&)>
HttpResponse Get(const Call& call) {
  JsonWriter json;
  Write(json, *call.partition);
  return JsonAnswer(json.Take());
}

// For a route whose first parameter is a queue, which must exist.
template <HttpResponse (*Answer)(const Call&, const std::string& queue)>
HttpResponse InQueue(const Call& call) {
  const std::string path = absl::AsciiStrToLower(DecodedAgain(call.parameters[0]));
  for (const absl::string_view step : absl::StrSplit(path, '.')) {
    if (!IsQueueName(step)) return ErrorAnswer(400, absl::StrCat("Invalid queue name: each part is ", kQueueNameRule));
  }
  bool exists = false;
  call.partition->Read([&](const State& state) { exists = static_cast<bool>(state.queues.Find(path)); });
  return exists ? Answer(call, path) : ErrorAnswer(404, "Queue not found");
}

HttpResponse GetQueues(const Call& call) {
  JsonWriter json;
  return FoundOr(WriteQueue(json, *call.partition, "root", QueueScope::kPartition), json, "Queue");
}

HttpResponse GetQueue(const Call& call, const std::string& queue) {
  JsonWriter json;
  const QueueScope scope = call.request.Query("subtree") ? QueueScope::kSubtree : QueueScope::kAlone;
  return FoundOr(WriteQueue(json, *call.partition, queue, scope), json, "Queue");
}

HttpResponse GetNode(const Call& call) {
  JsonWriter json;
  return FoundOr(WriteNode(json, *call.partition, call.parameters[0]), json, "Node");
}

HttpResponse GetActive(const Call& call, const std::string& queue) {
  const std::string status = absl::AsciiStrToLower(call.request.Query("status").value_or(""));
  if (!status.empty() && std::ranges::count(kActiveStatuses, status) == 0) {
    return ErrorAnswer(400, "The status must be one of: " + absl::StrJoin(kActiveStatuses, ", "));
  }
  JsonWriter json;
  WriteActiveApplications(json.BeginArray(), *call.partition, {.queue = queue, .stage = status});
  return JsonAnswer(json.EndArray().Take());
}

HttpResponse GetQueueApplications(const Call& call, const std::string& queue) {
  if (absl::EqualsIgnoreCase(call.parameters[1], "active")) return GetActive(call, queue);
  return ErrorAnswer(400, "The state of a queue's applications must be active");
}

HttpResponse GetApplications(const Call& call) {
  const std::string state = absl::AsciiStrToLower(call.parameters[0]);
  if (state == "active") return GetActive(call, "");
  if (state != "rejected" && state != "completed") {
    return ErrorAnswer(400, "The state must be one of: active, rejected, completed");
  }
  JsonWriter json;
  (state == "rejected" ? WriteRejectedApplications : WriteCompletedApplications)(json.BeginArray(), *call.partition);
  return JsonAnswer(json.EndArray().Take());
}

HttpResponse GetApplication(const Call& call, const std::string& queue) {
  JsonWriter json;
  return FoundOr(WriteApplication(json, *call.partition, call.parameters.back(), {.queue = queue}), json,
                 "Application");
}

template <Quota::Kind kKind>
HttpResponse GetUsageList(const Call& call) {
  JsonWriter json;
  WriteUsageList(json, *call.partition, kKind);
  return JsonAnswer(json.Take());
}

HttpResponse GetUser(const Call& call) {
  const std::string name = DecodedAgain(call.parameters[0]);
  if (!IsUserName(name)) return ErrorAnswer(400, "Invalid user name");
  JsonWriter json;
  return FoundOr(WriteUsage(json, *call.partition, Quota::Kind::kUser, name), json, "User");
}

HttpResponse GetGroup(const Call& call) {
  const std::string name = DecodedAgain(call.parameters[0]);
  if (!IsGroupName(name)) return ErrorAnswer(400, "Invalid group name");
  JsonWriter json;
  return FoundOr(WriteUsage(json, *call.partition, Quota::Kind::kGroup, name), json, "Group");
}

constexpr Route kRoutes[] = {
    {"placementrules", Get<WritePlacementRules>},
    {"queues", GetQueues},
    {"queue/*", InQueue<GetQueue>},
    {"queue/*/applications", InQueue<GetActive>},
    {"queue/*/applications/*", InQueue<GetQueueApplications>},
    {"queue/*/application/*", InQueue<GetApplication>},
    {"nodes", Get<WriteNodes>},
    {"node/*", GetNode},
    {"applications/*", GetApplications},
    {"application/*", [](const Call& call) { return GetApplication(call, ""); }},
    {"explain/*", GetExplanation},
    {"explain/*/*", GetExplanation},
    {"usage/users", GetUsageList<Quota::Kind::kUser>},
    {"usage/user/*", GetUser},
    {"usage/groups", GetUsageList<Quota::Kind::kGroup>},
    {"usage/group/*", GetGroup},
};

}  // namespace

absl::Span<const Route> PartitionRoutes() { return kRoutes; }

}  // namespace berth
