#include "k8shim/spark/extender.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/spark/job.h"
#include "k8shim/spark/members.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim::spark {
namespace {

constexpr absl::string_view kHeldAnnotation = "berth.dev/room-held";

// Empty if the call is one for this extender.
std::string FindMistake(const Call& call) {
  if (call.role != kDriver && call.role != kExecutor)
    return "The pod's label spark-role is neither driver nor executor.";
  if (call.scheduler != kSparkSchedulerName)
    return absl::StrCat("The pod's schedulerName is not ", kSparkSchedulerName, ".");
  if (call.uid.empty()) return "The pod has no UID.";
  return call.nodes.empty() ? "No node was offered." : "";
}

void Send(Extender::Reply& reply, Answer answer) {
  if (reply) std::exchange(reply, nullptr)(std::move(answer));
}

}  // namespace

Extender::Extender(const Context& context, absl::Duration hold, std::function<void(const PodPtr&)> reconcile)
    : context_(context),
      hold_(hold),
      reconcile_(std::move(reconcile)),
      toucher_(context.writes, context.timers, "annotate a Spark pod", std::bind_front(&Extender::ComposeTouch, this)) {
}

void Extender::Filter(Call call, Reply reply) {
  if (std::string mistake = FindMistake(call); !mistake.empty()) {
    reply({.refusal = std::move(mistake)});
    return;
  }
  Entry& entry = entries_[call.uid];
  Send(entry.reply, {.refusal = "A later call has replaced this one."});
  if (entry.offered != call.nodes) entry.refusal.clear();
  entry.offered = std::move(call.nodes);
  entry.reply = std::move(reply);
  entry.call = ++last_serial_;
  context_.timers.After(kPatience, [this, uid = call.uid, serial = entry.call] { GiveUp(uid, serial); });
  if (const PodPtr pod = FindPod(call.uid)) Consider(pod, entry);
}

PodPtr Extender::FindPod(const std::string& uid) const {
  PodPtr pod = context_.cache.FindPod(uid);
  return pod != nullptr && Binds(*pod) && pod->gang_annotations != nullptr ? pod : nullptr;
}

void Extender::Consider(const PodPtr& pod, Entry& entry) {
  const auto is_offered = [&](const std::string& node) { return std::ranges::binary_search(*entry.offered, node); };
  if (pod->bound()) {
    Send(entry.reply,
         is_offered(pod->node) ? Answer{.node = pod->node} : Answer{.refusal = "The pod is bound already."});
    entries_.erase(pod->uid);
    return;
  }
  if (is_offered(entry.node)) {
    Hold(pod->uid, entry);
    return;
  }
  entry.node.clear();
  if (std::exchange(entry.lapsed, false)) {
    entry.refusal.clear();
    if (const Gang* gang = context_.gangs.GangOf(*pod)) context_.gangs.Review(gang->id);
  }
  if (IsSparkDriver(*pod)) AskForOlderDrivers(*pod);
  reconcile_(pod);
  if (!entry.refusal.empty()) Send(entry.reply, {.refusal = entry.refusal});
}

void Extender::AskForOlderDrivers(const Pod& driver) {
  const Gang* own = context_.gangs.GangOf(driver);
  if (own == nullptr || own->spec == nullptr || own->spec->line.empty()) return;
  std::vector<PodPtr> older;
  for (const auto& [id, gang] : context_.gangs.all()) {
    const PodPtr other = gang.spec != nullptr && gang.spec->line == own->spec->line ? DriverOf(&gang) : nullptr;
    if (other != nullptr && !other->bound() && other->create_time < driver.create_time) older.push_back(other);
  }
  for (const PodPtr& pod : older) {
    if (entries_.try_emplace(pod->uid).second) reconcile_(pod);
  }
}

void Extender::OnPodChanged(const PodPtr& before, const PodPtr& after) {
  const std::string& uid = (after != nullptr ? after : before)->uid;
  const auto entry = entries_.find(uid);
  if (entry == entries_.end()) return;
  if (FindPod(uid) == nullptr || after->bound()) {
    Send(entry->second.reply, {.refusal = "The pod no longer waits."});
    entries_.erase(entry);
  } else if (before == nullptr && IsSparkDriver(*after)) {
    // The call has been faster than the watch.
    AskForOlderDrivers(*after);
  }
}

