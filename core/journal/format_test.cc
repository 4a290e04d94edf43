#include <gtest/gtest.h>

#include <random>

#include "core/config/parse.h"
#include "core/engine/test_gangs.h"
#include "core/journal/records.h"
#include "core/journal/segment_format.h"

namespace berth::journal {
namespace {

std::string BytesOf(const Entry& entry) {
  ByteWriter out;
  Encode(entry.call, out);
  Encode(entry.decisions, out);
  return std::string(out.bytes());
}

Entry Sample() {
  Batch batch = WithMembers(TestGang("g", 2, 1), 2, 1);
  batch.tasks[1].shape = batch.tasks[0].shape;
  batch.tasks[0].priority = INT32_MIN;
  batch.tasks[0].create_time = INT64_MAX;
  batch.tasks[0].labels = {{"b", ""}, {"a", "1"}};
  batch.nodes = {TestNode("n1", 4)};
  return {{"default", -5, Applied{batch}}, {.placements = {{"g1", "n1", UINT64_MAX}}}};
}

TEST(RecordsTest, AnEntryComesBackAsItWas) {
  Entry read;
  ASSERT_TRUE(Decode(BytesOf(Sample()), read));
  const Batch sent = std::get<Applied>(Sample().call.input).batch;
  const Batch& batch = std::get<Applied>(read.call.input).batch;
  EXPECT_EQ(read.call.time, -5);
  EXPECT_EQ(batch.nodes, sent.nodes);
  EXPECT_EQ(batch.tasks[0].priority, INT32_MIN);
  EXPECT_EQ(batch.tasks[0].create_time, INT64_MAX);
  EXPECT_EQ(batch.tasks[0].labels, sent.tasks[0].labels);
  EXPECT_EQ(batch.tasks[0].shape->key, sent.tasks[0].shape->key);
  EXPECT_EQ(batch.tasks[0].shape, batch.tasks[1].shape);
  EXPECT_EQ(read.decisions.placements, Sample().decisions.placements);
}

TEST(RecordsTest, AConfigurationsExpressionsWorkAgain) {
  const auto config = ParseConfig(
      TestConfig("{name: a}", "", "placementrules: [{name: user, filter: {type: allow, users: ['^ann.*']}}]"));
  ASSERT_TRUE(config.ok()) << config.status();
  Entry read;
  ASSERT_TRUE(Decode(BytesOf({{"default", 0, Configured{{*config, &(*config)->partitions[0]}}}}), read));
  const NameFilter& users = std::get<Configured>(read.call.input).config->rules.at(0).users;
  EXPECT_TRUE(users.matches_expression("anna"));
  EXPECT_FALSE(users.matches_expression("bob"));
}

TEST(RecordsTest, FieldsThatCameLaterKeepTheirDefaultsAndUnknownOnesAreRefused) {
  SegmentHeader header;
  ASSERT_TRUE(Decode("\2\1v\6", header));
  EXPECT_EQ(header.engine, "v");
  EXPECT_EQ(header.time, 3);
  EXPECT_EQ(header.partitions, 0);
  EXPECT_FALSE(Decode("\5\1v\6\1\1\1", header));
}

TEST(RecordsTest, NoPartOfARecordIsOneAndChangedBytesDoNoHarm) {
  const std::string bytes = BytesOf(Sample());
  for (size_t size = 0; size < bytes.size(); ++size) {
    Entry read;
    EXPECT_FALSE(Decode(bytes.substr(0, size), read)) << size;
  }
  std::mt19937 random(1);
  int refused = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string changed = bytes;
    changed[random() % bytes.size()] = static_cast<char>(random());
    Entry read;
    refused += Decode(changed, read) ? 0 : 1;
  }
  EXPECT_GT(refused, 1000);
}

TEST(RecordsTest, NestingIsLimited) {
  PartitionConfig config;
  QueueConfig* queue = &config.root;
  for (int i = 0; i < 300; ++i) queue = &queue->children.emplace_back();
  Entry read;
  EXPECT_FALSE(Decode(BytesOf({{"default", 0, Configured{std::make_shared<const PartitionConfig>(config)}}}), read));
}

absl::StatusCode CodeOfRecord(absl::string_view bytes) { return ConsumeRecord(bytes).status().code(); }
absl::Status StatusOfLine(absl::string_view bytes) { return ConsumeFirstLine(bytes); }

TEST(SegmentFormatTest, TellsACutFromDamage) {
  std::string bytes;
  AppendRecord("some record", bytes);
  EXPECT_EQ(CodeOfRecord(bytes), absl::StatusCode::kOk);
  for (size_t i = 0; i < bytes.size(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_EQ(CodeOfRecord(bytes.substr(0, i)), absl::StatusCode::kOutOfRange);
    EXPECT_EQ(CodeOfRecord(bytes.substr(0, i) + std::string(100, '\0')), absl::StatusCode::kOutOfRange);
    std::string damaged = bytes;
    damaged[i] ^= 4;
    EXPECT_EQ(CodeOfRecord(damaged), absl::StatusCode::kDataLoss);
  }
}

TEST(SegmentFormatTest, NamesAFormatThatItCannotRead) {
  EXPECT_TRUE(StatusOfLine("berth journal 1\n").ok());
  EXPECT_EQ(StatusOfLine("berth journal 12\n").message(), "it has format 12, and this version reads format 1");
  EXPECT_EQ(StatusOfLine("partitions:\n").message(), "it is not a journal of Berth's");
  EXPECT_TRUE(absl::IsOutOfRange(StatusOfLine("berth jo")));
}

}  // namespace
}  // namespace berth::journal
