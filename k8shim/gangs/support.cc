#include "k8shim/gangs/support.h"

#include "k8shim/gangs/sized_dialect.h"

namespace berth::k8shim {

struct GangSupport::State {
  SizedDialect sized;
};

GangSupport::GangSupport(const Cache& /*cache*/, Gangs& gangs, Subscriptions& /*subscriptions*/, Lane& /*lane*/,
                         Timers& /*timers*/, const GangOptions& /*options*/)
    : state_(std::make_unique<State>()) {
  gangs.AddDialect(state_->sized);
}

GangSupport::~GangSupport() = default;

void GangSupport::OnConfigMapsChanged() {}

void GangSupport::OnNodeChanged(const std::string& /*name*/) {}

}  // namespace berth::k8shim
