#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/config/parse.h"
#include "core/engine/test_cluster.h"
#include "core/host/host.h"
#include "core/journal/recorder.h"
#include "core/replay/replay.h"

namespace berth::replay {

inline std::filesystem::path NewDirectory() {
  static int count = 0;
  return std::filesystem::path(testing::TempDir()) / absl::StrCat("journal-", ++count);
}

inline std::string TextOf(const absl::StatusOr<Report>& report) {
  return report.ok() ? absl::StrJoin(report->lines, "\n") : report.status().ToString();
}

// A host with a journal, a clock and one stream. The journal is whole once this is destroyed.
class RecordedCore final : public Peer {
 public:
  RecordedCore(const std::filesystem::path& directory, uint64_t max_bytes, const std::string& config,
               Nanos start = 1000 * kSecond)
      : now(start),
        recorder(*journal::Recorder::Start(directory, max_bytes, now)),
        host({}, &history_, recorder.get()) {
    host.SetConfigFile(*ParseConfig(config), now);
  }

  void Open(const Session& session) { ASSERT_TRUE(host.Attach("default", session, *this, now).ok()); }
  void Apply(Batch batch) { host.Apply("default", std::move(batch), now); }

  // Works whenever the engine wants to.
  void Pass(Nanos span) {
    const Nanos end = now + span;
    for (Nanos next = now; next <= end; next = host.Work(now)) now = next;
    now = end;
  }

  void Send(Decisions decisions) override {
    for (Placement& placement : decisions.placements) placements.push_back(std::move(placement));
    for (const Disruption& each : decisions.disruptions)
      victims.insert(victims.end(), each.victims.begin(), each.victims.end());
  }
  [[nodiscard]] bool CanSend() const override { return true; }
  void OnIdle() override {}
  void OnReplaced(absl::Status /*reason*/) override {}

 private:
  events::Service history_;

 public:
  Nanos now;
  std::unique_ptr<journal::Recorder> recorder;
  Host host;
  std::vector<Placement> placements;
  std::vector<std::string> victims;
};

}  // namespace berth::replay
