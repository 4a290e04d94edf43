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
      shim_(api_, *this, options.shim,
            [this](absl::Status why) {
              result_ = std::move(why);
              loop_.Stop();
            }),
      spark_(shim_, *this, std::move(options.spark)),
      watches_(
          loop_, api_, shim_.cache(), shim_.storage(), std::move(options.scheduler_names),
          options.shim.config_namespace, [this](bool behind) { OnCacheBehind(behind); },
          /*movable_pods=*/!core_options_.dry_run) {
  Timers& timers = *this;
  if (core_options_.dry_run) {
    shadow_.emplace(shim_.parts(), timers);
  } else {
    pod_caller_ = migration::PodCaller::Create(loop_);
    migration_.emplace(shim_, api_, timers, *pod_caller_, options.migration);
    swm_.emplace(shim_, api_, timers, std::bind_front(&migration::Support::IsMoving, &*migration_), options.swm);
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
    if (problem.empty() && !shim_.connected())
      problem = absl::StrCat("no stream to the core at ", core_options_.address);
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
  shim_.SetCacheBehind(behind);
  if (behind || core_ != nullptr) return;
  LogInfo("read the cluster: %d nodes, %d pods", shim_.cache().nodes().size(), shim_.cache().pod_count());
  core_ = std::make_unique<CoreStream>(core_options_,
                                       CoreStream::Executor{.post = std::bind_front(&EventLoop::Post, &loop_),
                                                            .after = std::bind_front(&Service::After, this)},
                                       shim_);
}

void Service::Drain(absl::Duration deadline) {
  if (shim_.bindings_in_flight() == 0 || Now() >= deadline) {
    loop_.Stop();
  } else {
    After(kDrainPoll, [this, deadline] { Drain(deadline); });
  }
}

}  // namespace berth::k8shim
