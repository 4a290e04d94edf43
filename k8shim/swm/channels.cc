#include "k8shim/swm/channels.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/swm/names.h"
#include "k8shim/swm/workload_spec.h"
#include "k8shim/translate/mobility.h"

namespace berth::k8shim::swm {
namespace {

std::string ToText(const Route& route) {
  JsonWriter json;
  json.BeginObject().Key("network").String(route.network).Key("links").BeginArray();
  for (const std::string& link : route.links) json.String(link);
  return json.EndArray().EndObject().Take();
}

// Anybody may have edited it, and the core must not reject the ensemble for that.
Route ReadRoute(Json body) {
  constexpr size_t kLongestRoute = 256;
  const JsonDocument document(body["metadata"]["annotations"][kRouteAnnotation].Text());
  Route route{.network = document.root()["network"].String()};
  for (const Json link : document.root()["links"].Items()) {
    if (link.Text().empty() || link.Text().size() > kMaxNameBytes) return {};
    route.links.push_back(link.String());
  }
  return IsLabelValue(route.network) && route.links.size() <= kLongestRoute ? route : Route();
}

void WriteOptional(absl::string_view key, const std::string& text, JsonWriter& json) {
  text.empty() ? json.Key(key).Null() : json.Key(key).String(text);
}

void WriteOptional(absl::string_view key, int64_t amount, JsonWriter& json) {
  amount == 0 ? json.Key(key).Null() : json.Key(key).Int(amount);
}

// Ends the labels and the metadata, and begins the spec.
void WriteOwner(const Channel& channel, JsonWriter& json) {
  json.EndObject().Key("ownerReferences").BeginArray().Raw(channel.source->blueprint().owner_reference).EndArray();
  json.EndObject().Key("spec").BeginObject();
}

std::string ServiceBody(const Scene& scene, const Channel& channel) {
  const std::string target = WorkloadId(channel.spec->target);
  const int64_t port = channel.spec->port;
  const auto protocol = channel.target->spec->protocols.find(port);
  const bool stated = protocol != channel.target->spec->protocols.end() && !protocol->second.empty();
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("annotations").BeginObject();
  json.Key(kEnsembleAnnotation).String(scene.ensemble).EndObject();
  WriteOwner(channel, json.Key("labels").BeginObject().Key(kWorkloadIdLabel).String(target));
  json.Key("ports").BeginArray().BeginObject().Key("port").Int(port);
  json.Key("protocol").String(stated ? protocol->second : "TCP").Key("targetPort").Int(port).EndObject().EndArray();
  json.Key("selector").BeginObject().Key(kRoleLabel).String(kActiveRole).Key(kWorkloadIdLabel).String(target);
  return json.EndObject().EndObject().EndObject().Take();
}

void WriteChannelSpec(const Channel& channel, const std::string& path, JsonWriter& json) {
  const ChannelSpec& spec = *channel.spec;
  WriteOptional("bandwidthBits", spec.bandwidth, json);
  json.Key("channelFrom").String(channel.source->node()).Key("channelPath");
  if (const size_t slash = path.find('/'); slash != std::string::npos) {
    json.BeginObject().Key("name").String(path.substr(slash + 1));
    json.Key("namespace").String(path.substr(0, slash)).EndObject();
  } else {
    json.Null();
  }
  json.Key("channelTo").String(channel.target->node());
  WriteOptional("framesize", spec.frame_size, json);
  WriteOptional("maxDelayNanos", spec.max_delay, json);
  WriteOptional("sendInterval", spec.send_interval, json);
  json.Key("serviceClass").String(spec.assured ? "ASSURED" : "BESTEFFORT");
  json.Key("sourceWorkload").String(channel.source->pod_name()).Key("targetPort").Int(spec.port);
  json.Key("targetWorkload").String(channel.target->pod_name());
}

std::string ChannelBody(const Scene& scene, const Channel& channel, const Networks& networks) {
  const Route& route = channel.plan.route;
  JsonWriter json;
  json.BeginObject().Key("metadata").BeginObject().Key("annotations").BeginObject();
  json.Key(kEnsembleAnnotation).String(scene.ensemble);
  WriteOptional(kRouteAnnotation, route.links.empty() ? "" : ToText(route), json);
  json.EndObject().Key("labels").BeginObject();
  json.Key("application").String(ToLabelValue(channel.source->member->application->name));
  WriteOptional(kGroupLabel, scene.grouped ? ToLabelValue(scene.name) : "", json);
  WriteOptional(kNetworkLabel, route.network, json);
  WriteOptional("physical-network-implementation", networks.PhysicalNetworkOf(route), json);
  WriteOwner(channel, json.Key("to-application").String(ToLabelValue(channel.target->member->application->name)));
  WriteChannelSpec(channel, networks.PathIdOf(route), json);
  return json.EndObject().EndObject().Take();
}

std::string OwnStatus(const Channel& channel) {
  JsonWriter json;
  json.BeginObject().Key("cniMetadata").BeginObject().EndObject();
  WriteOptional("frameSize", channel.spec->frame_size, json);
  WriteOptional("interval", channel.spec->send_interval, json);
  json.Key("latency").Int(channel.plan.delay).Key("status").String(channel.plan.served ? "RUNNING" : "OOQOS");
  return json.EndObject().Take();
}

class Tender {
 public:
  Tender(const Scene& scene, const ChannelContext& context, Orders& orders)
      : scene_(scene), context_(context), orders_(orders) {}

