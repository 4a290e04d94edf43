#include "k8shim/swm/ensembles.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/swm/assignment_plan.h"
#include "k8shim/swm/channels.h"
#include "k8shim/swm/names.h"
#include "k8shim/swm/pods.h"
#include "k8shim/swm/status.h"
#include "k8shim/swm/sweep.h"
#include "k8shim/translate/pod_volumes.h"

namespace berth::k8shim::swm {
namespace {

template <typename Item>
std::vector<const Item*> OldestFirst(std::vector<const Item*> items) {
  std::ranges::stable_sort(items, {}, [](const Item* item) { return item->create_time; });
  return items;
}

// By ensemble. An Application stays in the one where it has pods, since they cannot change their core application.
std::map<std::string, Scene> Gather(const Tables& tables, const std::string& space, absl::Time now) {
  std::map<std::string, Scene> scenes;
  const auto scene_of = [&](const std::string& ensemble) -> Scene& {
    Scene& scene = scenes[ensemble];
    scene.space = space;
    scene.ensemble = ensemble;
    scene.name = ensemble.substr(ensemble.rfind('/') + 1);
    scene.grouped = ensemble == EnsembleOfGroup(space, scene.name);
    scene.now = now;
    return scene;
  };
  for (const Group* group : tables.groups.In(space)) {
    if (!group->deleting) scene_of(EnsembleOfGroup(space, group->name)).group = group;
  }
  std::map<std::string, std::string> homes;
  for (const OwnedPod* pod : tables.pods.In(space)) {
    if (!pod->ensemble.empty() && pod->ensemble.size() <= kMaxNameBytes) homes.try_emplace(pod->owner, pod->ensemble);
  }
  for (const Application* application : OldestFirst(tables.applications.In(space))) {
    if (application->deleting) continue;
    const auto home = homes.find(application->uid);
    const bool has_pods = home != homes.end();
    scene_of(has_pods ? home->second : EnsembleOf(*application)).members.push_back({application, nullptr, has_pods});
  }
  return scenes;
}

void NoteChangedGroups(Scene& scene) {
  for (Member& member : scene.members) {
    if (member.problem || EnsembleOf(*member.application) == scene.ensemble) continue;
    member.problem = {scene.name,
                      absl::StrCat("The label ", kGroupLabel, " has no effect while the Application has pods ",
                                   scene.grouped ? "in group " + scene.name : "outside any group",
                                   ". Delete the Application and create it again.")};
  }
}

// A workload whose claim is missing can go nowhere, and the core's explanation then says why.
PodPtr Shaped(const PodPtr& prototype, VolumeTracker& volumes) {
  VolumeTracker::Waiting waiting = volumes.AsWaiting(prototype);
  if (waiting.obstacle == nullptr) return std::move(waiting.pod);
  Shape shape = *prototype->shape;
  const absl::string_view obstacle = absl::StripSuffix(absl::StripPrefix(waiting.obstacle->message, "The "), ".");
  shape.constraints.node_requirements.push_back({FitName(absl::StrCat("its volumes, since the ", obstacle)), {}});
  Pod pod = *prototype;
  pod.shape = std::make_shared<Shape>(std::move(shape));
  return std::make_shared<const Pod>(std::move(pod));
}

std::string FindLiveObjection(const WorkloadSpec& workload, const Storage& storage) {
  return workload.blueprint.quality == Quality::kLive ? migration::FindLiveObjection(*workload.prototype, storage) : "";
}

}  // namespace

Ensembles::Review Ensembles::Look(const std::string& space, absl::Time now) {
  const Tables& tables = context_.tables;
  // Until the cache shows the namespace, an ensemble could get past its queue and quota.
  const bool complete =
      tables.applications.listed() && tables.pods.listed() && context_.cache.FindNamespace(space) != nullptr;
  std::map<std::string, Scene> scenes = complete ? Gather(tables, space, now) : std::map<std::string, Scene>();
  const std::vector<const OwnedPod*> pods = OldestFirst(tables.pods.In(space));
  Space& known = spaces_[space];
  Review review;
  std::set<std::string> readers;
  std::set<std::string> claimed;
  for (auto& [id, scene] : scenes) {
    Memory& memory = Recall(scene, known);
    const auto judge = [&](const Member& member) { return Judge(member, review.orders); };
    scene.wait = Admit({scene.name, scene.grouped, scene.group, judge}, scene.members);
    NoteChangedGroups(scene);
    Cast(scene, memory, pods, readers);
    context_.feed.Exchange(scene);
    Tend(scene, memory, claimed, review);
  }
  if (complete) Sweep(tables, space, scenes, claimed, review.orders);

  for (const std::string& reader : std::exchange(known.volume_readers, readers)) {
    if (!readers.contains(reader)) context_.volumes.ForgetPod(reader);
  }
  std::erase_if(known.ensembles, [&](const auto& ensemble) {
    if (!scenes.contains(ensemble.first)) context_.feed.Remove(ensemble.first);
    return !scenes.contains(ensemble.first);
  });
  if (known.ensembles.empty()) spaces_.erase(space);
  return review;
}

std::set<std::string> Ensembles::Namespaces() const {
  std::set<std::string> names;
  for (const auto& [name, space] : spaces_) names.insert(name);
  const auto add = [&](const auto& table) {
    for (const auto& [id, item] : table.items) names.insert(item.space);
  };
  const Tables& tables = context_.tables;
  std::apply([&](const auto&... table) { (add(table), ...); },
             std::tie(tables.groups, tables.applications, tables.plans, tables.channels, tables.services, tables.pods));
  return names;
}

std::optional<migration::Blueprint> Ensembles::FindBlueprint(const std::string& ensemble,
                                                             const std::string& workload) const {
  const auto space = spaces_.find(ensemble.substr(0, ensemble.find('/')));
  if (space == spaces_.end() || !space->second.ensembles.contains(ensemble)) return std::nullopt;
  const Memory& memory = space->second.ensembles.at(ensemble);
  const auto last = memory.last_pods.find(workload);
  if (last != memory.last_pods.end() && !last->second.succeeded.empty()) return std::nullopt;
  for (const auto& [uid, specs] : memory.specs) {
    const WorkloadSpec* spec = specs.accepted == nullptr ? nullptr : specs.accepted->Find(workload);
    if (spec != nullptr) return spec->blueprint;
  }
  return std::nullopt;
}

Ensembles::Memory& Ensembles::Recall(Scene& scene, Space& space) const {
  const auto [place, added] = space.ensembles.try_emplace(scene.ensemble);
  Memory& memory = place->second;
  Legacy legacy;
  if (const Object* plan = FindPlan(scene); added && plan != nullptr) {
    legacy = ReadLegacy(*plan);
    memory.last_pods = ReadLastPodsOf(*plan);
    memory.solved_version = legacy.solved_version;
  }
  if (added && scene.group != nullptr) {
    memory.attempts = JsonDocument(scene.group->status).root()["solverAttemptCount"].Int();
  }
  std::map<std::string, Specs> known = std::exchange(memory.specs, {});
  for (Member& member : scene.members) {
    const Application& application = *member.application;
    const auto read = [&](const std::string& text) {
      return ReadSpec(text, application, scene.ensemble, context_.scheduler);
    };
    Specs& specs = memory.specs[application.uid] = std::move(known[application.uid]);
    if (const auto text = legacy.accepted_specs.find(application.uid); text != legacy.accepted_specs.end()) {
      if (SpecPtr spec = read(text->second); !spec->problem) specs.accepted = std::move(spec);
    }
    if (specs.accepted != nullptr && specs.accepted->text == application.spec) {
      specs.latest = specs.accepted;
    } else if (specs.latest == nullptr || specs.latest->text != application.spec) {
      specs.latest = read(application.spec);
    }
    member.specs = &specs;
  }
  return memory;
}

// No pod is stopped for a template from which the API server would make none.
Verdict Ensembles::Judge(const Member& member, Orders& orders) const {
  Verdict verdict;
  for (const WorkloadSpec& workload : member.specs->latest->workloads) {
    const migration::Blueprint& blueprint = workload.blueprint;
    const WorkloadSpec* before = member.specs->accepted->Find(blueprint.workload);
    if (before != nullptr && before->blueprint.revision == blueprint.revision) continue;
    Order trial{.key = absl::StrCat("a trial of ", OrderKey(kPodKind, blueprint.space, blueprint.workload)),
                .purpose = Order::Purpose::kTrial,
                .request = migration::CreatePodRequest(blueprint)};
    absl::StrAppend(&trial.key, " at revision ", blueprint.revision);
    trial.request.query.emplace_back("dryRun", "All");
    const Outcome outcome = context_.find_outcome(trial.key);
    orders.Add(std::move(trial));
    const std::string objection = before == nullptr ? "" : FindLiveObjection(workload, context_.volumes.storage());
    const std::string problem = !objection.empty()         ? "it could not be moved live, since " + objection
                                : !outcome.problem.empty() ? "its pod could not be created: " + outcome.problem
                                                           : "";
    if (!problem.empty() && !verdict.problem) {
      verdict.problem = {blueprint.name, absl::StrCat("Workload ", Quoted(workload.basename), ": ", problem, ".")};
    }
    verdict.pending |= !outcome.passed;
  }
  verdict.pending &= !verdict.problem;
  return verdict;
}

void Ensembles::Cast(Scene& scene, Memory& memory, const std::vector<const OwnedPod*>& pods,
                     std::set<std::string>& readers) {
  std::map<std::string, std::vector<const OwnedPod*>> by_workload;
  for (const OwnedPod* pod : pods) {
    if (pod->ensemble == scene.ensemble && !pod->owner.empty()) by_workload[pod->workload].push_back(pod);
  }
  std::set<std::string> names;
  for (const Member& member : scene.members) {
    if (member.specs->accepted == nullptr) continue;
    for (const WorkloadSpec& spec : member.specs->accepted->workloads) {
      const std::string& name = *names.insert(spec.blueprint.workload).first;
      if (!spec.prototype->claims.empty()) readers.insert(spec.prototype->uid);
      scene.workloads.push_back({.member = &member,
                                 .spec = &spec,
                                 .shaped = Shaped(spec.prototype, context_.volumes),
                                 .live_objection = FindLiveObjection(spec, context_.volumes.storage()),
                                 .moving = context_.is_moving(scene.ensemble, name),
                                 .pods = by_workload[name],
                                 .last = &memory.last_pods[name]});
      ObservePods(scene.workloads.back(), context_.cache, scene.now);
    }
  }
  // A workload that is removed and added again must not forget a pod that may still run.
  std::erase_if(memory.last_pods, [&](const auto& it) {
    const auto& [name, last] = it;
    if (names.contains(name) || by_workload.contains(name)) return false;
    return last.pod.empty() || last.unborn ||
           migration::FindReasonToFence(context_.cache, last.node, last.last_seen, scene.now).empty();
  });
  FindChannels(context_.tables.channels, scene);
}

void Ensembles::Tend(Scene& scene, Memory& memory, std::set<std::string>& claimed, Review& review) const {
  const Tables& tables = context_.tables;
  const std::string plan_key = OrderKey(kPlanKind, scene.space, PlanName(scene));
  const Object* plan = FindPlan(scene);
  const bool taken = plan == nullptr && tables.plans.Find(scene.space, PlanName(scene)) != nullptr;
  std::string problem = taken ? "the name is taken" : context_.find_outcome(plan_key).problem;
  if (!problem.empty())
    problem = absl::StrCat(kPlanKind.name, " ", PlanName(scene), " cannot be written: ", problem, ".");
  const LastPods stored = plan != nullptr ? ReadLastPodsOf(*plan) : LastPods();
  const bool can_store = tables.plans.listed() && problem.empty() && (plan == nullptr || !plan->deleting);

  TendChannels(scene, {tables, context_.networks, context_.has_operator, context_.find_outcome, claimed},
               review.orders);
  review.depends_on_time |= TendPods(
      scene, {context_.cache, tables.pods, can_store ? &stored : nullptr, context_.find_outcome}, review.orders);
  if (scene.has_work() && scene.solved() && std::exchange(memory.solved_version, scene.version) != scene.version) {
    ++memory.attempts;
  }
  const auto has_started = [](const Member& member) { return member.specs->accepted != nullptr || member.has_pods; };
  if (tables.plans.listed() && !taken && std::ranges::any_of(scene.members, has_started)) {
    claimed.insert(plan_key);
    ShowPlan(scene, memory.last_pods, context_.networks, plan, review.orders);
  }
  ShowStatuses(scene, memory.attempts, problem, review.orders);
  for (const Channel& channel : scene.channels) {
    if (channel.done() || channel.plan.route.links.empty()) continue;
    review.traffic.push_back(
        {IdOf(scene.space, channel.name), channel.plan.route, channel.held_bandwidth(scene.solved())});
  }
}

const Object* Ensembles::FindPlan(const Scene& scene) const {
  const Object* plan = context_.tables.plans.Find(scene.space, PlanName(scene));
  return plan != nullptr && plan->ensemble == scene.ensemble ? plan : nullptr;
}

}  // namespace berth::k8shim::swm
