// What the history holds. The numbers are those that YuniKorn's clients know.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace berth::events {

enum class Type : uint8_t { kRequest = 1, kApplication, kNode, kQueue, kUserGroup, kPartition, kGap };
enum class Change : uint8_t { kNone, kSet, kAdd, kRemove };

// Those from 1000 on are Berth's own.
enum class Detail : uint16_t {
  kNone = 0,
  kRequestCancel = 100,
  kAllocation = 200,
  kRequest = 201,
  kRejected = 202,
  kNew = 203,
  kAccepted = 204,
  kRunning = 206,
  kCompleting = 207,
  kCompleted = 208,
  kFailing = 209,
  kFailed = 210,
  kResuming = 211,
  kExpired = 212,
  kBlockedByQueue = 213,
  kClearedByQueue = 214,
  kBlockedByUser = 215,
  kClearedByUser = 216,
  kNodeRemoved = 300,
  kNodeSchedulable = 302,
  kNodeAllocation = 303,
  kNodeCapacity = 304,
  kNodeReservation = 306,
  kQueueConfiguration = 400,
  kQueueDynamic = 401,
  kQueueType = 402,
  kQueueMax = 403,
  kQueueGuaranteed = 404,
  kQueueApplication = 405,
  kQueuePreemption = 407,
  kReleased = 500,
  kPreempted = 501,
  kUserLimit = 600,
  kGroupLimit = 601,
  kGroupLink = 602,
  kUserUsage = 603,
  kGroupUsage = 604,
  kNodeEdited = 1300,
  kConfiguration = 1600,
  kShim = 1601,
  kGangStarted = 1700,
  kGangDemand = 1701,
  kSlotReserved = 1710,
  kSlotClaimed = 1711,
  kSlotMoved = 1712,
  kSlotCompacted = 1713,
  kSlotTimedOut = 1714,
  kSlotLost = 1715,
  kSlotReleased = 1716,
  kPlanSolved = 1800,
  kPlanUnsolved = 1801,
  kMigrationStarted = 1810,
  kMigrationStep = 1811,
  kMigrationDone = 1812,
  kMigrationUndone = 1813,
  kMigrationCancelled = 1814,
};

absl::string_view NameOf(Detail detail);

struct Kind {
  Type type = Type::kGap;
  Change change = Change::kNone;
  Detail detail = Detail::kNone;
};

// Whom a happening concerns. Any may be empty.
struct Subjects {
  absl::string_view task;  // Its id.
  absl::string_view pod;   // Its name.
  absl::string_view scope;
  absl::string_view application;
  absl::string_view node;
  absl::string_view queue;
  absl::string_view user;
  absl::string_view group;
  absl::string_view message;
};

using Amounts = std::vector<std::pair<std::string, int64_t>>;

// A view of a stored record, valid during the call that it is passed to.
struct Record {
  uint64_t id = 0;
  int64_t time = 0;  // Unix nanoseconds.
  absl::string_view partition;
  Kind kind;
  Subjects subjects;
  std::vector<std::pair<absl::string_view, int64_t>> amounts;

  // "train" for "ml/train" in the namespace ml.
  [[nodiscard]] absl::string_view BareApplication() const;
  // These two name applications in that way.
  [[nodiscard]] absl::string_view Object() const;
  [[nodiscard]] absl::string_view Reference() const;
};

}  // namespace berth::events
