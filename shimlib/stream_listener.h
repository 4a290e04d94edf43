#pragma once

#include "absl/status/status.h"

namespace berth {

class UpdateWriter;
namespace v1 {
class Decisions;
}

// The side of a shim that CoreStream drives. Every call comes on the shim's own thread.
class StreamListener {
 public:
  StreamListener() = default;
  virtual ~StreamListener() = default;
  StreamListener(const StreamListener&) = delete;
  StreamListener& operator=(const StreamListener&) = delete;

  // Write everything that is known before returning; the barrier follows. Then write changes to the same writer,
  // which is valid until OnStreamClosed.
  virtual void OnStreamOpened(UpdateWriter& writer) = 0;
  // Always of the open stream.
  virtual void OnDecisions(const v1::Decisions& decisions) = 0;
  // Decisions that have not been acted on are void. Another stream follows, unless OnSuperseded does.
  virtual void OnStreamClosed() = 0;
  // A newer shim owns the partition: stop writing to the cluster. This is the last call.
  virtual void OnSuperseded(const absl::Status& why) = 0;
};

}  // namespace berth
