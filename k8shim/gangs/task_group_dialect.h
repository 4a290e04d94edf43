#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "k8shim/gangs/gangs.h"
#include "k8shim/translate/gang_marks.h"

namespace berth::k8shim {

// YuniKorn's task groups. The gang is the pods of one application that have either annotation. Not thread-safe; what it
// is given must outlive it.
class TaskGroupDialect final : public Dialect, public GangObserver {
 public:
  TaskGroupDialect(const Cache& cache, Gangs& gangs) : cache_(cache), gangs_(gangs) {}

  // Follows the setting service.disableGangScheduling.
  void OnConfigMapsChanged();
  // The placeholder pods of an application for which YuniKorn bound only some are no members. Returns whether that is
  // news, in which case the caller reassigns them.
  bool SetPartlyPlaced(const std::string& application, bool partly) {
    return partly ? partly_placed_.insert(application).second : partly_placed_.erase(application) > 0;
  }

  [[nodiscard]] absl::string_view kind() const override { return "TaskGroups"; }
  [[nodiscard]] absl::string_view marker() const override { return kTaskGroupsAnnotation; }
  [[nodiscard]] std::optional<Role> RoleOf(const Pod& pod) const override;
  [[nodiscard]] absl::StatusOr<GangSpec> Describe(const Gang& gang) const override;

  void OnGangGone(const Gang& gang) override { definitions_.erase(gang.id); }

 private:
  struct Definition {
    std::string text;
    absl::StatusOr<std::vector<GroupSpec>> groups;
  };

  [[nodiscard]] absl::StatusOr<std::vector<GroupSpec>> GroupsOf(const Gang& gang) const;

  const Cache& cache_;
  Gangs& gangs_;
  bool disabled_ = false;
  absl::flat_hash_set<std::string> partly_placed_;
  // The last that was read for each gang.
  mutable absl::flat_hash_map<std::string, Definition> definitions_;
};

}  // namespace berth::k8shim
