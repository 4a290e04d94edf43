#pragma once

#include "common/http_message.h"
#include "core/whatif/desk.h"

// POST /ws/v1/partition/{partition}/what-if, which is berth.v1.WhatIf with its messages as JSON.
namespace berth::whatif {

[[nodiscard]] bool IsWhatIf(const HttpRequest& request);
// Blocks.
HttpResponse AnswerOverHttp(Desk& desk, const HttpRequest& request);

}  // namespace berth::whatif
