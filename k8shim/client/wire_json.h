#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "common/json_writer.h"
#include "k8shim/client/wire_schema.h"

namespace berth::wire {

// Writes the schema's fields of a message as the object that the API server would have sent as JSON, except that zero
// and false are not left out. If the message is malformed it writes what it can, and returns false.
bool WriteAsJson(absl::string_view message, Schema schema, JsonWriter& json);

// The same for a Status.
bool WriteStatusAsJson(absl::string_view message, JsonWriter& json);

}  // namespace berth::wire
