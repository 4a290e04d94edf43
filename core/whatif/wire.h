#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "berth/v1/what_if.pb.h"
#include "core/whatif/question.h"

namespace berth::whatif {

// InvalidArgument names the first bad item and the cause. A configuration's warnings are added to `notes`.
absl::StatusOr<Question> DecodeQuestion(const v1::WhatIfQuestion& asked, const std::string& partition,
                                        std::vector<std::string>& notes);

v1::WhatIfAnswer EncodeAnswer(const Question& question, Answer answer);

}  // namespace berth::whatif
