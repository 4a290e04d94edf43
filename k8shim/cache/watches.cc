#include "k8shim/cache/watches.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/cache/optional_watch.h"
#include "k8shim/cache/required_watch.h"
#include "k8shim/client/reflector.h"
#include "k8shim/translate/json.h"
#include "k8shim/translate/namespaces.h"
#include "k8shim/translate/read.h"
#include "k8shim/translate/schemas.h"
#include "k8shim/volumes/read.h"

namespace berth::k8shim {
namespace {

// How long a watch that is open again is given to deliver what it missed.
constexpr absl::Duration kCatchUp = absl::Milliseconds(100);

}  // namespace

struct Watches::State {
  State(EventLoop& event_loop, ApiClient& client, std::function<void(bool)> tell)
      : loop(event_loop), api(client), on_behind(std::move(tell)), recovery(loop) {}

  void Report() const {
    const bool others_listed = namespaces.synced() && config_maps.synced() && classes.synced() && budgets.synced() &&
                               std::ranges::all_of(storage, [](const auto& it) { return it.second->synced(); }) &&
                               std::ranges::none_of(optional, &OptionalWatch::awaited);
    on_behind(!others_listed || nodes.listing() || pods.listing() || recovery.pending());
  }

  // Pods come last, after all that they refer to.
  std::vector<AnyWatch*> Required() {
    std::vector<AnyWatch*> all = {&namespaces, &config_maps, &classes, &budgets};
    for (const auto& [kind, watch] : storage) all.push_back(watch.get());
    all.insert(all.end(), {&nodes, &pods});
    return all;
  }

  // `kind` is the collection's name within `group`, which is the start of its path.
  template <typename Item>
  void WatchTable(const std::string& group, const char* kind, Item (*read)(Json), Table<Item>& table) {
    auto watch = std::make_unique<Watch<Item>>();
    watch->Start(loop, api, {.path = group + ApiPath({kind})},
                 {.read = read,
                  .set = std::bind_front(&Table<Item>::Set, &table),
                  .remove = [&table](Json metadata) { table.Remove(ReadId(metadata)); },
                  .replace = std::bind_front(&Table<Item>::Replace, &table),
                  .listing_changed = [this] { Report(); }});
    storage.emplace_back(kind, std::move(watch));
  }

  // Looks again and again, until all has been well twice in a row.
  void AwaitRecovery(bool was_well) {
    recovery.Start(kCatchUp, [this, was_well] {
      const bool well = nodes.problem().empty() && pods.problem().empty();
      if (well && was_well) {
        Report();
      } else {
        AwaitRecovery(well);
      }
    });
  }

