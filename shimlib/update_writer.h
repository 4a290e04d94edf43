#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "berth/v1/scheduler.pb.h"

namespace berth {

// Packs the changes of one stream into Update messages that mean what the calls meant in their order. The core applies
// a message in the order of its fields, so a change that would overtake an earlier one to the same thing starts a new
// message. Not thread-safe.
class UpdateWriter {
 public:
  // A message is closed by the item that takes it past this size.
  static constexpr size_t kMessageBytes = size_t{128} * 1024;

  // `send` gets each serialized Update. `on_pending` is called when a message gets its first item, so that the owner
  // can arrange a Flush. Neither may call back.
  UpdateWriter(std::function<void(std::string)> send, std::function<void()> on_pending);

  void Add(v1::Hello hello);
  void Add(v1::Configuration configuration);
  void Add(v1::Budget budget);
  void Add(v1::Namespace space);
  void Add(v1::Node node);
  void Add(v1::Application application);
  void Add(v1::Gang gang);
  void Add(v1::Allocation allocation);
  void Add(v1::Ask ask);
  void Add(v1::Confirmation confirmation);
  void Add(v1::Failure failure);
  void Add(v1::DisruptionFailure failure);
  void Add(v1::Network network);
  void Add(v1::Ensemble ensemble);
  void Add(v1::MigrationReport report);
  void Release(absl::string_view id);
  // Its work must have been released or moved to another application.
  void RemoveApplication(absl::string_view id);
  void RemoveGang(absl::string_view id);
  void RemoveNode(absl::string_view name);
  void RemoveBudget(absl::string_view id);
  void RemoveNamespace(absl::string_view name);
  void RemoveNetwork(absl::string_view name);
  void RemoveEnsemble(absl::string_view id);

  // The id of the shape at the address `identity`, which must stay taken until the matching ReleaseShape. Its first
  // user has it described and sent, and its last one has it removed. Ids are never reused.
  uint64_t AcquireShape(const void* identity, absl::FunctionRef<void(v1::Shape&)> describe);
  // Returns whether that was the last user.
  bool ReleaseShape(const void* identity);

  // Writes the barrier and flushes.
  void CompleteSnapshot();
  void Flush();

 private:
  struct SharedShape {
    uint64_t id = 0;
    size_t users = 0;
  };

  void KeepOrderOfWork(absl::string_view id, int field);
  void Count(size_t item_bytes);

  std::function<void(std::string)> send_;
  std::function<void()> on_pending_;
  absl::flat_hash_map<const void*, SharedShape> shapes_;
  uint64_t last_shape_id_ = 0;

  // The open message, and what in it a later change could overtake.
  v1::Update update_;
  size_t bytes_ = 0;
  absl::flat_hash_map<std::string, int> last_field_of_work_;
  absl::flat_hash_set<std::string> removed_applications_;
  absl::flat_hash_set<std::string> removed_gangs_;
  absl::flat_hash_set<std::string> removed_nodes_;
  absl::flat_hash_set<std::string> removed_budgets_;
  absl::flat_hash_set<std::string> removed_namespaces_;
  absl::flat_hash_set<std::string> removed_networks_;
  absl::flat_hash_set<std::string> removed_ensembles_;
};

}  // namespace berth
