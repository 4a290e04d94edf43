#pragma once

#include <compare>

#include "absl/strings/string_view.h"

namespace berth::views {

// As people sort: "n2" comes before "n10".
std::strong_ordering CompareNames(absl::string_view left, absl::string_view right);

// Whatever the case of ASCII letters. An empty part is in every name.
bool Mentions(absl::string_view name, absl::string_view part);

// Whether the queue is `ancestor` or below it. Everything is within an empty one.
bool IsWithin(absl::string_view queue, absl::string_view ancestor);

// An empty filter lets everything pass.
inline bool Passes(absl::string_view filter, absl::string_view value) { return filter.empty() || filter == value; }

}  // namespace berth::views
