#include "k8shim/client/reflector.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <random>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/check.h"
#include "common/logging.h"
#include "common/utf8.h"
#include "k8shim/client/answer_readers.h"
#include "k8shim/client/api_status.h"
#include "k8shim/client/backoff.h"

namespace berth {
namespace {

using simdjson::SUCCESS;
using simdjson::dom::element;

constexpr absl::Duration kListTimeout = absl::Seconds(60);
constexpr absl::Duration kWatchOvertime = absl::Seconds(10);
// A watch that ends sooner, with no news, is not restarted at once.
constexpr absl::Duration kShortestHealthyWatch = absl::Seconds(1);
constexpr absl::Duration kRepeatWarningAfter = absl::Minutes(1);
// The API server allows 10,000 levels.
constexpr size_t kMaxJsonDepth = 10'100;
constexpr size_t kFirstParserBytes = size_t{16} << 10;

// Whether the server cannot go on from our resource version or continue token.
bool LostOurPlace(const ApiResult& result) {
  return result.code == http::kGone || result.code == http::kBadRequest || result.code == http::kNotFound ||
         std::ranges::find(result.causes, "ResourceVersionTooLarge") != result.causes.end();
}

// The name in an object that cannot be parsed. The server writes metadata before spec.
absl::string_view GuessName(absl::string_view text) {
  constexpr absl::string_view kKey = R"("name":")";
  constexpr size_t kLongestName = 253;
  const size_t key = text.find(kKey, text.find(R"("metadata":)"));
  if (key == absl::string_view::npos) return "";
  const absl::string_view name = text.substr(key + kKey.size(), kLongestName);
  return name.substr(0, name.find('"'));
}

class ListAndWatch final : public Reflector {
 public:
  ListAndWatch(EventLoop& loop, ApiClient& client, ReflectorOptions options, ObjectConsumer& consumer)
      : client_(client),
        options_(std::move(options)),
        consumer_(consumer),
        backoff_(options_.first_retry, options_.longest_retry),
        retry_timer_(loop),
        random_(std::random_device()()),
        problem_(options_.path + " has not been listed yet") {
    Check(parser_.allocate(kFirstParserBytes, kMaxJsonDepth) == SUCCESS, "there is memory for a JSON parser");
    Continue();
  }

  ~ListAndWatch() override { client_.Cancel(request_); }

  [[nodiscard]] bool synced() const override { return synced_; }
  [[nodiscard]] absl::string_view problem() const override { return problem_; }
  [[nodiscard]] const std::string& version() const override { return version_; }

  void ListAgain() override {
    client_.Cancel(request_);
    retry_timer_.Cancel();
    version_.clear();
    continue_token_.clear();
    Continue();
  }

 private:
  void Continue() {
    if (version_.empty()) {
      ListPage();
    } else {
      Watch();
    }
  }

  [[nodiscard]] ApiRequest Request(absl::Duration timeout) const {
    ApiRequest request = {.path = options_.path, .timeout = timeout, .prefers_protobuf = !options_.schema.empty()};
    if (!options_.field_selector.empty()) request.query.emplace_back("fieldSelector", options_.field_selector);
    if (!options_.label_selector.empty()) request.query.emplace_back("labelSelector", options_.label_selector);
    return request;
  }

  void ListPage() {
    ApiRequest request = Request(kListTimeout);
    request.query.emplace_back("limit", absl::StrCat(options_.page_size));
    // Only once: the server's cache sends no pages, and its one answer may take too long.
    if (std::exchange(may_lag_, false)) request.query.emplace_back("resourceVersion", "0");
    if (!continue_token_.empty()) request.query.emplace_back("continue", continue_token_);
    const auto page =
        std::make_shared<AnswerReader>(AnswerReader::Body::kList, options_.schema, options_.max_object_bytes,
                                       [this](absl::string_view text, absl::string_view problem) {
                                         if (const std::optional<element> object = Parse(text, problem))
                                           consumer_.OnObject(*object);
                                       });
    request_ = client_.Stream(
        std::move(request),
        [this, page](absl::string_view piece) {
          if (piece.empty() && continue_token_.empty()) consumer_.OnListBegin();
          page->Feed(piece);
        },
        [this, page](const ApiResult& result) { OnPageEnd(result, page->Envelope()); });
  }

  void OnPageEnd(const ApiResult& result, const std::string& envelope) {
    if (!result.ok()) {
      Retry("list", result);
      return;
    }
    element list;
    if (parser_.parse(envelope).get(list) != SUCCESS || list["items"].error() != SUCCESS ||
        TextAt(list, "/metadata/resourceVersion").empty()) {
      Retry("list", {.outcome = ApiResult::Outcome::kNoAnswer, .message = "what came is not a Kubernetes list"});
      return;
    }
    continue_token_ = std::string(TextAt(list, "/metadata/continue"));
    if (continue_token_.empty()) {
      version_ = std::string(TextAt(list, "/metadata/resourceVersion"));
      synced_ = true;
      problem_.clear();
      consumer_.OnListEnd();
    }
    Continue();
  }

