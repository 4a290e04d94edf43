#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "k8shim/client/api_message.h"
#include "k8shim/translate/objects.h"
#include "k8shim/volumes/storage.h"

// How far a choice has been carried out, judged by the watches alone, and the write that it takes. Pure functions.
namespace berth::k8shim {

struct Progress {
  enum class Stage : uint8_t { kUnwritten, kPending, kBound, kFailed };

  Stage stage = Stage::kPending;
  std::string cause;    // Of a failure, as in "is gone". Its subject is the claim.
  std::string version;  // While it is unwritten: that of the object to write.
};

// `replaced_version` is set once the choice is known to have been stored: to the version that our write replaced, or
// to nothing if the watch showed it first.
Progress FindProgress(const Storage& storage, const Choice& choice, const Node& node,
                      const std::optional<std::string>& replaced_version);

// The choice must be unwritten. The write is conditional on the version that was seen.
ApiRequest ChoiceRequest(const Storage& storage, const Choice& choice);

}  // namespace berth::k8shim
