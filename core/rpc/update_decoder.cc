#include "core/rpc/update_decoder.h"

#include "absl/strings/str_cat.h"
#include "core/rpc/gang_reader.h"
#include "core/rpc/move_reader.h"
#include "core/rpc/shape_reader.h"

namespace berth {
namespace {

constexpr size_t kMaxShapes = size_t{1} << 22;

// Returns whether the item is good.
bool Accept(const ItemReader& reader, Rejection::Kind kind, absl::string_view id, std::vector<Rejection>& rejections) {
  if (!reader.ok()) rejections.push_back({kind, Shorten(id), reader.problem()});
  return reader.ok();
}

MoveInputs DecodeMoves(const v1::Update& update, std::vector<Rejection>& rejections) {
  using Kind = Rejection::Kind;
  MoveInputs inputs{.removed_networks = {update.removed_networks().begin(), update.removed_networks().end()},
                    .removed_ensembles = {update.removed_ensembles().begin(), update.removed_ensembles().end()}};
  for (const v1::Network& network : update.networks()) {
    ItemReader reader;
    NetworkSpec spec = ReadNetwork(reader, network);
    if (!Accept(reader, Kind::kNetwork, network.name(), rejections)) spec = {Shorten(network.name())};
    if (!spec.name.empty()) inputs.networks.push_back(std::move(spec));
  }
  for (const v1::Ensemble& ensemble : update.ensembles()) {
    ItemReader reader;
    EnsembleSpec spec = ReadEnsemble(reader, ensemble);
    if (Accept(reader, Kind::kEnsemble, ensemble.id(), rejections)) {
      inputs.ensembles.push_back(std::move(spec));
    } else {
      inputs.removed_ensembles.push_back(ensemble.id());
    }
  }
  for (const v1::MigrationReport& report : update.migration_reports()) {
    ItemReader reader;
    MigrationReport spec = ReadReport(reader, report);
    if (Accept(reader, Kind::kMigration, report.id(), rejections)) inputs.reports.push_back(std::move(spec));
  }
  return inputs;
}

}  // namespace

void UpdateDecoder::DecodeShape(const v1::Shape& shape, std::vector<Rejection>& rejections) {
  ItemReader reader;
  if (reader.Require(shape.id() != 0, "id", "must not be zero") &&
      reader.Require(shapes_.size() < kMaxShapes || shapes_.contains(shape.id()), "id",
                     "the stream has too many shapes; remove those no longer used")) {
    KnownShape& known = shapes_[shape.id()];
    known.spec = ReadShape(reader, shape.resources(), shape.constraints());
    known.problem = reader.problem();
  }
  Accept(reader, Rejection::Kind::kShape, absl::StrCat(shape.id()), rejections);
}

template <typename Item>
std::shared_ptr<const ShapeSpec> UpdateDecoder::ShapeOf(const Item& item, ItemReader& reader) const {
  if (item.shape_id() == 0) return ReadShape(reader, item.resources(), item.constraints());
  const auto known = shapes_.find(item.shape_id());
  if (known == shapes_.end()) {
    reader.Require(false, "shape_id", absl::StrCat("this stream has not sent shape ", item.shape_id()));
    return nullptr;
  }
  reader.Require(item.resources().empty(), "resources", "must be left out when shape_id is set");
  reader.Require(!item.has_constraints(), "constraints", "must be left out when shape_id is set");
  reader.Require(known->second.problem.empty(), "shape", known->second.problem);
  return known->second.spec;
}

template <typename Item>
TaskSpec UpdateDecoder::DecodeTask(const Item& item, ItemReader& reader) {
  const v1::PreemptionTerms& terms = item.preemption();
  TaskSpec task{.id = reader.Name("id", item.id()),
                .application = reader.Text("application", item.application()),
                .priority = item.priority(),
                .create_time = item.create_time(),
                .name = reader.Text("name", item.name()),
                .scope = reader.Scope(item.namespace_()),
                .labels = reader.ReadLabels("labels", item.labels()),
                .preemption = {terms.never_preempts(), terms.opted_out(), terms.originator(), terms.pinned()},
                .gang = reader.Text("gang", item.gang()),
                .group = reader.Text("gang_group", item.gang_group())};
  task.shape = ShapeOf(item, reader);
  if (!item.has_mobility()) return task;
  Mobility mobility = ReadMobility(reader, item.mobility());
  if (!last_mobility_ || *last_mobility_ != mobility) last_mobility_ = std::make_shared<Mobility>(std::move(mobility));
  task.mobility = last_mobility_;
  return task;
}

Batch UpdateDecoder::Decode(const v1::Update& update, std::vector<Rejection>& rejections) {
  using Kind = Rejection::Kind;
  Batch batch{.releases = {update.releases().begin(), update.releases().end()},
              .removed_gangs = {update.removed_gangs().begin(), update.removed_gangs().end()},
              .removed_applications = {update.removed_applications().begin(), update.removed_applications().end()},
              .removed_nodes = {update.removed_nodes().begin(), update.removed_nodes().end()},
              .removed_budgets = {update.removed_budgets().begin(), update.removed_budgets().end()},
              .removed_scopes = {update.removed_namespaces().begin(), update.removed_namespaces().end()},
              .moves = DecodeMoves(update, rejections),
              .snapshot_complete = update.snapshot_complete()};
  for (const v1::Shape& shape : update.shapes()) DecodeShape(shape, rejections);
  for (const v1::Node& node : update.nodes()) {
    ItemReader reader;
    NodeSpec& spec = batch.nodes.emplace_back(reader.ReadNode(node));
    if (!Accept(reader, Kind::kNode, node.name(), rejections)) spec = {.name = node.name(), .rejected = true};
  }
  for (const v1::Application& application : update.applications()) {
    ItemReader reader;
    ApplicationSpec spec = reader.ReadApplication(application);
    if (Accept(reader, Kind::kApplication, spec.id, rejections)) batch.applications.push_back(std::move(spec));
  }
  for (const v1::Gang& gang : update.gangs()) {
    ItemReader reader;
    GangSpec& spec = batch.gangs.emplace_back(
        ReadGang(reader, gang, [&](const v1::GangGroup& group) { return ShapeOf(group, reader); }));
    if (!Accept(reader, Kind::kGang, gang.id(), rejections)) spec = {.id = gang.id()};
  }
  batch.tasks.reserve(update.allocations_size() + update.asks_size());
  for (const v1::Allocation& allocation : update.allocations()) {
    ItemReader reader;
    TaskSpec& task = batch.tasks.emplace_back(DecodeTask(allocation, reader));
    task.node = reader.Name("node", allocation.node());
    task.node_owned = allocation.node_owned();
    task.end_time = allocation.end_time();
    if (!Accept(reader, Kind::kAllocation, task.id, rejections)) task.shape = nullptr;
  }
  for (const v1::Ask& ask : update.asks()) {
    ItemReader reader;
    TaskSpec& task = batch.tasks.emplace_back(DecodeTask(ask, reader));
    task.reserved_node = reader.Text("reserved_node", ask.reserved_node());
    if (!Accept(reader, Kind::kAsk, task.id, rejections)) task.shape = nullptr;
  }
  batch.confirmations.reserve(update.confirmations_size());
  for (const v1::Confirmation& confirmation : update.confirmations()) {
    batch.confirmations.push_back({confirmation.ask_id(), confirmation.attempt()});
  }
  for (const v1::Failure& failure : update.failures()) {
    batch.failures.push_back({failure.ask_id(), failure.attempt(), Shorten(failure.reason()), failure.outdated()});
  }
  for (const v1::Budget& budget : update.budgets()) {
    ItemReader reader;
    BudgetSpec& spec = batch.budgets.emplace_back(reader.ReadBudget(budget));
    if (!Accept(reader, Kind::kBudget, spec.id, rejections)) spec = {Shorten(spec.id), Shorten(spec.scope)};
  }
  for (const v1::DisruptionFailure& failure : update.disruption_failures()) {
    batch.disruption_failures.push_back({failure.disruption_id(), failure.allocation_id(), Shorten(failure.budget())});
  }
  for (const v1::Namespace& scope : update.namespaces()) {
    ItemReader reader;
    ScopeSpec spec{reader.Scope(scope.name()), reader.ReadLabels("labels", scope.labels())};
    if (Accept(reader, Kind::kScope, spec.name, rejections)) batch.scopes.push_back(std::move(spec));
  }
  for (const uint64_t id : update.removed_shapes()) shapes_.erase(id);
  return batch;
}

}  // namespace berth
