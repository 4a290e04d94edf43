#include "k8shim/swm/support.h"

#include <set>
#include <utility>

#include "k8shim/extension.h"
#include "k8shim/migration/fencing.h"
#include "k8shim/shim.h"
#include "k8shim/swm/ensembles.h"
#include "k8shim/swm/pacer.h"

namespace berth::k8shim::swm {
namespace {

// Every other scope is a namespace. It sorts before them, so the core hears of a network before those who need it.
constexpr const char* kNetworks = "";
// The watches notice a change of the CRDs up to five seconds apart, and an API server that has just started denies
// for a moment that it has any, or that the shim may read them.
constexpr absl::Duration kKindsSettle = absl::Seconds(6);

std::string NamespaceOf(const std::string& id) { return id.substr(0, id.find('/')); }

}  // namespace

class Support::Controller final : public Extension, public migration::Workloads {
 public:
  Controller(Shim& shim, ApiClient& api, Timers& timers, IsMoving is_moving, const Options& options)
      : parts_(shim.parts()),
        timers_(timers),
        pacer_(timers, std::bind_front(&Controller::Look, this)),
        writer_(api, timers, WriterOptions([&shim] { return shim.MayWrite(); }, shim)),
        network_writer_(api, timers, WriterOptions([&shim] { return shim.MayInform(); }, shim)),
        networks_(options.network_operator),
        ensembles_({.tables = tables_,
                    .networks = networks_,
                    .cache = parts_.cache,
                    .volumes = parts_.volumes,
                    .feed = feed_,
                    .is_moving = std::move(is_moving),
                    .find_outcome = std::bind_front(&Writer::OutcomeOf, &writer_),
                    .scheduler = options.scheduler,
                    .has_operator = options.network_operator}) {
    parts_.extensions.push_back(this);
    parts_.volumes.SetOnFuturePodStale([this](const std::string& uid) { pacer_.Touch(NamespaceOf(uid)); });
    Watch(kGroupKind, tables_.groups, ReadGroup);
    Watch(kApplicationKind, tables_.applications, ReadApplication);
    Watch(kPlanKind, tables_.plans, ReadObject);
    Watch(kChannelKind, tables_.channels, ReadObject);
    Watch(kTopologyKind, networks_.topologies, ReadTopology, &network_writer_);
    Watch(kLinkKind, networks_.links, ReadLink, &network_writer_);
    Watch(kPathKind, networks_.paths, ReadPath, &network_writer_);
  }

  void OnStreamOpened(UpdateWriter& writer) override {
    feed_.Open(writer, parts_.feed->applications());
    started_ = true;
    Resume();
    pacer_.Flush();
  }

  void OnStreamClosed() override {
    feed_.Close();
    // Room that the core had reserved is gone, and with it the leave to create pods.
    for (const std::string& space : ensembles_.Namespaces()) pacer_.Touch(space);
  }

  void OnDecisions(const v1::Decisions& decisions) override {
    for (const std::string& ensemble : feed_.Hear(decisions)) pacer_.Touch(NamespaceOf(ensemble));
  }

  // At once, so that the core hears in the same message that a stateful pod there is not to be moved.
  void OnNodeChanged(const std::string& name) override {
    const bool troubled = !migration::FindNodeTrouble(parts_.cache, name).empty();
    const bool was_troubled = troubled_nodes_.erase(name) > 0;
    if (troubled && parts_.cache.FindNode(name) != nullptr) troubled_nodes_.insert(name);
    if (!troubled && !was_troubled) return;
    bool concerned = false;
    for (const auto& [id, pod] : tables_.pods.items) {
      if (pod.node != name) continue;
      pacer_.Touch(pod.space);
      concerned = true;
    }
    if (concerned && !was_troubled) pacer_.Flush();
  }

  void OnNamespaceChanged(const std::string& name) override { pacer_.Touch(name); }

  [[nodiscard]] std::optional<migration::Blueprint> FindBlueprint(const std::string& ensemble,
                                                                  const std::string& workload) const override {
    return ensembles_.FindBlueprint(ensemble, workload);
  }

  void OnMovingChanged(const std::string& ensemble, const std::string& /*workload*/) override {
    pacer_.Touch(NamespaceOf(ensemble));
  }

 private:
  Writer::Options WriterOptions(std::function<bool()> may_change, Shim& shim) {
    return {.may_change = std::move(may_change),
            .may_write_status = [&shim] { return shim.MayInform(); },
            .on_outcome = [this](const std::string& scope) { pacer_.Touch(scope); }};
  }

