#pragma once

#include <string>

#include "common/http_message.h"

namespace berth::k8shim::admission {

struct Routing {
  std::string scheduler;
  // Like kube-system it is never routed, since Berth cannot place the pods that it needs to start.
  std::string own_namespace;
};

// Answers an AdmissionReview at /stamp or /route. The webhook's configuration chooses whose requests come to each.
// Pure; safe on any thread.
[[nodiscard]] HttpResponse Review(const Routing& routing, const HttpRequest& call);

}  // namespace berth::k8shim::admission