  void TendService(Channel& channel) {
    const Table<Object>& services = context_.tables.services;
    if (channel.spec->port == 0 || !Claim(kServiceKind, services, channel)) return;
    orders_.Align(kServiceKind, scene_.space, channel.name, services.Find(scene_.space, channel.name),
                  ServiceBody(scene_, channel));
  }

  void TendChannel(Channel& channel) {
    channel.usable = !context_.has_operator;
    if (channel.done() || !Claim(kChannelKind, context_.tables.channels, channel)) return;
    const Object* stored = context_.tables.channels.Find(scene_.space, channel.name);
    // What the core has not granted is not asked for, and so a channel that works outlasts an edit that cannot be met.
    const bool granted =
        scene_.solved() && channel.plan.served && !channel.source->node().empty() && !channel.target->node().empty();
    const std::string body = granted ? ChannelBody(scene_, channel, context_.networks) : "";
    channel.being_written = granted && !channel.trouble && (stored == nullptr || stored->status.empty());
    if (context_.has_operator && stored != nullptr) {
      FollowOperator(*stored, body, channel);
    } else if ((!granted || orders_.Align(kChannelKind, scene_.space, channel.name, stored, body)) &&
               stored != nullptr && scene_.solved()) {
      orders_.AlignStatus(kChannelKind, *stored, OwnStatus(channel));
    }
  }

 private:
  // Whether the object may be written.
  bool Claim(const Kind& kind, const Table<Object>& table, Channel& channel) {
    const Object* stored = table.Find(scene_.space, channel.name);
    const std::string key = OrderKey(kind, scene_.space, channel.name);
    const bool foreign = stored != nullptr && (stored->ensemble != scene_.ensemble || stored->owner.empty());
    const bool claimed = table.listed() && !foreign && context_.claimed.insert(key).second;
    const std::string problem = claimed          ? context_.find_outcome(key).problem
                                : table.listed() ? "the name is taken"
                                                 : absl::StrCat("the shim cannot list ", kind.plural);
    if (!problem.empty() && !channel.trouble) {
      channel.trouble = {"ChannelNack",
                         absl::StrCat(kind.name, " ", channel.name, " cannot be written: ", problem, ".")};
    }
    return claimed && (stored == nullptr || !stored->deleting);
  }

  // An operator knows only how to set a channel up and to take it down, so one that changes is made anew.
  void FollowOperator(const Object& stored, const std::string& body, Channel& channel) {
    const JsonDocument status(stored.status);
    const absl::string_view state = status.root()["status"].Text();
    if (state == "DELETED" ||
        (!body.empty() &&
         !FindPatch(JsonDocument(stored.body).root()["spec"], JsonDocument(body).root()["spec"]).empty())) {
      orders_.Delete(kChannelKind, stored);
      return;
    }
    if (state.empty()) orders_.AlignStatus(kChannelKind, stored, R"({"cniMetadata":{},"status":"REQUESTED"})");
    channel.usable = state == "RUNNING";
    if (channel.usable || channel.trouble) return;
    const char* type = state == "REJECTED"   ? "ChannelNack"
                       : state == "CANCELED" ? "ChannelCanceled"
                       : state == "OOQOS"    ? "ChannelQoS"
                                             : "NotRunning";
    channel.trouble = {type, absl::StrCat("Channel ", channel.name, " is ", state.empty() ? "REQUESTED" : state,
                                          ", until the network operator makes it RUNNING.")};
  }

  const Scene& scene_;
  const ChannelContext& context_;
  Orders& orders_;
};

}  // namespace

void FindChannels(const Table<Object>& stored, Scene& scene) {
  std::map<std::string, const Workload*> workloads;
  for (const Workload& workload : scene.workloads) workloads[workload.blueprint().workload] = &workload;
  std::set<std::string> names;
  for (const Member& member : scene.members) {
    if (member.specs->accepted == nullptr) continue;
    for (const ChannelSpec& spec : member.specs->accepted->channels) {
      const auto target = workloads.find(spec.target);
      if (target == workloads.end()) continue;
      Channel channel{.name = spec.name, .spec = &spec, .source = workloads.at(spec.source), .target = target->second};
      for (int attempt = 1; !names.insert(channel.name).second; ++attempt) {
        channel.name = ToName(absl::StrCat(spec.name, "-", channel.source->blueprint().name,
                                           attempt == 1 ? "" : absl::StrCat("-", attempt)));
      }
      const Object* object = stored.Find(scene.space, channel.name);
      if (object != nullptr && object->ensemble == scene.ensemble) {
        const JsonDocument body(object->body);
        channel.plan.route = ReadRoute(body.root());
        channel.stored_bandwidth = std::max<int64_t>(body.root()["spec"]["bandwidthBits"].Int(), 0);
      }
      scene.channels.push_back(std::move(channel));
    }
  }
}

void TendChannels(Scene& scene, const ChannelContext& context, Orders& orders) {
  Tender tender(scene, context, orders);
  for (Channel& channel : scene.channels) {
    tender.TendService(channel);
    tender.TendChannel(channel);
  }
}

}  // namespace berth::k8shim::swm
