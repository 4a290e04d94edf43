// The JSON of kube-scheduler's extender protocol, for the verb that filters nodes.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace berth::k8shim::spark {

// kube-scheduler's question: on which of these nodes may this pod go?
struct Call {
  std::string uid;
  std::string scheduler;
  std::string role;
  std::vector<std::string> nodes;  // Sorted, each once.
};

// One of the two is empty.
struct Answer {
  std::string node;
  std::string refusal;
};

// InvalidArgument if it is no call at all, and FailedPrecondition if kube-scheduler is configured wrongly.
absl::StatusOr<Call> ReadCall(absl::string_view body);
std::string WriteAnswer(const Answer& answer, const std::vector<std::string>& offered);
std::string WriteError(absl::string_view message);

}  // namespace berth::k8shim::spark
