#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "berth/v1/gang.pb.h"
#include "core/rpc/item_reader.h"

namespace berth {

using GroupShapeReader = absl::FunctionRef<std::shared_ptr<const ShapeSpec>(const v1::GangGroup&)>;

// Checks and converts a gang. The reader keeps the first problem.
GangSpec ReadGang(ItemReader& reader, const v1::Gang& gang, GroupShapeReader read_shape);

}  // namespace berth
