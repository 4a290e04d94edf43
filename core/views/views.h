#pragma once

#include <memory>
#include <optional>

#include "common/http_message.h"
#include "core/host/host_reader.h"

namespace berth::views {

// Answers the routes of docs/views.md. It blocks while it reads the engine, in pieces; safe on any other thread.
class Views {
 public:
  // Both must outlive it.
  Views(HostReader& host, events::Service& events);
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;
  ~Views();

  // Nothing if the path is not among the views.
  std::optional<HttpResponse> Answer(const HttpRequest& request);

 private:
  class Router;
  std::unique_ptr<Router> router_;
};

}  // namespace berth::views