void Extender::OnRefused(const Pod& pod, const Condition& why) {
  const auto found = entries_.find(pod.uid);
  if (found == entries_.end() || !found->second.node.empty()) return;
  Entry& entry = found->second;
  entry.refusal = why.message;
  Send(entry.reply, {.refusal = why.message});
}

bool Extender::HasLapsed(const Pod& pod) const {
  const auto entry = entries_.find(pod.uid);
  return !pod.bound() && entry != entries_.end() && entry->second.lapsed;
}

bool Extender::Binds(const Pod& pod) const { return pod.scheduler != nullptr && *pod.scheduler == kSparkSchedulerName; }

const std::string* Extender::NodeOf(const Pod& pod) const {
  const auto entry = entries_.find(pod.uid);
  return entry == entries_.end() || entry->second.node.empty() ? nullptr : &entry->second.node;
}

PodPtr Extender::AsAsked(const PodPtr& pod) {
  if (FindPod(pod->uid) == nullptr) return nullptr;
  const auto entry = entries_.find(pod->uid);
  if (entry == entries_.end()) {
    // kube-scheduler does not call if its own filters leave no node, but the pod still needs its turn and its Demand.
    if (pod->condition == nullptr) return nullptr;
  } else if (entry->second.lapsed) {
    return nullptr;
  }
  Pod asked = *pod;
  // That would take a nominated node, which is kube-scheduler's to write.
  asked.never_preempts = true;
  if (entry != entries_.end() && entry->second.offered) {
    auto shape = std::make_shared<Shape>(*pod->shape);
    shape->constraints.node_requirements.push_back(
        {"the offer of kube-scheduler", {{.names = {{.values = *entry->second.offered}}}}});
    asked.shape = std::move(shape);
  }
  return context_.cache.Share(std::move(asked));
}

void Extender::OnPlaced(const PodPtr& pod, const std::string& node) {
  Entry& entry = entries_[pod->uid];
  // It answers an earlier offer. The core keeps a placement until it hears of its end.
  const bool outdated = entry.offered && !std::ranges::binary_search(*entry.offered, node);
  entry.refusal.clear();
  entry.node = node;
  reconcile_(pod);
  if (outdated) {
    entry.node.clear();
    reconcile_(pod);
    return;
  }
  if (!entry.reply) toucher_.Touch(pod->uid);
  Hold(pod->uid, entry);
}

void Extender::Hold(const std::string& uid, Entry& entry) {
  entry.hold = ++last_serial_;
  context_.timers.After(hold_, [this, uid, serial = entry.hold] { Lapse(uid, serial); });
  Send(entry.reply, {.node = entry.node});
}

void Extender::Lapse(const std::string& uid, uint64_t hold) {
  const auto entry = entries_.find(uid);
  if (entry == entries_.end() || entry->second.hold != hold || entry->second.node.empty()) return;
  entry->second = {.lapsed = true};
  const PodPtr pod = context_.cache.FindPod(uid);
  reconcile_(pod);
  if (const Gang* gang = context_.gangs.GangOf(*pod); DriverOf(gang) == pod) {
    context_.gangs.Review(gang->id);
    context_.gangs.ForgetStart(gang->id);
  }
}

void Extender::GiveUp(const std::string& uid, uint64_t call) {
  const auto entry = entries_.find(uid);
  if (entry == entries_.end() || entry->second.call != call) return;
  const bool known = FindPod(uid) != nullptr;
  Send(entry->second.reply,
       {.refusal = known ? "Berth's core has not answered yet." : "Berth has not seen the pod yet."});
  if (!known) entries_.erase(entry);
}

std::optional<KeyedWriter::Write> Extender::ComposeTouch(const std::string& uid) const {
  const PodPtr pod = context_.cache.FindPod(uid);
  const std::string* node = pod == nullptr ? nullptr : NodeOf(*pod);
  if (node == nullptr) return std::nullopt;
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("uid").String(uid).Key("annotations").BeginObject();
  json.Key(kHeldAnnotation)
      .String(absl::StrCat(*node, " since ", absl::FormatTime(context_.timers.WallTime(), absl::UTCTimeZone())));
  return KeyedWriter::Write{{.verb = Verb::kStrategicMergePatch,
                             .path = ApiPath({"api", "v1", "namespaces", pod->space, "pods", pod->name, "status"}),
                             .body = json.EndObject().EndObject().EndObject().Take()}};
}

}  // namespace berth::k8shim::spark
