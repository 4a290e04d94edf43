// The two ways to read the history, for every protocol.
#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "eventsvc/query.h"
#include "eventsvc/service.h"

namespace berth::events {

using Visitor = absl::FunctionRef<void(const Record&)>;

// FailedPrecondition while recording is off, and Unavailable once the service is stopping.
absl::StatusOr<Service::Status> LookIfReadable(Service& service);

// Visits one page, and returns the id at which the next begins. Records that are overwritten before their turn show
// as a gap.
uint64_t ReadPage(Service& service, const Service::Status& status, const Query& query, Visitor visit);

// Follows the history, holding one of the streams. It keeps no records, only its place. For one thread at a time.
class Subscription {
 public:
  // ResourceExhausted if there are too many. The service must outlive it.
  static absl::StatusOr<std::unique_ptr<Subscription>> Open(Service& service, Query query, std::string host);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { service_.CloseStream(host_, cut_off_); }

  // Visits the next few records, after waiting up to a second for any. An error ends the stream, and says why.
  absl::Status Next(Visitor visit);
  [[nodiscard]] uint64_t next() const { return next_; }

 private:
  Subscription(Service& service, Query query, std::string host, uint64_t first)
      : service_(service), query_(std::move(query)), host_(std::move(host)), next_(first) {}

  Service& service_;
  const Query query_;
  const std::string host_;
  uint64_t next_;
  bool started_ = false;
  bool cut_off_ = false;
};

}  // namespace berth::events
