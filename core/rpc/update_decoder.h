#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "berth/v1/scheduler.pb.h"
#include "core/model/decisions.h"
#include "core/model/inputs.h"
#include "core/rpc/item_reader.h"

namespace berth {

// Turns the Updates of one stream into the engine's input, and remembers the stream's shapes.
class UpdateDecoder {
 public:
  // Ignores the Hello and the Configuration. Each bad item adds a rejection.
  Batch Decode(const v1::Update& update, std::vector<Rejection>& rejections);

 private:
  struct KnownShape {
    std::shared_ptr<const ShapeSpec> spec;
    std::string problem;  // Kept so that an ask is told why its shape was rejected.
  };

  void DecodeShape(const v1::Shape& shape, std::vector<Rejection>& rejections);
  template <typename Item>
  std::shared_ptr<const ShapeSpec> ShapeOf(const Item& item, ItemReader& reader) const;
  template <typename Item>
  TaskSpec DecodeTask(const Item& item, ItemReader& reader);

  absl::flat_hash_map<uint64_t, KnownShape> shapes_;
  std::shared_ptr<const Mobility> last_mobility_;  // Tasks of one owner mostly come together, and then share it.
};

}  // namespace berth
