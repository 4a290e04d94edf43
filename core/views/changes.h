#pragma once

#include "common/http_message.h"
#include "eventsvc/service.h"

namespace berth::views {

// A stream that says when the history last grew. It reads no records, so it costs the same however fast they come.
HttpResponse FollowChanges(events::Service& events);

}  // namespace berth::views