  EventLoop& loop;
  ApiClient& api;
  std::function<void(bool)> on_behind;
  Timer recovery;
  Watch<Namespace> namespaces;
  Watch<ConfigMap> config_maps;
  Watch<std::string> classes;
  Watch<Budget> budgets;
  Watch<Node> nodes;
  Watch<PodPtr> pods;
  std::vector<std::pair<const char*, std::unique_ptr<AnyWatch>>> storage;
  std::vector<std::unique_ptr<OptionalWatch>> optional;
};

Watches::Watches(EventLoop& loop, ApiClient& api, Cache& cache, Storage& storage,
                 std::vector<std::string> scheduler_names, const std::string& config_namespace,
                 std::function<void(bool)> on_behind, PodReading pods)
    : state_(std::make_unique<State>(loop, api, std::move(on_behind))) {
  const auto listing_changed = [this] { state_->Report(); };
  const auto failed = [this] {
    state_->AwaitRecovery(false);
    state_->Report();
  };
  const auto by_name = [&cache](void (Cache::*remove)(const std::string&)) {
    return [&cache, remove](Json metadata) { (cache.*remove)(metadata["name"].String()); };
  };
  state_->namespaces.Start(loop, api, {.path = ApiPath({"api", "v1", "namespaces"})},
                           {.read = ReadNamespace,
                            .set = std::bind_front(&Cache::SetNamespace, &cache),
                            .remove = by_name(&Cache::RemoveNamespace),
                            .replace = std::bind_front(&Cache::ReplaceNamespaces, &cache),
                            .listing_changed = listing_changed});
  state_->config_maps.Start(loop, api, {.path = ApiPath({"api", "v1", "namespaces", config_namespace, "configmaps"})},
                            {.read = ReadConfigMap,
                             .set = std::bind_front(&Cache::SetConfigMap, &cache),
                             .remove = by_name(&Cache::RemoveConfigMap),
                             .replace = std::bind_front(&Cache::ReplaceConfigMaps, &cache),
                             .listing_changed = listing_changed});
  state_->classes.Start(loop, api, {.path = ApiPath({"apis", "scheduling.k8s.io", "v1", "priorityclasses"})},
                        {.read = ReadOptedOutClass,
                         .set = std::bind_front(&Cache::SetOptedOutClass, &cache),
                         .remove = by_name(&Cache::RemoveOptedOutClass),
                         .replace = std::bind_front(&Cache::ReplaceOptedOutClasses, &cache),
                         .listing_changed = listing_changed});
  state_->budgets.Start(loop, api, {.path = ApiPath({"apis", "policy", "v1", "poddisruptionbudgets"})},
                        {.read = ReadBudget,
                         .set = std::bind_front(&Cache::SetBudget, &cache),
                         .remove = [&cache](Json metadata) { cache.RemoveBudget(BudgetId(metadata)); },
                         .replace = std::bind_front(&Cache::ReplaceBudgets, &cache),
                         .listing_changed = listing_changed});
  const std::string core_group = ApiPath({"api", "v1"});
  const std::string storage_group = ApiPath({"apis", "storage.k8s.io", "v1"});
  state_->WatchTable(core_group, "persistentvolumeclaims", ReadClaim, storage.claims);
  state_->WatchTable(core_group, "persistentvolumes", ReadVolume, storage.volumes);
  state_->WatchTable(storage_group, "storageclasses", ReadStorageClass, storage.classes);
  state_->WatchTable(storage_group, "csinodes", ReadCsiNode, storage.csi_nodes);
  state_->WatchTable(storage_group, "csidrivers", ReadCsiDriver, storage.drivers);
  state_->WatchTable(storage_group, "csistoragecapacities", ReadStorageCapacity, storage.capacities);
  state_->WatchTable(storage_group, "volumeattachments", ReadAttachment, storage.attachments);
  state_->nodes.Start(loop, api, {.path = ApiPath({"api", "v1", "nodes"}), .schema = NodeSchema()},
                      {.read = ReadNode,
                       .set = std::bind_front(&Cache::SetNode, &cache),
                       .remove = by_name(&Cache::RemoveNode),
                       .replace = std::bind_front(&Cache::ReplaceNodes, &cache),
                       .listing_changed = listing_changed,
                       .failed = failed});
  const auto read_pod = [&cache, pods, names = std::move(scheduler_names)](Json object) -> std::optional<PodPtr> {
    std::optional<Pod> pod = ReadPod(object, names);
    if (!pod) return std::nullopt;
    if (!pods.movable) pod->mobility = nullptr;
    return cache.Share(*std::move(pod));
  };
  state_->pods.Start(loop, api,
                     {.path = ApiPath({"api", "v1", "pods"}),
                      .field_selector = "status.phase!=Succeeded,status.phase!=Failed",
                      .first_list_may_lag = pods.first_list_may_lag,
                      .schema = PodSchema()},
                     {.read = read_pod,
                      .set = std::bind_front(&Cache::SetPod, &cache),
                      .remove = [&cache](Json metadata) { cache.RemovePod(metadata["uid"].Text()); },
                      .replace = std::bind_front(&Cache::ReplacePods, &cache),
                      .listing_changed = listing_changed,
                      .failed = failed});
}

Watches::~Watches() = default;

void Watches::Follow(Subscriptions& subscriptions) {
  subscriptions.StartWith([state = state_.get()](Subscription subscription) {
    state->optional.push_back(std::make_unique<OptionalWatch>(state->loop, state->api, std::move(subscription),
                                                              [state] { state->Report(); }));
  });
}

void Watches::Withhold() {
  for (AnyWatch* watch : state_->Required()) watch->Withhold();
}

void Watches::Release() {
  for (AnyWatch* watch : state_->Required()) watch->Release();
  state_->Report();
}

size_t Watches::withheld_pod_count() const { return state_->pods.withheld_count(); }

std::string Watches::pods_version() const { return state_->pods.reflector().version(); }

void Watches::ListPodsAgain() { state_->pods.reflector().ListAgain(); }

std::string Watches::Problem() const {
  const std::pair<const char*, absl::string_view> problems[] = {
      {"pods", state_->pods.problem()},
      {"nodes", state_->nodes.problem()},
      {"namespaces", state_->namespaces.problem()},
      {"configmaps", state_->config_maps.problem()},
      {"priorityclasses", state_->classes.problem()},
      {"poddisruptionbudgets", state_->budgets.problem()},
  };
  for (const auto& [kind, problem] : problems) {
    if (!problem.empty()) return absl::StrCat(kind, ": ", problem);
  }
  for (const auto& [kind, watch] : state_->storage) {
    if (!watch->problem().empty()) return absl::StrCat(kind, ": ", watch->problem());
  }
  return "";
}

}  // namespace berth::k8shim
