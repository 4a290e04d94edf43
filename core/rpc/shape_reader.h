#pragma once

#include <memory>

#include "core/rpc/item_reader.h"

namespace berth {

// Checks and converts a request and its rules. The reader keeps the first problem.
std::shared_ptr<const ShapeSpec> ReadShape(ItemReader& reader, const ItemReader::TextMap& resources,
                                           const v1::Constraints& constraints);

}  // namespace berth
