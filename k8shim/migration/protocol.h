#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "k8shim/migration/decision.h"
#include "k8shim/migration/record.h"

namespace berth {
class UpdateWriter;
namespace v1 {
class Decisions;
}
}  // namespace berth

// Between migrations and berth.v1.
namespace berth::k8shim::migration {

struct CoreWord {
  enum class Kind : uint8_t { kGo, kWaiting, kStop };

  Kind kind = Kind::kGo;
  std::string source_uid;
  Decision decision;  // Its explanation is the cause of a wait or a stop.
};
std::vector<CoreWord> ReadWords(const v1::Decisions& decisions);

// `status` has an id. `claimed` is whether the target holds a node.
void Report(UpdateWriter& writer, const Record& record, const Status& status, bool claimed);

}  // namespace berth::k8shim::migration
