#include "k8shim/migration/names.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "k8shim/conditions/cause.h"

namespace berth::k8shim::migration {

std::string WithSuffix(absl::string_view base, const std::string& seed, size_t characters) {
  constexpr size_t kLongestName = 253;
  // Without vowels it spells no word.
  constexpr absl::string_view kAlphabet = "bcdfghjklmnpqrstvwxz0123456789";
  base = base.substr(0, kLongestName - characters - 1);
  while (!base.empty() && !absl::ascii_isalnum(base.back())) base.remove_suffix(1);
  std::string name = absl::StrCat(base, "-");
  for (uint64_t hash = StableHash(seed); characters > 0; --characters, hash /= kAlphabet.size()) {
    name.push_back(kAlphabet[hash % kAlphabet.size()]);
  }
  return name;
}

std::string SecretName(const std::string& ensemble, const std::string& workload) {
  constexpr size_t kCharacters = 12;
  return WithSuffix("berth-handover", absl::StrCat(ensemble, "\n", workload), kCharacters);
}

}  // namespace berth::k8shim::migration