  // `network_writer` is given for the kinds that make up networks.
  template <typename Item>
  void Watch(const Kind& kind, Table<Item>& table, Item (*read)(Json), Writer* network_writer = nullptr) {
    const auto touch = [this, network_writer](const std::string& id) {
      pacer_.Touch(network_writer != nullptr ? kNetworks : NamespaceOf(id));
    };
    states_.push_back(&table.state);
    parts_.subscriptions.Add(
        {.path = CollectionPath(kind),
         .label_selector = std::string(kind.api_version == kApiVersion ? "" : kWorkloadIdLabel),
         .set =
             [&table, read, touch](Json json) {
               Item item = read(json);
               const std::string id = item.id();
               table.items.insert_or_assign(id, std::move(item));
               if (table.listed()) touch(id);
               return true;
             },
         .remove =
             [this, &kind, &table, touch, network_writer](const std::string& id) {
               const Item& item = table.items.at(id);
               (network_writer != nullptr ? *network_writer : writer_).OnGone(OrderKey(kind, item.space, item.name));
               table.items.erase(id);
               touch(id);
             },
         .listed =
             [this, &table](int code, const std::string& problem) {
               if (problem.empty()) SetState(table.state, TableState::kListed);
               if (code == http::kNotFound) SetState(table.state, TableState::kAbsent);
               if (code == http::kForbidden && table.state == TableState::kUnknown) {
                 LetKindsSettle();
                 SetState(table.state, TableState::kAbsent);
               }
             }});
  }

  void SetState(TableState& state, TableState next) {
    const TableState before = std::exchange(state, next);
    if (before == next) return;
    // Without Applications these two would only cost the API server.
    if (tables_.applications.listed() && !std::exchange(watches_owned_kinds_, true)) {
      Watch(kPodKind, tables_.pods, ReadOwnedPod);
      Watch(kServiceKind, tables_.services, ReadObject);
    }
    if (before != TableState::kUnknown) LetKindsSettle();
    Resume();
  }

  void LetKindsSettle() {
    settling_ = true;
    timers_.After(kKindsSettle, [this, change = ++changes_of_kinds_] {
      if (change != changes_of_kinds_) return;
      settling_ = false;
      Resume();
    });
  }

  // Nothing is concluded from a kind that may yet turn out to have objects.
  void Resume() {
    const auto count = [this](TableState state) {
      return static_cast<size_t>(std::ranges::count_if(states_, [&](const TableState* it) { return *it == state; }));
    };
    if (count(TableState::kListed) == states_.size()) settling_ = false;
    pacer_.SetPaused(!started_ || settling_ || count(TableState::kUnknown) > 0);
    pacer_.Touch(kNetworks);
    for (const std::string& space : ensembles_.Namespaces()) pacer_.Touch(space);
  }

  void Look(const std::string& scope) {
    if (scope == kNetworks) {
      const auto before = networks_.graph().declared_paths;
      network_writer_.Replace(scope, networks_.Review(std::bind_front(&Writer::OutcomeOf, &network_writer_)).Take());
      feed_.SetNetworks(networks_.graph().networks);
      if (before != networks_.graph().declared_paths) {
        for (const std::string& space : ensembles_.Namespaces()) pacer_.Touch(space);
      }
      return;
    }
    Ensembles::Review review = ensembles_.Look(scope, timers_.WallTime());
    writer_.Replace(scope, review.orders.Take());
    if (networks_.SetTraffic(scope, std::move(review.traffic))) pacer_.Touch(kNetworks);
    if (review.depends_on_time) pacer_.Poll(scope);
  }

  Parts& parts_;
  Timers& timers_;
  Pacer pacer_;
  Writer writer_;
  Writer network_writer_;  // Apart, since a large topology is thousands of writes that no pod waits for.
  Tables tables_;
  Networks networks_;
  CoreFeed feed_;
  Ensembles ensembles_;
  std::vector<const TableState*> states_;
  std::set<std::string> troubled_nodes_;
  uint64_t changes_of_kinds_ = 0;
  bool watches_owned_kinds_ = false;
  bool started_ = false;
  bool settling_ = false;
};

Support::Support(Shim& shim, ApiClient& api, Timers& timers, IsMoving is_moving, const Options& options)
    : controller_(std::make_unique<Controller>(shim, api, timers, std::move(is_moving), options)) {}

Support::~Support() = default;

migration::Workloads& Support::workloads() { return *controller_; }

}  // namespace berth::k8shim::swm
