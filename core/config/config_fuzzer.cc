#include "common/check.h"
#include "common/fuzzing/target.h"
#include "core/config/parse.h"
#include "core/config/render.h"

namespace berth {

void Fuzz(absl::string_view input) {
  const auto config = ParseConfig(input);
  if (!config.ok()) return Check(!config.status().message().empty(), "a refusal says why");
  Check(!ConfigAsJson(**config).empty(), "a configuration can be shown");
  Check(ParseConfig(ConfigAsYaml(**config)).ok(), "what is shown of a configuration is valid");
}

}  // namespace berth
