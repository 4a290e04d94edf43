#pragma once

#include <optional>

#include "common/http_message.h"

namespace berth::web {

// The web UI: its page at "/", and its files below "/ui/". Nothing for any other path. Thread-safe.
std::optional<HttpResponse> AnswerPage(const HttpRequest& request);

}  // namespace berth::web
