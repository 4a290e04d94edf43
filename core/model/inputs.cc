#include "core/model/inputs.h"

#include <algorithm>

namespace berth {

std::shared_ptr<const ShapeSpec> MakeShape(NamedAmounts request, Constraints constraints, Relations relations) {
  std::erase_if(request, [](const auto& amount) { return amount.second == 0; });
  std::ranges::sort(request);
  SortTokens(relations.tokens);
  ShapeSpec shape{std::move(request), std::move(constraints), std::move(relations)};
  shape.constraints_key = KeyOf(shape.constraints);
  AppendToKey(shape.constraints_key, shape.key);
  AppendToKey(KeyOf(shape.relations), shape.key);
  for (const auto& [name, value] : shape.request) {
    AppendToKey(name, shape.key);
    AppendToKey(std::to_string(value), shape.key);
  }
  return std::make_shared<const ShapeSpec>(std::move(shape));
}

}  // namespace berth
