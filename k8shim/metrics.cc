#include "k8shim/metrics.h"

#include <string>

#include "absl/strings/str_cat.h"

namespace berth::k8shim {
namespace {

std::string Name(const char* name) { return absl::StrCat("berth_k8shim_", name); }

void AddBindings(const Binder::Counts& counts, MetricsPage& page) {
  const auto add = [&](const char* outcome, uint64_t count) {
    page.Counter(Name("bindings_total"), "Tries to bind a pod.", {{"outcome", outcome}}, count);
  };
  add("bound", counts.bound);
  add("not_tried", counts.not_tried);
  add("ambiguous", counts.ambiguous);
  add("conflict", counts.conflict);
  add("refused", counts.refused);
  add("outdated", counts.outdated);
  page.Durations(Name("bind_duration_seconds"), "From when a pod can be bound until the API server has accepted that.",
                 {}, counts.latency);
}

void AddEvictions(const Evictor::Counts& counts, MetricsPage& page) {
  const auto add = [&](const char* outcome, uint64_t count) {
    page.Counter(Name("evictions_total"), "Victims of preemption.", {{"outcome", outcome}}, count);
  };
  add("evicted", counts.evicted);
  add("over_budget", counts.over_budget);
  add("refused", counts.refused);
}

void AddEvents(const EventWriter::Counts& counts, MetricsPage& page) {
  page.Counter(Name("events_written_total"), "Kubernetes events created or updated.", {}, counts.written);
  const auto add = [&](const char* reason, uint64_t count) {
    page.Counter(Name("events_dropped_total"), "Kubernetes events given up.", {{"reason", reason}}, count);
  };
  add("outdated", counts.outdated);
  add("late", counts.late);
  add("overflow", counts.overflowed);
  add("failed", counts.failed);
}

void AddSizes(const Shim& shim, MetricsPage& page) {
  const Parts& parts = shim.parts();
  const auto backlog = [&](const char* kind, size_t size) {
    page.Gauge(Name("backlog"), "Writes that await their turn.", {{"kind", kind}}, static_cast<double>(size));
  };
  backlog("urgent", parts.urgent.backlog());
  backlog("bindings", parts.binder.backlog());
  backlog("conditions", parts.conditions.backlog());
  backlog("events", parts.events.backlog() + parts.scheduled_events.backlog());
  const auto pods = [&](const char* part, size_t size) {
    page.Gauge(Name("pods"), "Pods that a part of the shim keeps state for.", {{"part", part}},
               static_cast<double>(size));
  };
  pods("cache", parts.cache.pod_count());
  pods("held_back", shim.held_back_count());
  pods("bindings", parts.binder.pod_count());
  pods("conditions", parts.conditions.pod_count());
  pods("events", parts.waiting_events.pod_count());
}

std::string CodeLabel(ApiResult::Outcome outcome, int code) {
  if (outcome == ApiResult::Outcome::kAnswered) return absl::StrCat(code);
  return outcome == ApiResult::Outcome::kNotSent ? "not_sent" : "no_answer";
}

}  // namespace

void AddMetrics(const Shim& shim, MetricsPage& page) {
  const Parts& parts = shim.parts();
  page.Gauge(Name("core_connected"), "1 while the stream to the core is open.", {}, shim.connected() ? 1 : 0);
  AddBindings(parts.binder.counts(), page);
  AddEvictions(parts.evictor.counts(), page);
  page.Counter(Name("conditions_written_total"), "Conditions written on waiting pods.", {}, parts.conditions.written());
  AddEvents(parts.events.counts(), page);
  AddSizes(shim, page);
}

void AddMetrics(const CountingClient& api, MetricsPage& page) {
  for (const auto& [ending, count] : api.counts()) {
    const auto& [verb, outcome, code] = ending;
    const MetricsPage::Labels labels = {{"verb", std::string(verb)}, {"code", CodeLabel(outcome, code)}};
    page.Counter(Name("api_requests_total"), "Requests to the API server that have ended.", labels, count);
    if (!ApiResult{.code = code}.ok()) {
      page.Counter(Name("api_errors_total"), "Requests to the API server that have failed.", labels, count);
    }
  }
}

}  // namespace berth::k8shim
