#include "shimlib/core_stream.h"

#include <grpcpp/server_builder.h>
#include <gtest/gtest.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "berth/v1/scheduler.grpc.pb.h"
#include "shimlib/update_writer.h"

namespace berth {
namespace {

using Stream = grpc::ServerReaderWriter<v1::Decisions, v1::Update>;

// Runs a script for each stream, numbered from 1.
class FakeCore final : public v1::Scheduler::Service {
 public:
  using Script = std::function<grpc::Status(int number, Stream& stream)>;

  explicit FakeCore(Script script, int port = 0) : script_(std::move(script)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:" + std::to_string(port), grpc::InsecureServerCredentials(), &port_);
    server_ = builder.RegisterService(this).BuildAndStart();
  }
  ~FakeCore() override { server_->Shutdown(std::chrono::system_clock::now()); }

  grpc::Status Schedule(grpc::ServerContext* /*context*/, Stream* stream) override {
    return script_(++streams_, *stream);
  }

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] int streams() const { return streams_; }

 private:
  Script script_;
  int port_ = 0;
  std::atomic<int> streams_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

v1::Decisions PlacementOf(const std::string& id) {
  v1::Decisions decisions;
  decisions.add_placements()->set_ask_id(id);
  return decisions;
}

// The test's thread is the shim's. Its snapshot is one ask.
class CoreStreamTest : public ::testing::Test, protected StreamListener {
 protected:
  void Connect(int port, size_t max_backlog_bytes = 1 << 20) {
    const auto post = [this](std::function<void()> task) { Post(std::move(task)); };
    stream_ = std::make_unique<CoreStream>(
        CoreStream::Options{.address = "127.0.0.1:" + std::to_string(port),
                            .partition = "east",
                            .start_time = absl::FromUnixSeconds(1),
                            .max_unconfirmed = 9,
                            .max_backlog_bytes = max_backlog_bytes},
        CoreStream::Executor{post, [post](absl::Duration, std::function<void()> task) { post(std::move(task)); }},
        static_cast<StreamListener&>(*this));
  }

  void Post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_all();
  }

  bool AwaitTasks(size_t count) {
    std::unique_lock lock(mutex_);
    return posted_.wait_for(lock, std::chrono::seconds(30), [&] { return tasks_.size() >= count; });
  }

