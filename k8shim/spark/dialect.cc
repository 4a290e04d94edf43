#include "k8shim/spark/dialect.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "k8shim/gangs/sizes.h"
#include "k8shim/spark/job.h"
#include "k8shim/spark/members.h"
#include "k8shim/translate/gang_marks.h"
#include "k8shim/translate/matching.h"

namespace berth::k8shim::spark {
namespace {

bool NamesAnotherGang(const Pod& pod) {
  constexpr std::array kMarks = {kGangAnnotation, kTaskGroupNameAnnotation, kPodGroupLabel, kVolcanoGroupAnnotation,
                                 kVolcanoOwnGroupAnnotation};
  return std::ranges::any_of(kMarks, [&](absl::string_view key) { return FindGangAnnotation(pod, key) != nullptr; });
}

// Until an executor exists, it is taken to go where its driver may.
std::shared_ptr<const Shape> ExecutorShape(const Job& job, const Constraints& driver) {
  return std::make_shared<Shape>(Shape{Larger(job.executor, {{"pods", 1}}),
                                       {.node_selector = driver.node_selector,
                                        .node_affinity = driver.node_affinity,
                                        .tolerations = driver.tolerations,
                                        .tolerates_cordon = driver.tolerates_cordon}});
}

void SetPacking(const Install& install, GangSpec& spec) {
  spec.zone_keys = {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"};
  spec.packing = GangSpec::Packing::kTight;
  if (install.binpack == Binpack::kDistributeEvenly) spec.packing = GangSpec::Packing::kEven;
  if (install.binpack == Binpack::kSingleAzMinimalFragmentation) spec.packing = GangSpec::Packing::kLeastFragmented;
  if (install.single_zone() || install.binpack == Binpack::kAzAwareTightlyPack) {
    spec.domain = {.keys = spec.zone_keys,
                   .preferred = !install.single_zone(),
                   .includes_unlabelled = true,
                   .surplus_may_leave = !install.executors_in_same_zone};
  }
}

void SetLine(const Install& install, const Pod& driver, GangSpec& spec) {
  const std::string group = InstanceGroupOf(driver, install);
  if (!install.fifo || group.empty()) return;
  spec.line = absl::StrCat(*driver.scheduler, "/", group);
  const auto own = install.enforce_after_by_group.find(group);
  spec.line_delay = own == install.enforce_after_by_group.end() ? install.enforce_after : own->second;
}

}  // namespace

absl::string_view SparkDialect::kind() const { return kGangKind; }

std::optional<Role> SparkDialect::RoleOf(const Pod& pod) const {
  const std::string* app_id = FindLabel(*pod.labels, kAppIdLabel);
  const std::string* role = FindLabel(*pod.labels, kSparkRoleLabel);
  const bool sized = DescribesJob(*pod.gang_annotations);
  if (!sized && (app_id == nullptr || role == nullptr || NamesAnotherGang(pod))) return std::nullopt;
  if (app_id == nullptr || app_id->empty()) {
    return Role{pod.name, kDriver, absl::StrCat("the label ", kAppIdLabel, " is missing")};
  }
  if (role != nullptr && (*role == kDriver || *role == kExecutor)) return Role{*app_id, *role};
  return Role{*app_id, kExecutor, absl::StrCat("the label ", kSparkRoleLabel, " must be driver or executor")};
}

absl::StatusOr<GangSpec> SparkDialect::Describe(const Gang& gang) const {
  const PodPtr driver = DriverOf(&gang);
  if (driver == nullptr) {
    return absl::UnavailableError(absl::StrCat("no driver has the label ", kAppIdLabel, " ", Quoted(gang.name)));
  }
  const absl::StatusOr<Job> job = ReadJob(*driver->gang_annotations);
  if (!job.ok()) return job.status();
  if (has_lapsed_(*driver)) return absl::UnavailableError("kube-scheduler has not bound the driver");

  std::shared_ptr<const Shape> executor = ExecutorShape(*job, driver->shape->constraints);
  shapes_.Share(executor);
  // The driver's group has no shape, so nothing is reserved for a driver that is held back, as by a missing volume.
  GangSpec spec{.groups = {{.name = kDriver,
                            .min = 1,
                            .max = 1,
                            .least_request = job->driver,
                            .ranking_key = install_.driver_label.name,
                            .ranking_values = install_.driver_label.values},
                           {.name = kExecutor,
                            .min = job->min_executors,
                            .max = job->max_executors,
                            .shape = std::move(executor),
                            .least_request = job->executor,
                            .ranking_key = install_.executor_label.name,
                            .ranking_values = install_.executor_label.values}}};
  SetPacking(install_, spec);
  SetLine(install_, *driver, spec);
  return spec;
}

}  // namespace berth::k8shim::spark
