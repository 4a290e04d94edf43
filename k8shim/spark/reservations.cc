#include "k8shim/spark/reservations.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/spark/members.h"

namespace berth::k8shim::spark {
namespace {

// An earlier run may have had the same application id.
bool BelongsTo(const Reservation* reservation, const Pod& driver) {
  if (reservation == nullptr) return false;
  const std::string& owner = reservation->metadata.owner_uid;
  return owner.empty() ? reservation->layout.driver.pod == driver.name : owner == driver.uid;
}

// The stored layout gives the slots their names, so they outlast a restart, and a write on stale news meets a conflict.
Layout UpdatedLayout(const Gang& gang, const std::string* driver_node, const Job& job, Layout layout) {
  layout.driver.pod = DriverOf(&gang)->name;
  if (driver_node != nullptr) {
    layout.driver.node = *driver_node;
  } else if (const Slots slots = StatusOf(gang, kDriver).slots; !slots.empty()) {
    layout.driver.node = slots.begin()->first;
  }
  layout.executors.resize(job.min_executors);
  UpdateSlots(BoundExecutors(gang), StatusOf(gang, kExecutor), layout.executors);
  while (!layout.executors.empty() && layout.executors.back().node.empty()) layout.executors.pop_back();
  return layout;
}

}  // namespace

Reservations::Reservations(const Context& context, AnsweredNode answered_node)
    : context_(context),
      answered_node_(std::move(answered_node)),
      store_(context, {.path = kReservationsPath,
                       .task = "write a ResourceReservation",
                       .read = ReadReservation,
                       .compose = std::bind_front(&Reservations::Compose, this),
                       .on_available = [this] {
                         for (const auto& [id, gang] : context_.gangs.all()) Touch(gang);
                       }}) {}

std::optional<GangStatus> Reservations::Recall(const Gang& gang) const {
  const PodPtr driver = DriverOf(&gang);
  const Reservation* stored = store_.Find(gang.space, gang.name);
  if (driver == nullptr || !BelongsTo(stored, *driver)) return std::nullopt;
  GangStatus status{.state = GangStatus::State::kStarted,
                    .start_time = std::max<int64_t>(stored->metadata.create_time, 1)};
  const Layout& layout = stored->layout;
  if (!driver->bound() && !layout.driver.node.empty()) status.groups[kDriver].slots[layout.driver.node] = 1;
  status.groups[kExecutor].slots = UnclaimedSlots(BoundExecutors(gang), layout.executors);
  return status;
}

void Reservations::Touch(const Gang& gang) {
  if (!IsJob(&gang)) return;
  // Each write carries every slot, so those of a large job are rarer.
  store_.Touch(gang.space, gang.name, Store<Reservation>::kGather + absl::Milliseconds(gang.members.size()));
}

std::optional<ApiRequest> Reservations::Compose(const std::string& space, const std::string& name,
                                                const Reservation* stored) const {
  const Gang* gang = context_.gangs.Find(absl::StrCat(space, "/", kGangKind, "/", name));
  const PodPtr driver = DriverOf(gang);
  const absl::StatusOr<Job> job = driver == nullptr ? absl::NotFoundError("") : ReadJob(*driver->gang_annotations);
  const bool current = driver != nullptr && BelongsTo(stored, *driver);
  if (!job.ok() || gang->spec == nullptr || gang->status.start_time == 0) {
    // After a restart, a job counts as started until the core says why it waits.
    const bool in_doubt = current && gang->spec != nullptr && gang->status.message.empty();
    if (in_doubt || !store_.MayDelete(stored)) return std::nullopt;
    return DeleteReservation(stored->metadata);
  }
  // A new object gets a creation time of its own, which recovery takes for the job's start.
  if (stored != nullptr && !current) return DeleteReservation(stored->metadata);
  const std::string* driver_node = driver->bound() ? &driver->node : answered_node_(*driver);
  const Layout layout = UpdatedLayout(*gang, driver_node, *job, current ? stored->layout : Layout());
  if (layout.driver.node.empty()) return std::nullopt;
  if (current && layout == stored->layout && stored->metadata.written_by_berth) return std::nullopt;
  return WriteReservation(name, *driver, *job, layout, current ? &stored->metadata : nullptr);
}

}  // namespace berth::k8shim::spark
