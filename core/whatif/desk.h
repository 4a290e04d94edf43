#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "core/host/host_reader.h"
#include "core/whatif/copy_allowance.h"

namespace berth::v1 {
class WhatIfAnswer;
class WhatIfQuestion;
}  // namespace berth::v1

namespace berth::whatif {

// Takes what-if questions, within the limits that proto/berth/v1/what_if.proto states. Thread-safe.
class Desk {
 public:
  static constexpr size_t kMaxQuestionBytes = size_t{8} << 20;
  static constexpr int kMaxAtOnce = 2;

  // The reader must outlive this.
  explicit Desk(HostReader& reader);
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  ~Desk();

  // Blocks. Of the work, only the copy is made on the engine's thread.
  absl::Status Ask(const v1::WhatIfQuestion& asked, v1::WhatIfAnswer& out);

 private:
  struct Workspace;

  // Null if too many are in use.
  std::unique_ptr<Workspace> Borrow();
  void GiveBack(std::unique_ptr<Workspace> workspace);
  void FreeUnused(const std::stop_token& stop);
  absl::Status Copy(const std::string& partition, Workspace& workspace);
  absl::Status Work(const v1::WhatIfQuestion& asked, Workspace& workspace, v1::WhatIfAnswer& out);

  HostReader& reader_;
  std::mutex copying_;  // Guards the allowance, so that each copy knows the cost of the last.
  CopyAllowance allowance_;

  std::mutex mutex_;
  std::condition_variable_any returned_;
  int borrowed_ = 0;
  uint64_t returns_ = 0;
  // Copying over an earlier copy allocates and frees next to nothing, so they are kept while questions come.
  std::vector<std::unique_ptr<Workspace>> unused_;
  std::jthread janitor_;  // Last, so that it ends first.
};

}  // namespace berth::whatif
