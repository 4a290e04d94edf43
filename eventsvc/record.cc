#include "eventsvc/record.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace berth::events {

absl::string_view NameOf(Detail detail) {
  static constexpr std::pair<Detail, const char*> kNames[] = {
      {Detail::kRequestCancel, "REQUEST_CANCEL"},
      {Detail::kAllocation, "APP_ALLOC"},
      {Detail::kRequest, "APP_REQUEST"},
      {Detail::kRejected, "APP_REJECT"},
      {Detail::kNew, "APP_NEW"},
      {Detail::kAccepted, "APP_ACCEPTED"},
      {Detail::kRunning, "APP_RUNNING"},
      {Detail::kCompleting, "APP_COMPLETING"},
      {Detail::kCompleted, "APP_COMPLETED"},
      {Detail::kFailing, "APP_FAILING"},
      {Detail::kFailed, "APP_FAILED"},
      {Detail::kResuming, "APP_RESUMING"},
      {Detail::kExpired, "APP_EXPIRED"},
      {Detail::kBlockedByQueue, "APP_CANNOTRUN_QUEUE"},
      {Detail::kClearedByQueue, "APP_RUNNABLE_QUEUE"},
      {Detail::kBlockedByUser, "APP_CANNOTRUN_QUOTA"},
      {Detail::kClearedByUser, "APP_RUNNABLE_QUOTA"},
      {Detail::kNodeRemoved, "NODE_DECOMISSION"},
      {Detail::kNodeSchedulable, "NODE_SCHEDULABLE"},
      {Detail::kNodeAllocation, "NODE_ALLOC"},
      {Detail::kNodeCapacity, "NODE_CAPACITY"},
      {Detail::kNodeReservation, "NODE_RESERVATION"},
      {Detail::kQueueConfiguration, "QUEUE_CONFIG"},
      {Detail::kQueueDynamic, "QUEUE_DYNAMIC"},
      {Detail::kQueueType, "QUEUE_TYPE"},
      {Detail::kQueueMax, "QUEUE_MAX"},
      {Detail::kQueueGuaranteed, "QUEUE_GUARANTEED"},
      {Detail::kQueueApplication, "QUEUE_APP"},
      {Detail::kQueuePreemption, "QUEUE_PREEMPTION"},
      {Detail::kReleased, "ALLOC_CANCEL"},
      {Detail::kPreempted, "ALLOC_PREEMPT"},
      {Detail::kUserLimit, "UG_USER_LIMIT"},
      {Detail::kGroupLimit, "UG_GROUP_LIMIT"},
      {Detail::kGroupLink, "UG_APP_LINK"},
      {Detail::kUserUsage, "UG_USER_RESOURCE"},
      {Detail::kGroupUsage, "UG_GROUP_RESOURCE"},
      {Detail::kNodeEdited, "NODE_EDITED"},
      {Detail::kConfiguration, "PARTITION_CONFIG"},
      {Detail::kShim, "PARTITION_SHIM"},
      {Detail::kGangStarted, "GANG_STARTED"},
      {Detail::kGangDemand, "GANG_DEMAND"},
      {Detail::kSlotReserved, "SLOT_RESERVED"},
      {Detail::kSlotClaimed, "SLOT_CLAIMED"},
      {Detail::kSlotMoved, "SLOT_MOVED"},
      {Detail::kSlotCompacted, "SLOT_COMPACTED"},
      {Detail::kSlotTimedOut, "SLOT_TIMED_OUT"},
      {Detail::kSlotLost, "SLOT_LOST"},
      {Detail::kSlotReleased, "SLOT_RELEASED"},
      {Detail::kPlanSolved, "PLAN_SOLVED"},
      {Detail::kPlanUnsolved, "PLAN_UNSOLVED"},
      {Detail::kMigrationStarted, "MIGRATION_STARTED"},
      {Detail::kMigrationStep, "MIGRATION_STEP"},
      {Detail::kMigrationDone, "MIGRATION_DONE"},
      {Detail::kMigrationUndone, "MIGRATION_UNDONE"},
      {Detail::kMigrationCancelled, "MIGRATION_CANCELLED"},
  };
  for (const auto& [each, name] : kNames) {
    if (each == detail) return name;
  }
  return "";
}

absl::string_view Record::BareApplication() const {
  absl::string_view rest = subjects.application;
  return absl::ConsumePrefix(&rest, subjects.scope) && absl::ConsumePrefix(&rest, "/") && !absl::StrContains(rest, '/')
             ? rest
             : subjects.application;
}

absl::string_view Record::Object() const {
  switch (kind.type) {
    case Type::kRequest:
      return subjects.task;
    case Type::kApplication:
      return BareApplication();
    case Type::kNode:
      return subjects.node;
    case Type::kQueue:
      return subjects.queue;
    case Type::kUserGroup:
      return kind.detail == Detail::kUserLimit || kind.detail == Detail::kUserUsage ? subjects.user : subjects.group;
    case Type::kPartition:
    case Type::kGap:
      break;
  }
  return partition;
}

absl::string_view Record::Reference() const {
  if (kind.type == Type::kApplication || kind.type == Type::kNode) return subjects.task;
  if (kind.type == Type::kUserGroup && kind.detail != Detail::kGroupLink) return subjects.queue;
  return BareApplication();
}

}  // namespace berth::events
