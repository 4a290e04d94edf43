#pragma once

#include <functional>
#include <optional>
#include <string>

#include "k8shim/gangs/dialect.h"
#include "k8shim/spark/context.h"
#include "k8shim/spark/objects.h"
#include "k8shim/spark/store.h"

namespace berth::k8shim::spark {

// Shows each started job's slots in a ResourceReservation, and reads them back after a restart.
class Reservations final : public GangObserver {
 public:
  // The node that kube-scheduler has been given for a waiting driver, or null.
  using AnsweredNode = std::function<const std::string*(const Pod&)>;

  Reservations(const Context& context, AnsweredNode answered_node);

  // As for Dialect::Recall.
  [[nodiscard]] std::optional<GangStatus> Recall(const Gang& gang) const;
  [[nodiscard]] size_t size() const { return store_.size(); }

 private:
  void OnGangChanged(const Gang& gang) override { Touch(gang); }
  void OnStatus(const Gang& gang, const GangStatus& /*before*/) override { Touch(gang); }
  void OnGangGone(const Gang& gang) override { Touch(gang); }

  void Touch(const Gang& gang);
  [[nodiscard]] std::optional<ApiRequest> Compose(const std::string& space, const std::string& name,
                                                  const Reservation* stored) const;

  const Context context_;
  const AnsweredNode answered_node_;
  Store<Reservation> store_;
};

}  // namespace berth::k8shim::spark
