#include "k8shim/translate/namespaces.h"

#include <algorithm>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/quantity.h"
#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

absl::Status AddAmount(absl::string_view written_name, absl::string_view text, QuotaAmounts& amounts) {
  const std::string name(written_name == "vcore" ? "cpu" : written_name);
  if (name.empty() || name.size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(absl::StrCat("a resource's name must be 1 to ", kMaxNameBytes, " bytes"));
  }
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(absl::StripAsciiWhitespace(text));
  const absl::StatusOr<int64_t> amount = quantity.ok() ? quantity->RoundUp(UnitOf(name)) : quantity.status();
  if (!amount.ok()) return absl::InvalidArgumentError(absl::StrCat(written_name, ": ", amount.status().message()));
  if (!amounts.emplace(name, *amount).second) return absl::InvalidArgumentError(name + " is given twice");
  return absl::OkStatus();
}

bool AllZero(const QuotaAmounts& amounts) {
  return std::ranges::all_of(amounts, [](const auto& it) { return it.second == 0; });
}

absl::StatusOr<QuotaAmounts> ParseAmounts(absl::string_view text) {
  const JsonDocument document(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (!document.root().is_object()) {
    return absl::InvalidArgumentError(R"(it must be a JSON object like {"cpu":"12","memory":"48Gi"})");
  }
  QuotaAmounts amounts;
  for (const auto& [name, value] : document.root().Members()) {
    if (absl::Status added = AddAmount(name, value.Literal(), amounts); !added.ok()) return added;
  }
  if (amounts.size() > kMaxResources) {
    return absl::InvalidArgumentError(absl::StrCat("it names more than ", kMaxResources, " resources"));
  }
  if (AllZero(amounts)) return absl::InvalidArgumentError("it has no amount above zero");
  return amounts;
}

class HintReader {
 public:
  HintReader(Json annotations, std::vector<std::string>& warnings) : annotations_(annotations), warnings_(warnings) {}

  QueueHints Read() {
    QueueHints hints;
    QueueQuota quota;
    quota.max = Choose("berth.dev/quota", "yunikorn.apache.org/namespace.quota") ? ReadAmounts() : ReadOldMaxima();
    if (Choose("berth.dev/guaranteed", "yunikorn.apache.org/namespace.guaranteed")) quota.guaranteed = ReadAmounts();
    if (Choose("berth.dev/max-apps", "yunikorn.apache.org/namespace.maxApps")) quota.max_applications = ReadCount();
    if (quota != QueueQuota()) hints.quota = std::move(quota);
    if (Choose("berth.dev/parent-queue", "yunikorn.apache.org/parentqueue")) hints.parent_queue = ReadName();
    return hints;
  }

 private:
  // Makes the first key that is set the one to read.
  bool Choose(absl::string_view ours, absl::string_view theirs) { return Choose(ours) || Choose(theirs); }
  bool Choose(absl::string_view key) {
    key_ = key;
    text_ = absl::StripAsciiWhitespace(annotations_[key].Text());
    return !text_.empty();
  }

  void Ignore(absl::string_view why) { warnings_.push_back(absl::StrCat(key_, " is ignored: ", why)); }

  QuotaAmounts ReadAmounts() {
    absl::StatusOr<QuotaAmounts> amounts = ParseAmounts(text_);
    if (!amounts.ok()) Ignore(amounts.status().message());
    return std::move(amounts).value_or(QuotaAmounts());
  }

  QuotaAmounts ReadOldMaxima() {
    QuotaAmounts amounts;
    for (const auto& [name, key] : {std::pair("cpu", "yunikorn.apache.org/namespace.max.cpu"),
                                    std::pair("memory", "yunikorn.apache.org/namespace.max.memory")}) {
      if (!Choose(key)) continue;
      if (const absl::Status added = AddAmount(name, text_, amounts); !added.ok()) Ignore(added.message());
    }
    return AllZero(amounts) ? QuotaAmounts() : amounts;
  }

  uint64_t ReadCount() {
    int64_t count = 0;
    if (absl::SimpleAtoi(text_, &count) && count > 0) return static_cast<uint64_t>(count);
    Ignore(absl::StrCat("\"", text_, "\" is not a whole number above zero"));
    return 0;
  }

  std::string ReadName() {
    if (text_.size() <= kMaxNameBytes) return std::string(text_);
    Ignore(absl::StrCat("it is longer than ", kMaxNameBytes, " bytes"));
    return "";
  }

  const Json annotations_;
  std::vector<std::string>& warnings_;
  absl::string_view key_;
  absl::string_view text_;
};

}  // namespace

Namespace ReadNamespace(Json object) {
  const Json metadata = object["metadata"];
  Namespace space{.name = metadata["name"].String(), .labels = ReadLabels(metadata["labels"])};
  QueueHints hints = HintReader(metadata["annotations"], space.warnings).Read();
  if (hints != QueueHints()) space.hints = std::make_shared<QueueHints>(std::move(hints));
  return space;
}

}  // namespace berth::k8shim
