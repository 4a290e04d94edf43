#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "k8shim/client/api_message.h"
#include "k8shim/translate/objects.h"

// The API calls that carry out a placement, and what their answers prove. Pure functions.
namespace berth::k8shim {

// The core's decision for one pod.
struct Placement {
  std::string uid;
  std::string node;
  uint64_t attempt = 0;
  std::string application;
  std::string queue;
  std::string user;
  std::vector<std::string> groups;
  std::string originator;
  std::string gang_start;  // The value of kBoundGangStartAnnotation. Empty outside gangs.
};

ApiRequest BindRequest(const Pod& pod, const Placement& placement);

enum class BindOutcome : uint8_t {
  kBound,
  kNotTried,   // Throttled or never sent.
  kAmbiguous,  // It may have committed, or still may.
  kConflict,   // The pod may be bound already, even to this node.
  kRefused,
};
BindOutcome ClassifyBind(const ApiResult& result);

ApiRequest ReadRequest(const Pod& pod);

enum class ReadOutcome : uint8_t {
  kBound,       // To the placement's node.
  kUnbindable,  // Gone, replaced, terminating or bound elsewhere: no binding of ours can commit any more.
  kNotShown,    // Unbound when it was read, or we may not read it.
  kNoAnswer,
};
ReadOutcome ClassifyRead(const ApiResult& result, const Placement& placement);

}  // namespace berth::k8shim