  bool RunUntil(const std::function<bool()>& done) {
    while (!done()) {
      if (!AwaitTasks(1)) return false;
      std::unique_lock lock(mutex_);
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
    return true;
  }

  // For a script: reads to the stream's end, into `updates_`.
  grpc::Status Record(Stream& stream) {
    for (v1::Update update; stream.Read(&update);) Post([this, update] { updates_.push_back(update); });
    return grpc::Status::OK;
  }

  void OnStreamOpened(UpdateWriter& writer) override {
    ++opened_;
    writer_ = &writer;
    v1::Ask ask;
    ask.set_id("a");
    writer.Add(ask);
  }
  void OnDecisions(const v1::Decisions& decisions) override { placed_.push_back(decisions.placements(0).ask_id()); }
  void OnStreamClosed() override { writer_ = nullptr; }
  void OnSuperseded(const absl::Status& why) override { superseded_ = why; }

  int opened_ = 0;
  UpdateWriter* writer_ = nullptr;
  std::vector<v1::Update> updates_;
  std::vector<std::string> placed_;
  absl::Status superseded_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  std::unique_ptr<CoreStream> stream_;
};

TEST_F(CoreStreamTest, SaysHelloSendsASnapshotAndThenBatchesOfChanges) {
  const FakeCore core([this](int, Stream& stream) {
    stream.Write(PlacementOf("a"));
    return Record(stream);
  });
  Connect(core.port());
  ASSERT_TRUE(RunUntil([&] { return !placed_.empty(); }));
  writer_->Release("a");
  writer_->Release("b");
  ASSERT_TRUE(RunUntil([&] { return updates_.size() == 2; }));
  EXPECT_EQ(updates_[0].ShortDebugString(), R"(hello { partition: "east" epoch: 1000000001 max_unconfirmed: 9 } )"
                                            R"(asks { id: "a" } snapshot_complete: true)");
  EXPECT_EQ(updates_[1].ShortDebugString(), R"(releases: "a" releases: "b")");
}

TEST_F(CoreStreamTest, WaitsForACoreThatIsAwayAndGivesItANewerEpoch) {
  const FakeCore::Script record = [this](int, Stream& stream) { return Record(stream); };
  auto core = std::make_unique<FakeCore>(record);
  const int port = core->port();
  Connect(port);
  ASSERT_TRUE(RunUntil([&] { return updates_.size() == 1; }));
  core.reset();
  ASSERT_TRUE(RunUntil([&] { return writer_ == nullptr; }));
  // The news of a try that failed.
  ASSERT_TRUE(AwaitTasks(1));
  core = std::make_unique<FakeCore>(record, port);
  ASSERT_TRUE(RunUntil([&] { return updates_.size() == 2; }));
  EXPECT_GT(updates_[1].hello().epoch(), updates_[0].hello().epoch());
  EXPECT_EQ(updates_[1].asks_size(), 1);
  EXPECT_TRUE(updates_[1].snapshot_complete());
  EXPECT_TRUE(superseded_.ok());
}

TEST_F(CoreStreamTest, DropsTheDecisionsOfAStreamThatHasEnded) {
  const FakeCore core([this](int number, Stream& stream) {
    v1::Update update;
    stream.Read(&update);
    stream.Write(PlacementOf(number == 1 ? "old" : "new"));
    return number == 1 ? grpc::Status(grpc::StatusCode::INTERNAL, "broken") : Record(stream);
  });
  Connect(core.port());
  ASSERT_TRUE(RunUntil([&] { return opened_ == 1; }));
  // The decision and the end.
  ASSERT_TRUE(AwaitTasks(2));
  ASSERT_TRUE(RunUntil([&] { return !placed_.empty(); }));
  EXPECT_EQ(placed_, std::vector<std::string>{"new"});
}

TEST_F(CoreStreamTest, GivesWayToANewerShim) {
  for (const grpc::StatusCode code : {grpc::StatusCode::ABORTED, grpc::StatusCode::FAILED_PRECONDITION}) {
    const FakeCore core([code](int, Stream&) { return grpc::Status(code, "epoch 7"); });
    superseded_ = absl::OkStatus();
    Connect(core.port());
    ASSERT_TRUE(RunUntil([&] { return !superseded_.ok(); }));
    EXPECT_EQ(superseded_.message(), "a newer shim has taken over partition \"east\": epoch 7");
    EXPECT_EQ(writer_, nullptr);
    EXPECT_EQ(core.streams(), 1);
  }
}

TEST_F(CoreStreamTest, ReplacesABacklogThatTheCoreDoesNotReadWithASnapshot) {
  std::atomic<bool> finished = false;
  const FakeCore core([&](int number, Stream& stream) {
    if (number > 1) return Record(stream);
    stream.Write(PlacementOf("a"));
    finished.wait(false);
    return grpc::Status::OK;
  });
  Connect(core.port());
  EXPECT_TRUE(RunUntil([&] { return !placed_.empty(); }));
  const std::string large(UpdateWriter::kMessageBytes, 'x');
  for (int i = 0; i < 512 && writer_ != nullptr; ++i) writer_->Release(large);
  const bool replaced = RunUntil([&] { return !updates_.empty(); });
  finished = true;
  finished.notify_all();
  ASSERT_TRUE(replaced);
  EXPECT_TRUE(updates_[0].snapshot_complete());
  EXPECT_EQ(opened_, 2);
}

}  // namespace
}  // namespace berth
