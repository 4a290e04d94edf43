#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "k8shim/client/api_message.h"

// The API calls that write events.k8s.io events. Pure functions.
namespace berth::k8shim {

// Something that happened to an object of the core API group.
struct Event {
  std::string kind;
  std::string space;  // Empty for a node.
  std::string name;
  std::string uid;
  bool warning = false;
  std::string action;
  std::string reason;
  std::string note;  // Cut to the 1,024 bytes that the API server takes.
};

// When and how often. The first two members make the event's name.
struct Occurrences {
  absl::Time first;
  uint64_t serial = 0;
  uint32_t count = 1;
  absl::Time last;
};

ApiRequest CreateEventRequest(const Event& event, const Occurrences& occurrences);
// The count must be above 1.
ApiRequest UpdateSeriesRequest(const std::string& space, const Occurrences& occurrences);

}  // namespace berth::k8shim
