#include "eventsvc/reading.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace berth::events {
namespace {

// It takes the id of the last one that is missing, so that a reader carries on from any record's id plus one.
void VisitGap(uint64_t begin, uint64_t end, Visitor visit) {
  const std::string message = absl::StrCat("Records ", begin, " to ", end - 1, " are no longer held.");
  visit({.id = end - 1, .kind = {Type::kGap}, .subjects = {.message = message}});
}

// Where the most recent `count` matches begin.
uint64_t FindLast(Service& service, uint64_t end, const Query& query, uint64_t count) {
  uint64_t first = end;
  while (count > 0) {
    const Excerpt excerpt = service.Before(end);
    if (excerpt.begin == excerpt.end) break;
    std::vector<uint64_t> ids;
    excerpt.Visit([&](const Record& record) {
      if (query.Matches(record)) ids.push_back(record.id);
    });
    const uint64_t taken = std::min<uint64_t>(count, ids.size());
    if (taken > 0) first = ids[ids.size() - taken];
    count -= taken;
    end = excerpt.begin;
  }
  return first;
}

absl::StatusOr<Service::Status> IfReadable(const Service::Status& status) {
  if (status.stopping) return absl::UnavailableError("The core is stopping");
  if (!status.settings.enabled) return absl::FailedPreconditionError("Event tracking is disabled");
  return status;
}

}  // namespace

absl::StatusOr<Service::Status> LookIfReadable(Service& service) { return IfReadable(service.Look()); }

uint64_t ReadPage(Service& service, const Service::Status& status, const Query& query, Visitor visit) {
  uint64_t left = query.count == 0 ? status.settings.page_size : std::min(query.count, status.settings.page_size);
  uint64_t next = query.last ? FindLast(service, status.end, query, std::min(*query.last, left))
                             : query.start.value_or(status.begin);
  while (left > 0 && next < status.end) {
    Excerpt excerpt = service.From(next);
    if (excerpt.begin > next) {
      VisitGap(next, excerpt.begin, visit);
      next = excerpt.begin;
      --left;
    }
    excerpt.end = std::min(excerpt.end, status.end);
    excerpt.Visit([&](const Record& record) {
      if (left == 0) return;
      next = record.id + 1;
      if (!query.Matches(record)) return;
      --left;
      visit(record);
    });
  }
  return next;
}

absl::StatusOr<std::unique_ptr<Subscription>> Subscription::Open(Service& service, Query query, std::string host) {
  const absl::StatusOr<Service::Status> status = LookIfReadable(service);
  if (!status.ok()) return status.status();
  if (query.start > status->end) {
    return absl::InvalidArgumentError(absl::StrCat("start: this run's next id is ", status->end));
  }
  if (!service.OpenStream(host)) return absl::ResourceExhaustedError("Too many streaming connections");
  const uint64_t first = query.start ? *query.start : FindLast(service, status->end, query, query.last.value_or(0));
  return std::unique_ptr<Subscription>(new Subscription(service, std::move(query), std::move(host), first));
}

absl::Status Subscription::Next(Visitor visit) {
  const bool started = std::exchange(started_, true);
  const auto status = IfReadable(started ? service_.Await(next_, std::chrono::seconds(1)) : service_.Look());
  if (!status.ok()) return status.status();
  const Excerpt excerpt = service_.From(next_);
  if (excerpt.begin > next_ && started) {
    cut_off_ = true;
    return absl::ResourceExhaustedError(absl::StrCat("The reader is too slow: records ", next_, " to ",
                                                     excerpt.begin - 1, " were gone before it read them"));
  }
  if (excerpt.begin > next_) VisitGap(next_, excerpt.begin, visit);
  excerpt.Visit([&](const Record& record) {
    if (query_.Matches(record)) visit(record);
  });
  next_ = excerpt.end;
  return absl::OkStatus();
}

}  // namespace berth::events
