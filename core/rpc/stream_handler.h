#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/model/nanos.h"

// A two-way stream of serialised messages, without gRPC's types. Everything here runs on the engine's thread.
namespace berth {

class Stream {
 public:
  virtual ~Stream() = default;

  virtual void Write(std::string message) = 0;
  // Whether the client is far behind. Nothing is read from it meanwhile.
  [[nodiscard]] virtual bool IsBackedUp() const = 0;
  // OK ends the call after what has been written; an error drops what is still queued. Only the first call counts,
  // and the handler hears nothing more.
  virtual void Finish(const absl::Status& status) = 0;
  // Whether the client may use the partition.
  [[nodiscard]] virtual absl::Status Permit(absl::string_view /*partition*/) const { return absl::OkStatus(); }
};

// Lives as long as its stream, and is destroyed without notice when the stream breaks.
class StreamHandler {
 public:
  virtual ~StreamHandler() = default;

  virtual void OnMessage(absl::string_view message, Nanos now) = 0;
  // The client has closed its side, or is gone.
  virtual void OnEndOfInput() = 0;
};

using StreamHandlerFactory = std::function<std::unique_ptr<StreamHandler>(Stream&)>;

}  // namespace berth
