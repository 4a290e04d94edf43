#pragma once

#include <functional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "k8shim/cache/subscriptions.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/gangs/pod_group.h"

namespace berth::k8shim {

// Gangs that a PodGroup of one kind describes. Not thread-safe; what it is given must outlive it.
class PodGroupDialect final : public Dialect {
 public:
  // `on_changed` hears the gang id of each PodGroup that has come, changed or gone.
  PodGroupDialect(PodGroupKind kind, Gangs& gangs, Subscriptions& subscriptions,
                  std::function<void(const std::string&)> on_changed);

  // By its gang's id. Null if there is none.
  [[nodiscard]] const PodGroup* Find(const std::string& id) const;

  [[nodiscard]] absl::string_view kind() const override;
  [[nodiscard]] absl::string_view marker() const override;
  [[nodiscard]] std::optional<Role> RoleOf(const Pod& pod) const override;
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const override;

 private:
  void Set(PodGroup group);
  void Remove(const std::string& space_and_name);
  void OnListed(int code, const std::string& problem);
  void Review(const std::string& id, bool tasks_changed);

  const PodGroupKind kind_;
  Gangs& gangs_;
  const std::function<void(const std::string&)> on_changed_;
  absl::flat_hash_map<std::string, PodGroup> groups_;
  std::string why_unread_;  // Why a PodGroup may exist without being known.
};

}  // namespace berth::k8shim
