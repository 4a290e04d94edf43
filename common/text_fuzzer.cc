#include "common/check.h"
#include "common/fuzzing/target.h"
#include "common/gzip.h"
#include "common/http_message.h"
#include "common/logging.h"
#include "common/utf8.h"

namespace berth {

void Fuzz(absl::string_view input) {
  HttpRequest request;
  ParseHttpTarget(input, request).IgnoreError();
  (void)AcceptsGzip(input);
  Gunzip(input, 1 << 16).IgnoreError();
  const std::string repaired = RepairUtf8(input);
  Check(RepairUtf8(repaired) == repaired, "repaired text needs no repair");
  const absl::string_view cut = CutUtf8(repaired, repaired.size() / 2);
  Check(RepairUtf8(cut) == cut, "a cut splits no character");
  Check(EscapeForLog(input).find_first_of("\n\r\x1b") == std::string::npos, "a log line is one line");
}

}  // namespace berth
