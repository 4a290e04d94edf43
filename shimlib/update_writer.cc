#include "shimlib/update_writer.h"

#include <utility>

#include "common/check.h"

namespace berth {
namespace {

// The most that a tag and a length, or a shape id, take.
constexpr size_t kItemOverhead = 12;

template <typename Item>
size_t Append(Item item, google::protobuf::RepeatedPtrField<Item>* field) {
  const size_t bytes = item.ByteSizeLong();
  field->Add(std::move(item));
  return bytes;
}

}  // namespace

UpdateWriter::UpdateWriter(std::function<void(std::string)> send, std::function<void()> on_pending)
    : send_(std::move(send)), on_pending_(std::move(on_pending)) {}

void UpdateWriter::Add(v1::Hello hello) {
  *update_.mutable_hello() = std::move(hello);
  Count(update_.hello().ByteSizeLong());
}

void UpdateWriter::Add(v1::Configuration configuration) {
  // Each gets a result of its own.
  if (update_.has_configuration()) Flush();
  *update_.mutable_configuration() = std::move(configuration);
  Count(update_.configuration().ByteSizeLong());
}

void UpdateWriter::Add(v1::Budget budget) {
  if (removed_budgets_.contains(budget.id())) Flush();
  Count(Append(std::move(budget), update_.mutable_budgets()));
}

void UpdateWriter::Add(v1::Namespace space) {
  if (removed_namespaces_.contains(space.name())) Flush();
  Count(Append(std::move(space), update_.mutable_namespaces()));
}

void UpdateWriter::Add(v1::Node node) {
  if (removed_nodes_.contains(node.name())) Flush();
  Count(Append(std::move(node), update_.mutable_nodes()));
}

void UpdateWriter::Add(v1::Application application) {
  if (removed_applications_.contains(application.id())) Flush();
  Count(Append(std::move(application), update_.mutable_applications()));
}

void UpdateWriter::Add(v1::Gang gang) {
  if (removed_gangs_.contains(gang.id()) || removed_applications_.contains(gang.application())) Flush();
  Count(Append(std::move(gang), update_.mutable_gangs()));
}

void UpdateWriter::Add(v1::Allocation allocation) {
  if (removed_applications_.contains(allocation.application())) Flush();
  KeepOrderOfWork(allocation.id(), v1::Update::kAllocationsFieldNumber);
  Count(Append(std::move(allocation), update_.mutable_allocations()));
}

void UpdateWriter::Add(v1::Ask ask) {
  if (removed_applications_.contains(ask.application())) Flush();
  KeepOrderOfWork(ask.id(), v1::Update::kAsksFieldNumber);
  Count(Append(std::move(ask), update_.mutable_asks()));
}

void UpdateWriter::Add(v1::Confirmation confirmation) {
  KeepOrderOfWork(confirmation.ask_id(), v1::Update::kConfirmationsFieldNumber);
  Count(Append(std::move(confirmation), update_.mutable_confirmations()));
}

void UpdateWriter::Add(v1::Failure failure) {
  KeepOrderOfWork(failure.ask_id(), v1::Update::kFailuresFieldNumber);
  Count(Append(std::move(failure), update_.mutable_failures()));
}

void UpdateWriter::Add(v1::DisruptionFailure failure) {
  Count(Append(std::move(failure), update_.mutable_disruption_failures()));
}

void UpdateWriter::Add(v1::Network network) {
  if (removed_networks_.contains(network.name())) Flush();
  Count(Append(std::move(network), update_.mutable_networks()));
}

void UpdateWriter::Add(v1::Ensemble ensemble) {
  // An edit ends the hold of a requested move, so it must not overtake that move's report.
  if (removed_ensembles_.contains(ensemble.id()) || !update_.migration_reports().empty()) Flush();
  Count(Append(std::move(ensemble), update_.mutable_ensembles()));
}

void UpdateWriter::Add(v1::MigrationReport report) {
  Count(Append(std::move(report), update_.mutable_migration_reports()));
}

void UpdateWriter::Release(absl::string_view id) {
  KeepOrderOfWork(id, v1::Update::kReleasesFieldNumber);
  Count(update_.add_releases()->assign(id.data(), id.size()).size());
}

void UpdateWriter::RemoveApplication(absl::string_view id) {
  removed_applications_.emplace(id);
  Count(update_.add_removed_applications()->assign(id.data(), id.size()).size());
}

void UpdateWriter::RemoveGang(absl::string_view id) {
  removed_gangs_.emplace(id);
  Count(update_.add_removed_gangs()->assign(id.data(), id.size()).size());
}

void UpdateWriter::RemoveNode(absl::string_view name) {
  removed_nodes_.emplace(name);
  Count(update_.add_removed_nodes()->assign(name.data(), name.size()).size());
}

void UpdateWriter::RemoveBudget(absl::string_view id) {
  removed_budgets_.emplace(id);
  Count(update_.add_removed_budgets()->assign(id.data(), id.size()).size());
}

void UpdateWriter::RemoveNamespace(absl::string_view name) {
  removed_namespaces_.emplace(name);
  Count(update_.add_removed_namespaces()->assign(name.data(), name.size()).size());
}

void UpdateWriter::RemoveNetwork(absl::string_view name) {
  removed_networks_.emplace(name);
  Count(update_.add_removed_networks()->assign(name.data(), name.size()).size());
}

void UpdateWriter::RemoveEnsemble(absl::string_view id) {
  removed_ensembles_.emplace(id);
  Count(update_.add_removed_ensembles()->assign(id.data(), id.size()).size());
}

uint64_t UpdateWriter::AcquireShape(const void* identity, absl::FunctionRef<void(v1::Shape&)> describe) {
  SharedShape& shared = shapes_[identity];
  if (shared.users++ == 0) {
    shared.id = ++last_shape_id_;
    v1::Shape shape;
    describe(shape);
    shape.set_id(shared.id);
    Count(Append(std::move(shape), update_.mutable_shapes()));
  }
  return shared.id;
}

bool UpdateWriter::ReleaseShape(const void* identity) {
  const auto shared = shapes_.find(identity);
  Check(shared != shapes_.end(), "a released shape was acquired");
  if (--shared->second.users > 0) return false;
  update_.add_removed_shapes(shared->second.id);
  shapes_.erase(shared);
  Count(0);
  return true;
}

void UpdateWriter::CompleteSnapshot() {
  update_.set_snapshot_complete(true);
  bytes_ += kItemOverhead;
  Flush();
}

void UpdateWriter::Flush() {
  if (bytes_ == 0) return;
  send_(update_.SerializeAsString());
  update_ = {};
  bytes_ = 0;
  last_field_of_work_.clear();
  removed_applications_.clear();
  removed_gangs_.clear();
  removed_nodes_.clear();
  removed_budgets_.clear();
  removed_namespaces_.clear();
  removed_networks_.clear();
  removed_ensembles_.clear();
}

void UpdateWriter::KeepOrderOfWork(absl::string_view id, int field) {
  const auto last = last_field_of_work_.find(id);
  if (last != last_field_of_work_.end() && last->second > field) {
    // A confirmation adds nothing to an allocation, so it does no harm by coming second.
    const bool harmless =
        last->second == v1::Update::kConfirmationsFieldNumber && field == v1::Update::kAllocationsFieldNumber;
    if (!harmless) Flush();
  }
  last_field_of_work_[id] = field;
}

void UpdateWriter::Count(size_t item_bytes) {
  const bool first = bytes_ == 0;
  bytes_ += item_bytes + kItemOverhead;
  if (bytes_ >= kMessageBytes) {
    Flush();
  } else if (first) {
    on_pending_();
  }
}

}  // namespace berth
