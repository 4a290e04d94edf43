#include "core/rest/event_query.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"

namespace berth {
namespace {

using events::Query;

// Each of these returns what the text should have been, or nothing.
absl::string_view ReadNumber(const std::string& text, uint64_t& number) {
  return absl::SimpleAtoi(text, &number) ? "" : "a whole number, not below zero";
}

absl::string_view ReadTime(const std::string& text, int64_t& nanos) {
  if (absl::SimpleAtoi(text, &nanos) && nanos >= 0) return "";
  absl::Time time;
  if (absl::Duration ago; absl::ParseDuration(text, &ago) && ago >= absl::ZeroDuration()) {
    time = absl::Now() - ago;
  } else if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return "Unix nanoseconds, a time such as 2030-01-31T12:00:00Z, or how long ago, such as 15m";
  }
  nanos = std::max<int64_t>(absl::ToUnixNanos(time), 1);
  return "";
}

absl::string_view ReadTypes(const std::string& text, std::vector<events::Type>& types) {
  constexpr absl::string_view kNames[] = {"request", "app", "node", "queue", "usergroup", "partition", "gap"};
  for (const absl::string_view word : absl::StrSplit(text, ',')) {
    const size_t before = types.size();
    for (size_t i = 0; i < std::size(kNames); ++i) {
      if (absl::EqualsIgnoreCase(word, kNames[i]) || word == absl::StrCat(i + 1))
        types.push_back(static_cast<events::Type>(i + 1));
    }
    if (types.size() == before) return "one or more of request, app, node, queue, usergroup, partition and gap";
  }
  return "";
}

absl::string_view Read(const std::string& name, const std::string& text, Query& query) {
  if (name == "start") return ReadNumber(text, query.start.emplace());
  if (name == "last") return ReadNumber(text, query.last.emplace());
  if (name == "count") return ReadNumber(text, query.count);
  if (name == "since") return ReadTime(text, query.since);
  if (name == "until") return ReadTime(text, query.until);
  if (name == "type") return ReadTypes(text, query.types);
  for (const auto& [key, member] : {std::pair("partition", &Query::partition),
                                    {"application", &Query::application},
                                    {"pod", &Query::pod},
                                    {"node", &Query::node},
                                    {"queue", &Query::queue}}) {
    if (name != key) continue;
    query.*member = text;
    return "";
  }
  return "left out: the parameters are start, last, count, partition, application, pod, node, queue, type, since and "
         "until";
}

}  // namespace

absl::StatusOr<Query> ReadEventQuery(const HttpFields& parameters) {
  Query query;
  std::set<std::string> seen;
  for (const auto& [name, text] : parameters) {
    // Scripts leave a value empty for its default, and browsers add "_" against caches.
    if (text.empty() || name == "_") continue;
    const absl::string_view wanted = seen.insert(name).second ? Read(name, text, query) : "given once";
    if (!wanted.empty()) return absl::InvalidArgumentError(absl::StrCat("Parameter ", name, " must be ", wanted));
  }
  if (query.start && query.last) return absl::InvalidArgumentError("Parameters start and last exclude each other");
  return query;
}

}  // namespace berth
