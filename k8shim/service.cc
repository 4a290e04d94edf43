#include "k8shim/service.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/logging.h"
#include "k8shim/client/read_only_client.h"
#include "k8shim/metrics.h"

namespace berth::k8shim {
namespace {

constexpr absl::Duration kLongestDrain = absl::Seconds(2);
constexpr absl::Duration kDrainPoll = absl::Milliseconds(10);

std::unique_ptr<ApiClient> CreateClient(EventLoop& loop, ClusterConfig cluster, bool read_only) {
  std::unique_ptr<ApiClient> client = ApiClient::Create(loop, std::move(cluster));
  return read_only ? MakeReadOnly(loop, std::move(client)) : std::move(client);
}

}  // namespace

Service::Service(Options options)
    : core_options_(std::move(options.core)),
      api_(CreateClient(loop_, std::move(options.cluster), core_options_.dry_run)),
      fenced_api_(api_, *this, [this] { return succession_->elector().held(); }),
      shim_api_(options.election ? static_cast<ApiClient&>(fenced_api_) : api_),
      shim_(shim_api_, *this, options.shim, std::bind_front(&Service::End, this)),
      spark_(shim_, *this, std::move(options.spark)),
      watches_(loop_, api_, shim_.cache(), shim_.storage(), std::move(options.scheduler_names),
               options.shim.config_namespace, [this](bool behind) { OnCacheBehind(behind); },
               {.movable = !core_options_.dry_run, .first_list_may_lag = options.election.has_value()}) {
  Timers& timers = *this;
  if (core_options_.dry_run) {
    shadow_.emplace(shim_.parts(), timers);
  } else {
    pod_caller_ = migration::PodCaller::Create(loop_);
    migration_.emplace(shim_, shim_api_, timers, *pod_caller_, options.migration);
    // Before swm's subscriptions, which a standby keeps warm: they only fill tables, and one has to scan every pod.
    if (options.election) {
      succession_.emplace(api_, timers, watches_, shim_.parts().subscriptions, *std::move(options.election),
                          Elector::Hooks{.caches_warm = [this] { return !cache_behind_; },
                                         .core_reachable = [this] { return core_ != nullptr && core_->reachable(); },
                                         .on_change = [this] { Advance(); },
                                         .on_deposed = std::bind_front(&Service::End, this)});
      migration_->KeepJobsWarm();
    }
    swm_.emplace(shim_, shim_api_, timers, std::bind_front(&migration::Support::IsMoving, &*migration_), options.swm);
    migration_->SetWorkloads(swm_->workloads());
  }
  watches_.Follow(shim_.parts().subscriptions);
}

absl::Status Service::Run() {
  loop_.Run();
  return result_;
}

void Service::Stop() {
  loop_.Post([this] {
    shim_.StopWriting();
    Drain(Now() + kLongestDrain);
  });
}

void Service::CheckReadiness(std::function<void(std::string)> answer) {
  loop_.Post([this, answer = std::move(answer)] {
    std::string problem = watches_.Problem();
    const bool stands_by = succession_ && !succession_->elector().has_led();
    if (problem.empty() && (core_ == nullptr || !core_->reachable()))
      problem = absl::StrCat("no stream to the core at ", core_options_.address);
    if (problem.empty() && succession_) problem = succession_->elector().Problem();
    if (problem.empty() && !stands_by && !shim_.connected()) problem = "the new leader is catching up";
    answer(std::move(problem));
  });
}

void Service::Scrape(std::function<void(HttpResponse)> answer) {
  loop_.Post([this, answer = std::move(answer)] {
    MetricsPage page;
    AddMetrics(shim_, page);
    AddMetrics(api_, page);
    spark_.AddMetrics(page);
    if (migration_) migration_->AddMetrics(page);
    if (succession_) succession_->AddMetrics(page);
    answer(page.Response());
  });
}

void Service::Filter(spark::Call call, std::function<void(spark::Answer)> answer) {
  loop_.Post([this, call = std::move(call), answer = std::move(answer)]() mutable {
    spark_.Filter(std::move(call), std::move(answer));
  });
}

void Service::After(absl::Duration delay, std::function<void()> task) {
  if (delay <= absl::ZeroDuration()) {
    loop_.Post(std::move(task));
  } else {
    loop_.After(delay, std::move(task));
  }
}

void Service::OnCacheBehind(bool behind) {
  cache_behind_ = behind;
  Advance();
}

void Service::Advance() {
  const Lease* lease = succession_ && succession_->caught_up() ? succession_->elector().held() : nullptr;
  // Without the Lease, another shim may be writing what the cache does not show yet.
  shim_.SetCacheBehind(cache_behind_ || (succession_ && lease == nullptr));
  if (cache_behind_) return;
  if (core_ == nullptr) {
    if (succession_) {
      LogInfo("read the cluster: %d pods", watches_.withheld_pod_count());
    } else {
      LogInfo("read the cluster: %d nodes, %d pods", shim_.cache().nodes().size(), shim_.cache().pod_count());
    }
    CoreStream::Options options = core_options_;
    options.standby = succession_.has_value();
    core_ = std::make_unique<CoreStream>(std::move(options),
                                         CoreStream::Executor{.post = std::bind_front(&EventLoop::Post, &loop_),
                                                              .after = std::bind_front(&Service::After, this)},
                                         shim_);
  }
  if (lease != nullptr) core_->TakeOver(lease->acquired);
}

void Service::End(absl::Status result) {
  shim_.StopWriting();
  result_ = std::move(result);
  loop_.Stop();
}

void Service::Drain(absl::Duration deadline) {
  if (shim_.bindings_in_flight() > 0 && Now() < deadline) {
    After(kDrainPoll, [this, deadline] { Drain(deadline); });
  } else if (succession_) {
    After(kLongestDrain, [this] { loop_.Stop(); });
    succession_->elector().Resign([this] { loop_.Stop(); });
  } else {
    loop_.Stop();
  }
}

}  // namespace berth::k8shim
