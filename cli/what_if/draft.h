#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "berth/v1/what_if.pb.h"
#include "cli/what_if/claims.h"

namespace berth::cli {

// A pod that the shim would not offer to the core.
struct HeldPod {
  std::string id;
  std::string name;  // "namespace/name"
  std::string why;
};

// A question that is being put together. What it is given must outlive it.
class Draft final : private k8shim::Cache::Observer {
 public:
  Draft(Connection& to, const std::vector<Manifest>& files)
      : connection(to), manifests(files), cache(*this), claims(to, files, cache, notes) {}

  // Adds the shape to the question, once.
  uint64_t ShapeId(const std::shared_ptr<const k8shim::Shape>& shape);
  // Reads a pod that waits, whichever scheduler it names. Null if it has no name, or has finished.
  k8shim::PodPtr ReadPod(Json object);

  Connection& connection;
  const std::vector<Manifest>& manifests;
  Notes notes;
  k8shim::Cache cache;
  Claims claims;
  v1::WhatIfQuestion question;
  std::vector<HeldPod> held;

 private:
  void OnPodChanged(const k8shim::PodPtr& /*before*/, const k8shim::PodPtr& /*after*/) override {}
  void OnNodeChanged(const std::string& /*name*/, const k8shim::Node* /*node*/) override {}
  void OnNamespaceChanged(const std::string& /*name*/) override {}

  std::map<std::shared_ptr<const k8shim::Shape>, uint64_t> shape_ids_;
};

// These two add to the question: the pods that the manifests would make, and a node's pods with all their rules.
absl::Status AddNewWork(Draft& draft, const std::string& chosen_namespace);
void AddDrain(Draft& draft, const std::string& node);

}  // namespace berth::cli
