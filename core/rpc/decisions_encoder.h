#pragma once

#include <string>
#include <vector>

#include "berth/v1/model.pb.h"
#include "core/model/decisions.h"

namespace berth {

// Serialised berth.v1.Decisions messages, each small enough for gRPC's default limit. None if there is nothing to say.
std::vector<std::string> EncodeDecisions(Decisions decisions);

void EncodeRefusals(const Refusals& refusals, google::protobuf::RepeatedPtrField<v1::Refusal>& out);

}  // namespace berth
