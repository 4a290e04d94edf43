#include "core/views/views.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>

#include "absl/time/clock.h"
#include "common/thread_time.h"
#include "core/rest/answers.h"
#include "core/rest/partition_reader.h"
#include "core/views/changes.h"
#include "core/views/usage_history.h"
#include "core/views/writing.h"

namespace berth::views {
namespace {

// A survey is reused for so many times the processor time that it took.
constexpr int kReuseFactor = 50;

constexpr std::pair<absl::string_view, absl::Status (*)(const Call&)> kViews[] = {
    {"overview", WriteOverview},       {"usage", WriteUsage},   {"causes", WriteCauses},
    {"holders", WriteHolders},         {"queues", WriteQueues}, {"nodes", WriteNodes},
    {"node-map", WriteNodeMap},        {"node", WriteNode},     {"applications", WriteApplications},
    {"application", WriteApplication}, {"pods", WritePods},     {"migrations", WriteMigrations},
    {"events", WriteEvents},
};

// Counts what one request costs, and remembers that a read was refused.
class Meter : public HostReader {
 public:
  explicit Meter(HostReader& host) : host_(host) {}

  bool Read(absl::FunctionRef<void(const Host&)> read) override {
    stopped_ = stopped_ || !host_.Read([&](const Host& host) {
      const auto before = ThreadTime();
      read(host);
      on_engine_ += ThreadTime() - before;
    });
    return !stopped_;
  }
  [[nodiscard]] bool stopped() const { return stopped_; }
  // By both threads. Only differences mean anything.
  [[nodiscard]] std::chrono::nanoseconds Spent() const { return on_engine_ + ThreadTime(); }

 private:
  HostReader& host_;
  std::chrono::nanoseconds on_engine_{};
  bool stopped_ = false;
};

class SharedSurvey {
 public:
  // Those who come while one is being taken wait for it.
  std::shared_ptr<const Survey> Get(PartitionReader& reader, const Meter& meter) {
    const std::scoped_lock lock(mutex_);
    if (std::chrono::steady_clock::now() < good_until_) return survey_;
    const auto before = meter.Spent();
    survey_ = nullptr;
    const auto survey = std::make_shared<Survey>();
    TakeSurvey(reader, *survey);
    good_until_ = std::chrono::steady_clock::now() + (meter.Spent() - before) * kReuseFactor;
    return survey_ = survey;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Survey> survey_;
  std::chrono::steady_clock::time_point good_until_;
};

HttpResponse Refuse(const absl::Status& status) {
  return ErrorAnswer(absl::IsNotFound(status) ? 404 : absl::IsUnavailable(status) ? 503 : 409, status.message());
}

}  // namespace

class Views::Router {
 public:
  Router(HostReader& host, events::Service& events) : host_(host), events_(events) { usage_.Start(host); }

  // `steps` follow "ws/v1".
  HttpResponse Answer(absl::Span<const std::string> steps, const HttpFields& query) {
    Meter meter(host_);
    Parameters parameters(query);
    HttpResponse response = Route(steps, meter, parameters);
    return meter.stopped() ? ErrorAnswer(503, "The core is stopping") : response;
  }

 private:
  HttpResponse Route(absl::Span<const std::string> steps, Meter& meter, Parameters& parameters) {
    std::vector<PartitionReader> partitions = PartitionReader::All(meter);
    if (steps.size() == 2 && steps.back() == "partitions") return ListPartitions(partitions);
    if (steps.size() != 4 || steps.front() != "partition") return ErrorAnswer(404, "There is no such view");
    const auto reader = std::ranges::find(partitions, steps[1], &PartitionReader::name);
    if (reader == partitions.end()) return ErrorAnswer(404, "There is no partition " + steps[1]);
    if (steps.back() == "changes") return FollowChanges(events_);
    for (const auto& [name, write] : kViews) {
      if (name == steps.back()) return Show(write, *reader, meter, parameters);
    }
    return ErrorAnswer(404, "There is no view " + steps.back());
  }

  HttpResponse ListPartitions(const std::vector<PartitionReader>& partitions) const {
    JsonWriter json;
    WriteTime(json.BeginObject(), "time", absl::GetCurrentTimeNanos());
    json.Key("instance").String(events_.instance()).Key("items").BeginArray();
    for (const PartitionReader& reader : partitions) json.BeginObject().Key("name").String(reader.name()).EndObject();
    return JsonAnswer(json.EndArray().EndObject().Take());
  }

  HttpResponse Show(absl::Status (*write)(const Call&), PartitionReader& reader, const Meter& meter,
                    Parameters& parameters) {
    const Nanos now = absl::GetCurrentTimeNanos();
    std::shared_ptr<const Survey> survey;
    const auto get_survey = [&]() -> const Survey& {
      if (!survey) survey = SurveyOf(reader.name()).Get(reader, meter);
      return *survey;
    };
    JsonWriter json;
    const absl::Status status =
        write({parameters, json.BeginObject(), reader.name(), reader, events_, usage_, get_survey});
    if (const std::string problem = parameters.Problem(); !problem.empty()) return ErrorAnswer(400, problem);
    if (!status.ok()) return Refuse(status);
    WriteTime(json, "time", survey ? survey->time : now);
    return JsonAnswer(json.EndObject().Take());
  }

  SharedSurvey& SurveyOf(const std::string& partition) {
    const std::scoped_lock lock(mutex_);
    return surveys_[partition];
  }

  HostReader& host_;
  events::Service& events_;
  UsageHistory usage_;
  std::mutex mutex_;  // Guards the map, not its values.
  std::map<std::string, SharedSurvey> surveys_;
};

Views::Views(HostReader& host, events::Service& events) : router_(std::make_unique<Router>(host, events)) {}

Views::~Views() = default;

std::optional<HttpResponse> Views::Answer(const HttpRequest& request) {
  const std::vector<std::string>& path = request.path;
  if (path.size() < 3 || path[0] != "ws" || path[1] != "v1") return std::nullopt;
  if (path[2] != "view" && (path.size() < 5 || path[2] != "partition" || path[4] != "view")) return std::nullopt;
  HttpResponse response = request.method == "GET" ? router_->Answer(absl::MakeSpan(path).subspan(2), request.query)
                                                  : ErrorAnswer(405, "Views take only GET");
  if (response.status == 405) response.headers.emplace_back("Allow", "GET");
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

}  // namespace berth::views
