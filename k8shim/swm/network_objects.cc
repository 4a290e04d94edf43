#include "k8shim/swm/network_objects.h"

#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/json_writer.h"
#include "k8shim/swm/amounts.h"
#include "k8shim/swm/kinds.h"
#include "k8shim/swm/names.h"
#include "k8shim/translate/objects.h"

namespace berth::k8shim::swm {
namespace {

Vertex ReadVertex(Json json) {
  return {.name = json["name"].String(), .computes = !absl::EqualsIgnoreCase(json["type"].Text(), "NETWORK")};
}

Origin ReadOrigin(Json json) {
  const Json annotations = json["metadata"]["annotations"];
  return {annotations[kTopologyAnnotation].String(), annotations[kDeclarationAnnotation].String()};
}

void ReadCapabilities(Json json, Link& link) {
  link.bandwidth = ReadAmount(json, "bandWidthBits", link.problem);
  link.delay = ReadAmount(json, "latencyNanos", link.problem);
  for (const Vertex* end : {&link.source, &link.target}) {
    if (end->name.empty() || end->name.size() > kMaxNameBytes) {
      link.problem = absl::StrCat("each end needs a name of 1 to ", kMaxNameBytes, " bytes");
    }
  }
  if (link.base_network == link.network) link.base_network.clear();
}

// By each of the ways in which a link or path may name them.
std::map<std::string, Vertex> ReadVertices(Json nodes) {
  std::map<std::string, Vertex> vertices;
  for (const Json node : nodes.Items()) {
    Vertex vertex = ReadVertex(node);
    for (const char* key : {"name", "ipAddress", "macaddress"}) {
      if (node[key].Text().empty()) continue;
      if (vertex.name.empty()) vertex.name = node[key].String();
      vertices.emplace(node[key].String(), vertex);
    }
  }
  return vertices;
}

class TopologyReader {
 public:
  TopologyReader(Json spec, Topology& topology) : vertices_(ReadVertices(spec["nodes"])), topology_(topology) {}

  void ReadLinks(Json links) {
    std::set<std::string> looped;
    for (const Json json : links.Items()) {
      Link link = NewLink(Find(json["source"]), Find(json["target"]));
      link.name = json["name"].String();
      ReadCapabilities(json["capabilities"], link);
      if (!link.problem.empty() && topology_.problem.empty()) {
        topology_.problem = absl::StrCat("the link from ", Quoted(link.source.name), " to ", Quoted(link.target.name),
                                         ": ", link.problem);
      }
      if (link.source.name == link.target.name) looped.insert(link.source.name);
      topology_.links.push_back(std::move(link));
    }
    for (const auto& [key, vertex] : vertices_) {
      if (vertex.computes && looped.insert(vertex.name).second) topology_.links.push_back(NewLink(vertex, vertex));
    }
  }

  void ReadPaths(Json paths) {
    for (const Json path : paths.Items()) {
      std::vector<std::string>& names = topology_.paths.emplace_back();
      for (const Json node : path["nodes"].Items()) names.push_back(Find(node.is_object() ? node["name"] : node).name);
    }
  }

 private:
  Vertex Find(Json name) {
    if (const auto known = vertices_.find(name.Literal()); known != vertices_.end()) return known->second;
    if (!vertices_.empty() && topology_.problem.empty()) {
      topology_.problem =
          absl::StrCat("a link or path names ", Quoted(name.Literal()), ", which is not among its nodes");
    }
    return {.name = name.Literal()};
  }

  [[nodiscard]] Link NewLink(Vertex source, Vertex target) const {
    Link link{.network = topology_.network,
              .base_network = topology_.base_network,
              .source = std::move(source),
              .target = std::move(target)};
    link.space = topology_.space;
    return link;
  }

