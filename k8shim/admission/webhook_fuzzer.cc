#include "absl/strings/escaping.h"
#include "common/check.h"
#include "common/fuzzing/target.h"
#include "k8shim/admission/review.h"
#include "k8shim/translate/json.h"

namespace berth {

void Fuzz(absl::string_view input) {
  for (const char* path : {"stamp", "route"}) {
    const HttpResponse response =
        k8shim::admission::Review({"berth", "own"}, {.method = "POST", .path = {path}, .body = std::string(input)});
    if (response.status != 200) continue;
    const k8shim::JsonDocument review(response.body);
    const k8shim::Json answer = review.root()["response"];
    Check(answer["allowed"].Bool(), "only the policy refuses");
    std::string patch;
    Check(absl::Base64Unescape(answer["patch"].Text(), &patch), "a patch is in base64");
    Check(patch.empty() || k8shim::JsonDocument(patch).root().is_array(), "a patch is a list");
  }
}

}  // namespace berth
