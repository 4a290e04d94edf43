#pragma once

#include "common/http_message.h"
#include "core/host/host_reader.h"
#include "core/rest/history.h"

namespace berth {

// Answers the core's HTTP routes. Blocks while it reads the engine's state, in pieces; safe on any other thread.
HttpResponse AnswerRest(HostReader& host, const History& history, events::Service& events, const HttpRequest& request);

}  // namespace berth