  const std::map<std::string, Vertex> vertices_;
  Topology& topology_;
};

// Leaves the labels open.
void WriteUpToLabels(const Origin& origin, JsonWriter& json) {
  json.BeginObject().Key("metadata").BeginObject();
  if (!origin.topology.empty()) {
    json.Key("annotations").BeginObject().Key(kDeclarationAnnotation).String(origin.declaration);
    json.Key(kTopologyAnnotation).String(origin.topology).EndObject();
  }
  json.Key("labels").BeginObject();
}

void WriteVertex(const Vertex& vertex, JsonWriter& json) {
  json.BeginObject().Key("name").String(vertex.name);
  json.Key("type").String(vertex.computes ? "COMPUTE" : "NETWORK").EndObject();
}

}  // namespace

Link ReadLink(Json json) {
  const Json spec = json["spec"];
  const absl::string_view network = json["metadata"]["labels"][kNetworkLabel].Text();
  Link link{ReadObject(json),
            ReadOrigin(json),
            network.empty() ? kDefaultNetwork : std::string(network),
            spec["physicalBase"].String(),
            ReadVertex(spec["linkFrom"]),
            ReadVertex(spec["linkTo"])};
  ReadCapabilities(spec, link);
  return link;
}

Path ReadPath(Json json) {
  const Json spec = json["spec"];
  const Json labels = json["metadata"]["labels"];
  Path path{ReadObject(json), ReadOrigin(json), labels[kNetworkLabel].String(), ReadVertex(spec["start"]),
            ReadVertex(spec["end"])};
  for (const Json link : spec["links"].Items()) {
    const std::string id = absl::StrContains(link.Text(), '/') ? link.String() : IdOf(path.space, link.Text());
    path.links.push_back(id.size() <= kMaxNameBytes ? id : Digest(id));
  }
  path.computed = labels[kComputedLabel].Text() == "true";
  return path;
}

Topology ReadTopology(Json json) {
  const Json spec = json["spec"];
  Topology topology{ReadMetadata(json), Digest(spec.Literal())};
  topology.status = json["status"].Literal();
  topology.implemented =
      json["status"]["status"].Text() == "IMPLEMENTED" && json["status"]["topoHash"].Text() == topology.hash;
  topology.network = spec["networkImplementation"].String();
  if (spec["physicalBase"].Text() != topology.network) topology.base_network = spec["physicalBase"].String();
  if (!IsLabelValue(topology.network)) {
    topology.problem = absl::StrCat("networkImplementation is ", Quoted(topology.network),
                                    ", but must be a label value of 1 to 63 letters, digits, '-', '_' or '.'");
  }
  TopologyReader reader(spec, topology);
  reader.ReadLinks(spec["links"]);
  reader.ReadPaths(spec["paths"]);
  return topology;
}

std::string BodyOf(const Link& link) {
  JsonWriter json;
  const auto write_amount = [&](absl::string_view key, const std::optional<int64_t>& amount) {
    amount ? json.Key(key).Int(*amount) : json.Key(key).Null();
  };
  WriteUpToLabels(link.origin, json);
  json.Key(kNetworkLabel).String(link.network).EndObject().EndObject().Key("spec").BeginObject();
  write_amount("bandWidthBits", link.bandwidth);
  write_amount("latencyNanos", link.delay);
  WriteVertex(link.source, json.Key("linkFrom"));
  WriteVertex(link.target, json.Key("linkTo"));
  return json.Key("physicalBase").String(link.base_network).EndObject().EndObject().Take();
}

std::string BodyOf(const Path& path) {
  JsonWriter json;
  WriteUpToLabels(path.origin, json);
  if (path.computed) json.Key(kComputedLabel).String("true");
  json.Key(kNetworkLabel).String(path.network).EndObject().EndObject().Key("spec").BeginObject();
  WriteVertex(path.end, json.Key("end"));
  json.Key("links").BeginArray();
  for (const std::string& link : path.links) json.String(ShortId(link, path.space));
  WriteVertex(path.start, json.EndArray().Key("start"));
  return json.EndObject().EndObject().Take();
}

std::string ShortId(const std::string& id, const std::string& space) {
  return id.starts_with(space + "/") ? id.substr(space.size() + 1) : id;
}

}  // namespace berth::k8shim::swm
