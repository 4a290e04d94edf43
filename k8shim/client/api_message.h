#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace berth {

// Joins segments into a path, escaping each: ApiPath({"api", "v1", "namespaces", space, "pods", name, "binding"}).
std::string ApiPath(std::initializer_list<absl::string_view> segments);

// Percent-encodes all but letters, digits and "-._~", and the dots of "." and "..".
std::string EscapeUrlPart(absl::string_view text);

enum class Verb : uint8_t { kGet, kPost, kPut, kDelete, kStrategicMergePatch, kMergePatch };

struct ApiRequest {
  Verb verb = Verb::kGet;
  std::string path;                                        // From ApiPath.
  std::vector<std::pair<std::string, std::string>> query;  // Not escaped.
  std::string body;                                        // JSON.
  // Sent as ?timeout=, so that the server gives up too. The client waits a little longer, to hear it say so.
  absl::Duration timeout = absl::Seconds(30);
  // The answer may still be JSON. A failure's body always is.
  bool prefers_protobuf = false;
};

// The values of ApiResult::code that callers tell apart.
namespace http {
inline constexpr int kOk = 200;
inline constexpr int kBadRequest = 400;
inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kRequestTimeout = 408;
inline constexpr int kConflict = 409;
inline constexpr int kGone = 410;
inline constexpr int kTooLarge = 413;
inline constexpr int kInvalid = 422;
inline constexpr int kTooManyRequests = 429;
inline constexpr int kServerError = 500;
}  // namespace http

struct ApiResult {
  enum class Outcome : uint8_t {
    kAnswered,  // The server sent `code`.
    kNotSent,   // No connection or no credentials: the request had no effect.
    kNoAnswer,  // A timeout or a broken connection: a write may have committed, or still may.
  };

  Outcome outcome = Outcome::kNotSent;
  int code = 0;                     // The HTTP status if answered, else 0.
  std::string body;                 // Empty for a stream that succeeded.
  std::string reason;               // Of a failure's Status, such as "Conflict".
  std::string message;              // Of a failure's Status, or why there was no answer.
  std::vector<std::string> causes;  // The Status's details.causes[].reason, such as "DisruptionBudget".
  std::optional<absl::Duration> retry_after;

  [[nodiscard]] bool ok() const { return code >= 200 && code < 300; }
  // Whether a write that is not ok() may have taken effect all the same.
  [[nodiscard]] bool MayHaveCommitted() const { return outcome == Outcome::kNoAnswer || code >= http::kServerError; }
  // For people: "409 Conflict: pod x is already assigned to node y", "no answer: Connection reset by peer".
  [[nodiscard]] std::string ToString() const;
};

}  // namespace berth
