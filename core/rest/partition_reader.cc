#include "core/rest/partition_reader.h"

#include <algorithm>
#include <tuple>

namespace berth {

std::vector<PartitionReader> PartitionReader::All(HostReader& host) {
  std::vector<PartitionReader> readers;
  std::ignore = host.Read([&](const Host& read) {
    for (const auto& [name, hosted] : read.partitions()) readers.push_back({host, name, hosted});
  });
  return readers;
}

void PartitionReader::Read(absl::FunctionRef<void(const State&)> read) {
  std::ignore = host_->Read([&](const Host&) { read(hosted_->partition.state()); });
}

void PartitionReader::Repeat(size_t rows_per_piece, absl::FunctionRef<bool(const State&)> step) {
  bool more = true;
  const auto piece = [&](const Host&) {
    for (rows_ = 0; more && rows_ < rows_per_piece; ++rows_) more = step(hosted_->partition.state());
  };
  while (more && host_->Read(piece)) {
  }
}

void PartitionReader::VisitFinished(size_t rows_per_piece, absl::FunctionRef<void(const FinishedApplication&)> visit) {
  uint64_t next = 0;
  Repeat(rows_per_piece, [&](const State& state) {
    next = std::max(next, state.finished_dropped);
    if (next - state.finished_dropped >= state.finished.size()) return false;
    visit(state.finished[next++ - state.finished_dropped]);
    return true;
  });
}

}  // namespace berth
