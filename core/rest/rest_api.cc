#include "core/rest/rest_api.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_split.h"
#include "common/json_writer.h"
#include "core/rest/node_json.h"

namespace berth {
namespace {

// Nodes and allocations written per visit to the engine's thread: about a millisecond.
constexpr size_t kItemsPerRead = 500;

using Parameters = std::vector<std::string>;

HttpResponse Json(int status, JsonWriter& json) {
  return {.status = status,
          .content_type = "application/json; charset=UTF-8",
          .headers = {{"Access-Control-Allow-Origin", "*"},
                      {"Access-Control-Allow-Methods", "GET, OPTIONS"},
                      {"Access-Control-Allow-Headers", "X-Requested-With,Content-Type,Accept,Origin"}},
          .body = json.Take()};
}

HttpResponse Error(int status, absl::string_view message) {
  JsonWriter json;
  json.BeginObject().Key("status_code").Int(status).Key("message").String(message);
  return Json(status, json.Key("description").String(message).EndObject());
}

// Returns an error, or nothing if `read` ran.
std::optional<HttpResponse> ReadState(HostReader& reader, const std::string& name,
                                      absl::FunctionRef<void(const State&)> read) {
  const Partition* partition = nullptr;
  const bool running = reader.Read([&](const Host& host) {
    partition = host.Find(name);
    if (partition != nullptr) read(partition->state());
  });
  if (!running) return Error(503, "The core is stopping");
  if (partition == nullptr) return Error(404, "Partition not found");
  return std::nullopt;
}

HttpResponse GetHealth(HostReader& reader, const Parameters& /*parameters*/) {
  return reader.Read([](const Host&) {}) ? HttpResponse::Text(200, "ok\n") : HttpResponse::Text(503, "stopping\n");
}

HttpResponse GetNodes(HostReader& reader, const Parameters& parameters) {
  JsonWriter json;
  json.BeginArray();
  for (NodeId next{0}; next;) {
    const auto error = ReadState(reader, parameters[0], [&](const State& state) {
      next = state.nodes.FirstFrom(next.index);
      for (size_t items = 0; next && items < kItemsPerRead; next = state.nodes.FirstFrom(next.index + 1)) {
        if (state.nodes[next].declared) WriteNode(json, state, parameters[0], next);
        items += 1 + state.node_tasks.Of(next).size();
      }
    });
    if (error) return *error;
  }
  return Json(200, json.EndArray());
}

HttpResponse GetNode(HostReader& reader, const Parameters& parameters) {
  JsonWriter json;
  bool found = false;
  const auto error = ReadState(reader, parameters[0], [&](const State& state) {
    const NodeId node = state.nodes.Find(parameters[1]);
    found = node && state.nodes[node].declared;
    if (found) WriteNode(json, state, parameters[0], node);
  });
  if (error) return *error;
  return found ? Json(200, json) : Error(404, "Node not found");
}

struct Route {
  absl::string_view pattern;  // "*" stands for a parameter.
  HttpResponse (*answer)(HostReader&, const Parameters&);
};

constexpr std::array kRoutes = {
    Route{"healthz", GetHealth},
    Route{"ws/v1/partition/*/nodes", GetNodes},
    Route{"ws/v1/partition/*/node/*", GetNode},
};

std::optional<Parameters> Match(absl::string_view pattern, const std::vector<std::string>& path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(pattern, '/');
  if (parts.size() != path.size()) return std::nullopt;
  Parameters parameters;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == "*") {
      parameters.push_back(path[i]);
    } else if (parts[i] != path[i]) {
      return std::nullopt;
    }
  }
  return parameters;
}

}  // namespace

HttpResponse AnswerRest(HostReader& reader, const HttpRequest& request) {
  for (const Route& route : kRoutes) {
    const std::optional<Parameters> parameters = Match(route.pattern, request.path);
    if (!parameters) continue;
    if (request.method == "GET") return route.answer(reader, *parameters);
    HttpResponse refusal = HttpResponse::Text(405, "Method Not Allowed\n");
    refusal.headers.emplace_back("Allow", "GET");
    return refusal;
  }
  return HttpResponse::Text(404, "404 page not found\n");
}

}  // namespace berth