  void Watch() {
    const absl::Duration length = options_.watch_timeout * std::uniform_real_distribution(1.0, 2.0)(random_);
    ApiRequest request = Request(length + kWatchOvertime);
    request.query.insert(request.query.end(),
                         {{"watch", "true"},
                          {"allowWatchBookmarks", "true"},
                          {"resourceVersion", version_},
                          {"timeoutSeconds", absl::StrCat(std::max<int64_t>(absl::ToInt64Seconds(length), 1))}});
    watch_opened_ = absl::InfiniteDuration();
    watch_advanced_ = false;
    watch_error_.reset();
    const auto events =
        std::make_shared<AnswerReader>(AnswerReader::Body::kWatch, options_.schema, options_.max_object_bytes,
                                       std::bind_front(&ListAndWatch::OnEvent, this));
    request_ = client_.Stream(
        std::move(request),
        [this, events](absl::string_view piece) {
          if (piece.empty()) OnWatchOpen();
          events->Feed(piece);
          if (watch_error_) {
            client_.Cancel(request_);
            OnWatchEnd(*watch_error_);
          }
        },
        [this](const ApiResult& result) { OnWatchEnd(result); });
  }

  void OnWatchOpen() {
    watch_opened_ = EventLoop::Now();
    problem_.clear();
    if (std::exchange(warned_, false)) LogInfo("watching %s again", options_.path);
  }

  void OnEvent(absl::string_view text, absl::string_view problem) {
    if (watch_error_ || absl::StripAsciiWhitespace(text).empty()) return;
    const std::optional<element> event = Parse(text, problem);
    if (!event) return;
    const absl::string_view type = TextAt(*event, "/type");
    element object;
    if ((*event)["object"].get(object) != SUCCESS || !object.is_object()) {
      Skip(text, "the event has no object");
      return;
    }
    if (type == "ERROR") {
      int64_t code = 0;
      const bool plausible = object["code"].get(code) == SUCCESS && code >= http::kBadRequest && code < 600;
      ApiResult error = {.outcome = ApiResult::Outcome::kAnswered,
                         .code = plausible ? static_cast<int>(code) : http::kServerError};
      ReadStatus(object, error);
      watch_error_ = std::move(error);
      return;
    }
    if (type == "ADDED" || type == "MODIFIED") {
      consumer_.OnObject(object);
    } else if (type == "DELETED") {
      consumer_.OnDeleted(object);
    } else if (type != "BOOKMARK") {
      Skip(text, "the event's type is unknown");
    }
    const absl::string_view version = TextAt(object, "/metadata/resourceVersion");
    if (!version.empty() && version != version_) {
      version_.assign(version.data(), version.size());
      watch_advanced_ = true;
    }
  }

  void OnWatchEnd(const ApiResult& result) {
    const bool healthy = watch_advanced_ || EventLoop::Now() - watch_opened_ >= kShortestHealthyWatch;
    if (healthy) backoff_.Reset();
    if (!result.ok()) {
      Retry("watch", result);
    } else {
      retry_timer_.Start(healthy ? absl::ZeroDuration() : backoff_.Next(), [this] { Continue(); });
    }
  }

  void Retry(absl::string_view action, const ApiResult& result) {
    if (LostOurPlace(result)) {
      version_.clear();
      continue_token_.clear();
    }
    problem_ = absl::StrCat("cannot ", action, " ", options_.path, ": ", result.ToString());
    Report(result.code);
    retry_timer_.Start(backoff_.Next(result.retry_after), [this] { Continue(); });
    consumer_.OnFailure(result);
  }

  // Expiry is routine. Any other failure is a warning when it starts, and now and then while it lasts, except that a
  // kind of object may well be absent for good.
  void Report(int code) {
    if (code == http::kGone) {
      LogInfo("%s; listing it again", problem_);
      return;
    }
    const absl::Duration now = EventLoop::Now();
    const bool expected = options_.optional && (code == http::kNotFound || code == http::kForbidden);
    const bool warn = !warned_ || code != warned_code_ ||
                      (code != http::kNotFound && !expected && now - warned_at_ > kRepeatWarningAfter);
    Log(!warn ? LogLevel::kDebug : expected ? LogLevel::kInfo : LogLevel::kWarning, "%s; retrying", problem_);
    if (!warn) return;
    warned_ = true;
    warned_code_ = code;
    warned_at_ = now;
  }

  // The result is valid until the next call.
  std::optional<element> Parse(absl::string_view text, absl::string_view problem) {
    if (!problem.empty()) {
      Skip(text, problem);
      return std::nullopt;
    }
    element object;
    simdjson::error_code error = parser_.parse(text.data(), text.size()).get(object);
    if (error == simdjson::UTF8_ERROR) {
      const std::string repaired = RepairUtf8(text);
      error = parser_.parse(repaired).get(object);
    }
    if (error == SUCCESS && object.is_object()) return object;
    Skip(text, error == SUCCESS ? "it is not a JSON object" : simdjson::error_message(error));
    return std::nullopt;
  }

  void Skip(absl::string_view text, absl::string_view why) const {
    LogWarning("skipped object \"%s\" of %s: %s", GuessName(text), options_.path, why);
  }

  ApiClient& client_;
  const ReflectorOptions options_;
  ObjectConsumer& consumer_;
  simdjson::dom::parser parser_;
  Backoff backoff_;
  Timer retry_timer_;
  std::minstd_rand random_;

  ApiClient::RequestId request_ = 0;
  std::string version_;  // Where to watch from. Empty while a list is needed.
  std::string continue_token_;
  bool may_lag_ = options_.first_list_may_lag;
  bool synced_ = false;

  absl::Duration watch_opened_;
  bool watch_advanced_ = false;
  std::optional<ApiResult> watch_error_;

  std::string problem_;
  bool warned_ = false;
  int warned_code_ = 0;
  absl::Duration warned_at_;
};

}  // namespace

std::unique_ptr<Reflector> Reflector::Start(EventLoop& loop, ApiClient& client, ReflectorOptions options,
                                            ObjectConsumer& consumer) {
  return std::make_unique<ListAndWatch>(loop, client, std::move(options), consumer);
}

}  // namespace berth
