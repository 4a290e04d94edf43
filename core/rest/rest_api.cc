#include "core/rest/rest_api.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/rest/routes.h"

namespace berth {
namespace {

using Path = absl::Span<const std::string>;

// Remembers that a read was refused, since an answer made of the others would be incomplete.
class RequestReader : public HostReader {
 public:
  explicit RequestReader(HostReader& host) : host_(host) {}

  bool Read(absl::FunctionRef<void(const Host&)> read) override {
    stopped_ = stopped_ || !host_.Read(read);
    return !stopped_;
  }
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  HostReader& host_;
  bool stopped_ = false;
};

bool Matches(absl::string_view pattern, Path path, std::vector<std::string>& parameters) {
  const std::vector<absl::string_view> parts = absl::StrSplit(pattern, '/');
  if (parts.size() != path.size()) return false;
  parameters.clear();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == "*") {
      parameters.push_back(path[i]);
    } else if (parts[i] != path[i]) {
      return false;
    }
  }
  return true;
}

struct Match {
  const Route* route = nullptr;
  std::optional<std::string> partition;
  std::vector<std::string> parameters;
};

Match FindRoute(Path path) {
  constexpr size_t kPrefixSteps = 4;
  Match match;
  if (Matches("ws/v1/partition/*", path.subspan(0, kPrefixSteps), match.parameters)) {
    match.partition = match.parameters[0];
    path.remove_prefix(kPrefixSteps);
  }
  for (const Route& route : match.partition ? PartitionRoutes() : CoreRoutes()) {
    if (!Matches(route.pattern, path, match.parameters)) continue;
    match.route = &route;
    break;
  }
  return match;
}

HttpResponse Answer(const Match& match, Call call) {
  if (!match.partition) return match.route->answer(call);
  std::vector<PartitionReader> partitions = PartitionReader::All(call.host);
  auto partition = std::ranges::find(partitions, *match.partition, &PartitionReader::name);
  // YuniKorn ignores the name in these routes, so scripts may have any.
  if (partitions.size() == 1 && absl::StartsWith(match.route->pattern, "usage/")) partition = partitions.begin();
  if (partition == partitions.end()) return ErrorAnswer(404, "Partition not found");
  call.partition = &*partition;
  return match.route->answer(call);
}

}  // namespace

HttpResponse AnswerRest(HostReader& host, const History& history, events::Service& events, const HttpRequest& request) {
  const Match match = FindRoute(request.path);
  if (match.route == nullptr) return HttpResponse::Text(404, "404 page not found\n");
  const char* methods = match.route->method == "GET" ? "GET, OPTIONS" : "OPTIONS, POST";
  HttpResponse response;
  if (request.method == match.route->method) {
    RequestReader reader(host);
    response = Answer(match, {request, reader, history, events, match.parameters});
    if (reader.stopped()) response = ErrorAnswer(503, "The core is stopping");
  } else {
    response =
        request.method == "OPTIONS" ? HttpResponse::Text(200, "") : HttpResponse::Text(405, "Method Not Allowed\n");
    response.headers.emplace_back("Allow", methods);
  }
  response.headers.emplace_back("Access-Control-Allow-Origin", "*");
  response.headers.emplace_back("Access-Control-Allow-Methods", methods);
  response.headers.emplace_back("Access-Control-Allow-Headers", "X-Requested-With,Content-Type,Accept,Origin");
  return response;
}

}  // namespace berth
