#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <random>

#include "absl/strings/str_cat.h"
#include "eventsvc/reading.h"

namespace berth::events {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = std::vector<std::string>;

constexpr Kind kRequest{Type::kRequest};

Batch Saying(const Lines& messages) {
  Batch batch;
  for (const std::string& message : messages) batch.Add(kRequest, {.message = message});
  return batch;
}

std::string Line(const Record& record) { return absl::StrCat(record.id, " ", record.subjects.message); }

class HistoryTest : public testing::Test {
 protected:
  void Submit(Batch batch) { service_.Submit(now_, "default", std::move(batch)); }
  Lines Page(const Query& query) {
    Lines lines;
    next_ = ReadPage(service_, service_.Look(), query, [&](const Record& record) { lines.push_back(Line(record)); });
    return lines;
  }
  std::unique_ptr<Subscription> Subscribe(Query query) {
    return Subscription::Open(service_, std::move(query), "").value();
  }
  static Lines Next(Subscription& subscription) {
    Lines lines;
    const absl::Status status = subscription.Next([&](const Record& record) { lines.push_back(Line(record)); });
    return status.ok() ? lines : Lines{std::string(status.message())};
  }

  std::atomic<int64_t> now_ = 1000;
  Service service_{{.clock = [this] { return now_.load(); }}};
  uint64_t next_ = 0;
};

TEST_F(HistoryTest, AgreesWithAPlainListUnderWritesResizesAndExpiry) {
  std::mt19937 random(7);
  std::deque<std::pair<int64_t, std::string>> model;
  Settings settings;
  uint64_t id = 0;
  for (int step = 0; step < 600; ++step) {
    now_ += static_cast<int64_t>(random() % 10);
    if (random() % 10 == 0) {
      settings = {.capacity = 1 + (random() % 400), .max_age = absl::Nanoseconds(random() % 300)};
      service_.Configure(settings);
    } else {
      Batch batch;
      for (size_t i = random() % (random() % 8 == 0 ? 100 : 4); i > 0; --i) {
        const std::string message(random() % 700, static_cast<char>('a' + (id % 26)));
        const std::vector<Kind> kinds(1 + (random() % 3), kRequest);
        batch.Add(kinds, {.message = message});
        for (size_t k = 0; k < kinds.size(); ++k) model.emplace_back(now_, absl::StrCat(id++, " ", message));
      }
      Submit(std::move(batch));
    }
    while (!model.empty() &&
           (model.size() > settings.capacity || absl::Nanoseconds(now_ - model.front().first) > settings.max_age))
      model.pop_front();

    Lines held;
    for (const auto& [time, line] : model) held.push_back(line);
    ASSERT_EQ(Page({}), held) << step;
    const auto some = static_cast<std::ptrdiff_t>(random() % (held.size() + 1));
    ASSERT_EQ(Page({.last = some}), Lines(held.end() - some, held.end())) << step;
    ASSERT_EQ(Page({.start = id - some, .count = 5}),
              Lines(held.end() - some, held.end() - std::max<std::ptrdiff_t>(some - 5, 0)))
        << step;
  }
}

TEST_F(HistoryTest, Filters) {
  Batch batch;
  batch.Add(
      {Type::kApplication},
      {.task = "uid", .pod = "p", .scope = "ml", .application = "ml/train", .queue = "root.ml.gpu", .message = "a"});
  batch.Add({Type::kNode}, {.node = "n1", .queue = "root.mlops", .message = "b"});
  Submit(batch);
  const struct {
    Query query;
    Lines want;
  } cases[] = {
      {{.application = "train"}, {"0 a"}},
      {{.application = "ml/train"}, {"0 a"}},
      {{.pod = "uid"}, {"0 a"}},
      {{.pod = "p"}, {"0 a"}},
      {{.pod = "ml/p"}, {"0 a"}},
      {{.pod = "web/p"}, {}},
      {{.pod = "/"}, {}},
      {{.node = "n1"}, {"1 b"}},
      {{.queue = "root.ml"}, {"0 a"}},
      {{.types = {Type::kNode}}, {"1 b"}},
      {{.partition = "other"}, {}},
      {{.since = 1000, .until = 1000}, {"0 a", "1 b"}},
      {{.since = 1001}, {}},
      {{.until = 999}, {}},
      {{.last = 1, .pod = "p"}, {"0 a"}},
  };
  for (const auto& [query, want] : cases) {
    EXPECT_EQ(Page(query), want);
    EXPECT_EQ(next_, 2);
  }
}

TEST_F(HistoryTest, ALongMessageIsCutBetweenCharacters) {
  Submit(Saying({std::string(1020, 'x') + "ééé"}));
  EXPECT_THAT(Page({}), ElementsAre("0 " + std::string(1020, 'x') + "..."));
}

TEST_F(HistoryTest, AStreamResumesWithAGapAndIsCutOffIfItFallsBehind) {
  service_.Configure({.capacity = 2});
  Submit(Saying({"a", "b", "c"}));
  auto subscription = Subscribe({.start = 0});
  EXPECT_THAT(Next(*subscription), ElementsAre("0 Records 0 to 0 are no longer held.", "1 b", "2 c"));
  Submit(Saying({"d"}));
  EXPECT_THAT(Next(*subscription), ElementsAre("3 d"));
  Submit(Saying({"e", "f", "g"}));
  EXPECT_THAT(Next(*subscription), ElementsAre(HasSubstr("too slow: records 4 to 4")));
  subscription.reset();
  EXPECT_EQ(service_.Look().readers_cut_off, 1);
}

TEST_F(HistoryTest, StreamsAreLimitedInAllAndByHost) {
  service_.Configure({.max_streams = 2, .max_streams_per_host = 1});
  auto first = Subscription::Open(service_, {}, "a");
  EXPECT_FALSE(Subscription::Open(service_, {}, "a").ok());
  const auto second = Subscription::Open(service_, {}, "b");
  EXPECT_TRUE(second.ok());
  EXPECT_FALSE(Subscription::Open(service_, {}, "c").ok());
  first->reset();
  EXPECT_TRUE(Subscription::Open(service_, {}, "a").ok());
}

TEST_F(HistoryTest, SwitchingOffKeepsTheRecordsAndLeavesAGap) {
  Submit(Saying({"a"}));
  const auto subscription = Subscribe({});
  service_.Configure({.enabled = false});
  EXPECT_THAT(Next(*subscription), ElementsAre("Event tracking is disabled"));
  service_.Configure({});
  EXPECT_THAT(Page({.pod = "any"}), ElementsAre("1 Recording was switched off."));
  EXPECT_THAT(Page({.count = 1}), ElementsAre("0 a"));
}

// With an intake that holds one batch, most are dropped.
TEST(ThreadsTest, EveryRecordReachesEveryReaderOrIsCountedInAGap) {
  constexpr uint64_t kRecords = 20'000;
  Service service({.intake_bytes = 0});
  std::vector<std::jthread> readers;
  readers.reserve(4);
  for (int i = 0; i < 4; ++i) {
    readers.emplace_back([&] {
      const auto subscription = Subscription::Open(service, {.start = 0}, "").value();
      uint64_t accounted = 0;
      const auto count = [&](const Record& record) {
        const uint64_t number = std::stoull(std::string(record.subjects.message));
        EXPECT_TRUE(record.kind.type == Type::kGap || number == accounted);
        accounted += record.kind.type == Type::kGap ? number : 1;
      };
      while (accounted < kRecords) {
        ASSERT_TRUE(subscription->Next(count).ok());
        service.Configure({});
      }
      EXPECT_EQ(accounted, kRecords);
    });
  }
  for (uint64_t i = 0; i < kRecords; ++i) service.Submit(absl::GetCurrentTimeNanos(), "p", Saying({absl::StrCat(i)}));
  readers.clear();
  EXPECT_GT(service.Look().dropped, 0);
}

TEST(SettingsTest, ABadValueWarnsAndKeepsTheDefault) {
  Lines warnings;
  const Settings settings = ReadSettings(
      {{"event.maxAge", " 90m\n"}, {"event.maxStreams", "0"}, {"event.ringBufferCapacity", "0"}, {"log.level", "x"}},
      warnings);
  EXPECT_EQ(settings.max_age, absl::Minutes(90));
  EXPECT_EQ(settings.max_streams, 0);
  EXPECT_EQ(settings.capacity, Settings().capacity);
  EXPECT_THAT(warnings, IsEmpty());

  EXPECT_TRUE(ReadSettings({{"event.maxAge", "3d"},
                            {"event.maxStreams", "-1"},
                            {"event.ringbufferCapacity", "5"},
                            {"event.trackingEnabled", "off"}},
                           warnings)
                  .enabled);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("maxAge is ignored"), HasSubstr("from 0 to 200"),
                                    HasSubstr("event.ringBufferCapacity"), HasSubstr("true or false")));
}

}  // namespace

}  // namespace berth::events
