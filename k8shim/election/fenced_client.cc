#include "k8shim/election/fenced_client.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/json_writer.h"

namespace berth::k8shim {
namespace {

bool NeedsStamp(const ApiRequest& request) {
  return request.verb == Verb::kPost && (request.path.ends_with("/binding") || request.path.ends_with("/eviction"));
}

// Puts a member first in the object that follows `opening`. JsonWriter's text is compact and escapes the quotes within
// strings, so no user's text can pass for an opening.
bool AddMember(std::string& json, absl::string_view opening, const std::string& member) {
  const size_t found = json.find(opening.data(), 0, opening.size());
  if (found == std::string::npos) return false;
  const size_t inside = found + opening.size();
  json.insert(inside, json[inside] == '}' ? member : member + ",");
  return true;
}

void Stamp(std::string& body, const Lease& lease) {
  const std::string members = absl::StrCat("\"", kLeaseUidAnnotation, "\":", JsonWriter().String(lease.uid).Take(),
                                           ",\"", kLeaseTransitionsAnnotation, "\":\"", lease.transitions, "\"");
  constexpr absl::string_view kAnnotations = R"("annotations":{)";
  const bool stamped = AddMember(body, kAnnotations, members) ||
                       AddMember(body, R"("metadata":{)", absl::StrCat(kAnnotations, members, "}"));
  Check(stamped, "a binding or an eviction has metadata");
}

}  // namespace

ApiClient::RequestId FencedClient::Send(ApiRequest request, Done done) {
  if (request.verb == Verb::kGet) return client_.Send(std::move(request), std::move(done));
  if (const Lease* lease = held_()) {
    if (NeedsStamp(request)) Stamp(request.body, *lease);
    return client_.Send(std::move(request), std::move(done));
  }
  const RequestId id = next_refusal_--;
  refusals_.insert(id);
  timers_.After(absl::ZeroDuration(), [this, id, done = std::move(done)] {
    if (refusals_.erase(id) > 0 && done) done({.message = "this shim does not hold the Lease"});
  });
  return id;
}

ApiClient::RequestId FencedClient::Stream(ApiRequest request, Data data, Done done) {
  Check(request.verb == Verb::kGet, "a stream only reads");
  return client_.Stream(std::move(request), std::move(data), std::move(done));
}

void FencedClient::Cancel(RequestId request) {
  if (refusals_.erase(request) == 0) client_.Cancel(request);
}

}  // namespace berth::k8shim
