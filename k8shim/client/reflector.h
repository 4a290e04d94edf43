#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "k8shim/client/api_client.h"
#include "k8shim/client/event_loop.h"
#include "k8shim/client/wire_schema.h"

namespace simdjson::dom {
class element;
}  // namespace simdjson::dom

namespace berth {

// Hears about one kind of object, on the loop's thread. An `object` is a JSON object that is valid only during the
// call; those from a list have no `kind`. No call may destroy the reflector.
class ObjectConsumer {
 public:
  virtual ~ObjectConsumer() = default;

  // A list starts: every object that exists will come through OnObject. If the list fails part of the way, this is
  // called again without an OnListEnd between.
  virtual void OnListBegin() = 0;
  // The list is whole: an object that has not come since the last OnListBegin is gone.
  virtual void OnListEnd() = 0;

  // An object was listed, added or changed. A known name with another UID means that the earlier object is gone.
  virtual void OnObject(const simdjson::dom::element& object) = 0;
  // An object was deleted or left the selector. In the second case this is its state before it left.
  virtual void OnDeleted(const simdjson::dom::element& object) = 0;

  // A list or watch failed and will be retried. The reflector has logged it.
  virtual void OnFailure(const ApiResult& /*result*/) {}
};

struct ReflectorOptions {
  std::string path;  // The collection: ApiPath({"api", "v1", "pods"}).
  std::string field_selector;
  std::string label_selector;
  int page_size = 5000;
  // Lets the server answer from its cache, which may be old. Otherwise it may have to decode every object from etcd.
  bool first_list_may_lag = false;
  // An object that is larger, or is not valid JSON, is logged and skipped. etcd stores at most 1.5 MiB by default.
  size_t max_object_bytes = size_t{16} << 20;
  absl::Duration watch_timeout = absl::Minutes(5);  // Each watch asks for between this and twice this.
  absl::Duration first_retry = absl::Milliseconds(250);
  absl::Duration longest_retry = absl::Seconds(10);
  // The collection may well be absent or forbidden, which is then logged once and is no warning.
  bool optional = false;
  // With one, protobuf is asked for, which costs the server far less. The consumer then sees only these fields.
  wire::Schema schema;
};

// Lists a collection and then watches it until destroyed, listing again when the server has forgotten our place.
// It retries every failure, 403 and 404 included, and keeps no objects. Use it only on the loop's thread.
class Reflector {
 public:
  // `loop`, `client` and `consumer` must outlive the result. The consumer is not called inside this call.
  static std::unique_ptr<Reflector> Start(EventLoop& loop, ApiClient& client, ReflectorOptions options,
                                          ObjectConsumer& consumer);
  virtual ~Reflector() = default;

  // Whether a list has ever been completed.
  [[nodiscard]] virtual bool synced() const = 0;
  // Why the consumer may now be out of date, for a readiness check. Empty while all is well.
  [[nodiscard]] virtual absl::string_view problem() const = 0;
  // The resource version up to which the consumer has heard everything. Empty until a list has ended.
  [[nodiscard]] virtual const std::string& version() const = 0;
  // Drops the watch or list under way for a new list, which is a consistent read. Not from inside a consumer's call.
  virtual void ListAgain() = 0;
};

}  // namespace berth
