#include "common/check.h"
#include "common/fuzzing/target.h"
#include "common/quantity.h"

namespace berth {

void Fuzz(absl::string_view input) {
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(input);
  if (!quantity.ok()) return;
  Check(*quantity + *quantity >= *quantity, "a sum does not wrap");
  for (const char* resource : {"cpu", "memory", "pods"}) {
    const Unit unit = UnitOf(resource);
    const absl::StatusOr<int64_t> up = quantity->RoundUp(unit);
    if (!up.ok()) continue;
    const int64_t down = quantity->RoundDown(unit).value();
    Check(down >= 0 && down <= *up && *up - down <= 1, "the roundings are neighbours");
    Check(Quantity::Parse(FormatAmount(resource, *up)).value().RoundDown(unit) == up, "an amount's text reads back");
  }
}

}  // namespace berth
