#include "k8shim/gangs/amounts.h"

#include "absl/strings/str_cat.h"
#include "common/quantity.h"
#include "k8shim/gangs/gang.h"

namespace berth::k8shim {

absl::StatusOr<QuotaAmounts> ReadStatedAmounts(Json map, absl::string_view field) {
  if (map.present() && !map.is_object()) {
    return absl::InvalidArgumentError(absl::StrCat(field, R"( must be a map such as {"cpu": "2", "memory": "4Gi"})"));
  }
  QuotaAmounts amounts;
  for (const auto& [name, text] : map.Members()) {
    const absl::StatusOr<Quantity> quantity = Quantity::Parse(text.Literal());
    const absl::StatusOr<int64_t> amount =
        quantity.ok() ? quantity->RoundUp(UnitOf(name == "vcore" ? "cpu" : name)) : quantity.status();
    if (!amount.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(field, " of ", Quoted(name), ": ", amount.status().message()));
    }
    amounts[std::string(name)] = *amount;
  }
  return amounts;
}

Resources ToResources(const QuotaAmounts& amounts) {
  Resources resources(amounts.begin(), amounts.end());
  std::erase_if(resources, [](const auto& resource) { return resource.second == 0; });
  return resources;
}

}  // namespace berth::k8shim
