#include "eventsvc/service.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace berth::events {
namespace {

// Between rounds, so that a trickle of records wakes the readers only so often.
constexpr std::chrono::milliseconds kRest(10);
constexpr std::chrono::seconds kExpiryInterval(60);

std::string RandomUuid() {
  std::random_device random;
  return absl::StrFormat("%08x-%04x-4%03x-%04x-%04x%08x", random(), random() & 0xffff, random() & 0xfff,
                         0x8000 | (random() & 0x3fff), random() & 0xffff, random());
}

}  // namespace

Service::Service(Options options) : options_(std::move(options)), instance_(RandomUuid()) {
  ring_.SetCapacity(status_.settings.capacity);
  thread_ = std::thread([this] { Run(); });
}

Service::~Service() {
  {
    const std::scoped_lock lock(intake_mutex_);
    closing_ = true;
  }
  arrived_.notify_one();
  thread_.join();
}

void Service::Submit(int64_t time, const std::string& partition, Batch batch) {
  if (batch.empty()) return;
  size_t bytes = sizeof(Arrival);
  uint64_t records = 0;
  for (const Batch::Piece& piece : batch.pieces()) {
    bytes += piece.bytes.capacity();
    records += piece.records;
  }
  {
    const std::scoped_lock lock(intake_mutex_);
    if (intake_bytes_ > options_.intake_bytes) {
      intake_.back().dropped += records;
      return;
    }
    intake_bytes_ += bytes;
    intake_.push_back({time, partition, std::move(batch)});
  }
  arrived_.notify_one();
}

void Service::Configure(const Settings& settings) {
  {
    const std::scoped_lock lock(intake_mutex_);
    intake_.push_back({.settings = settings});
  }
  arrived_.notify_one();
}

void Service::Stop() {
  const std::scoped_lock lock(mutex_);
  status_.stopping = true;
  stored_.notify_all();
}

void Service::Run() {
  while (true) {
    {
      std::unique_lock lock(intake_mutex_);
      arrived_.wait_for(lock, kExpiryInterval, [this] { return closing_ || !intake_.empty(); });
      if (closing_) return;
    }
    Look();
    std::this_thread::sleep_for(kRest);
  }
}

void Service::Drain() {
  std::vector<Arrival> arrivals;
  {
    const std::scoped_lock lock(intake_mutex_);
    arrivals.swap(intake_);
    intake_bytes_ = 0;
  }
  for (const Arrival& arrival : arrivals) Store(arrival);
  if (!arrivals.empty()) stored_.notify_all();
  ring_.DropOlderThan(absl::ToUnixNanos(absl::FromUnixNanos(options_.clock()) - status_.settings.max_age));
}

void Service::Store(const Arrival& arrival) {
  if (arrival.settings) {
    const bool was_enabled = std::exchange(status_.settings, *arrival.settings).enabled;
    ring_.SetCapacity(status_.settings.capacity);
    if (!was_enabled && status_.settings.enabled) NoteGap("Recording was switched off.");
  }
  newest_ = std::max(newest_, arrival.time);
  ring_.Append(newest_, arrival.partition, arrival.batch);
  if (arrival.dropped == 0) return;
  status_.dropped += arrival.dropped;
  NoteGap(absl::StrCat(arrival.dropped, " records came too fast and were dropped."));
}

void Service::NoteGap(const std::string& message) {
  Batch gap;
  gap.Add(Kind{Type::kGap}, {.message = message});
  newest_ = std::max(newest_, options_.clock());
  ring_.Append(newest_, "", gap);
}

Service::Status Service::CurrentStatus() const {
  Status status = status_;
  status.begin = ring_.begin();
  status.end = ring_.end();
  status.bytes = ring_.bytes();
  return status;
}

Service::Status Service::Look() {
  const std::scoped_lock lock(mutex_);
  Drain();
  return CurrentStatus();
}

Excerpt Service::From(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  id = std::max(id, ring_.begin());
  Excerpt excerpt = id < ring_.end() ? ring_.Around(id) : Excerpt{.end = id};
  excerpt.begin = id;
  return excerpt;
}

Excerpt Service::Before(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  Excerpt excerpt = id > ring_.begin() ? ring_.Around(id - 1) : Excerpt{.begin = id};
  excerpt.end = id;
  return excerpt;
}

Service::Status Service::Await(uint64_t id, std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  stored_.wait_for(lock, longest, [&] { return ring_.end() > id || status_.stopping || !status_.settings.enabled; });
  return CurrentStatus();
}

bool Service::OpenStream(const std::string& host) {
  const std::scoped_lock lock(mutex_);
  const auto known = streams_by_host_.find(host);
  const uint64_t of_host = known == streams_by_host_.end() ? 0 : known->second;
  if (status_.streams >= status_.settings.max_streams ||
      (!host.empty() && of_host >= status_.settings.max_streams_per_host))
    return false;
  ++status_.streams;
  ++streams_by_host_[host];
  return true;
}

void Service::CloseStream(const std::string& host, bool cut_off) {
  const std::scoped_lock lock(mutex_);
  --status_.streams;
  if (cut_off) ++status_.readers_cut_off;
  if (--streams_by_host_[host] == 0) streams_by_host_.erase(host);
}

}  // namespace berth::events
