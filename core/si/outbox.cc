#include "core/si/outbox.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <cstdint>

namespace berth {
namespace {

constexpr uint32_t kLengthDelimited = 2;

void AppendVarint(uint64_t value, std::string& out) {
  std::array<uint8_t, 10> bytes{};
  out.append(bytes.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, bytes.data()));
}

}  // namespace

void Outbox::Add(int field, const google::protobuf::MessageLite& item, absl::string_view more) {
  if (messages_.empty() || field < last_field_ || messages_.back().size() >= kBatchBytes) messages_.emplace_back();
  last_field_ = field;
  std::string& message = messages_.back();
  const size_t before = message.size();
  AppendVarint((static_cast<uint32_t>(field) << 3) | kLengthDelimited, message);
  AppendVarint(item.ByteSizeLong() + more.size(), message);
  item.AppendToString(&message);
  message.append(more.data(), more.size());
  bytes_ += message.size() - before;
}

std::string Outbox::Take() {
  std::string message = std::move(messages_.front());
  messages_.pop_front();
  bytes_ -= message.size();
  return message;
}

}  // namespace berth
