#include "k8shim/swm/core_feed.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "k8shim/feed/application_feed.h"
#include "k8shim/swm/names.h"
#include "k8shim/translate/mobility.h"
#include "k8shim/translate/protocol.h"
#include "shimlib/update_writer.h"

namespace berth::k8shim::swm {
namespace {

v1::Network ToNetwork(const std::string& name, const Network& network) {
  v1::Network out;
  out.set_name(name);
  for (const auto& [id, edge] : network.edges) {
    v1::Link& link = *out.add_links();
    link.set_name(id);
    link.set_source(edge.source);
    link.set_target(edge.target);
    if (edge.bandwidth) link.set_bandwidth(*edge.bandwidth);
    link.set_delay(edge.delay);
    link.set_base_network(edge.base_network);
    link.set_base_link(edge.base_link);
  }
  for (const std::vector<std::string>& links : network.paths) {
    out.add_paths()->mutable_links()->Add(links.begin(), links.end());
  }
  return out;
}

v1::Workload::Moving MovingOf(const Workload& workload) {
  const Quality quality = workload.blueprint().quality;
  if (quality == Quality::kNever || !workload.live_objection.empty() || workload.stranded) return v1::Workload::NEVER;
  return quality == Quality::kStateful ? v1::Workload::STOP_FIRST : v1::Workload::OVERLAPPING;
}

void WriteWorkload(const Workload& workload, v1::Workload& out) {
  const WorkloadSpec& spec = *workload.spec;
  Shape shape = *workload.shaped->shape;
  if (!spec.required_node.empty()) {
    shape.constraints.node_requirements.push_back(
        {"its template's nodeName", {NodeTerm{.names = {Requirement{.values = {spec.required_node}}}}}});
  }
  v1::Shape written = ToShape(shape);
  out.set_name(spec.blueprint.workload);
  out.mutable_resources()->swap(*written.mutable_resources());
  out.mutable_constraints()->Swap(written.mutable_constraints());
  *out.mutable_labels() = ToAsk(*workload.shaped, {}, 0).labels();
  for (const auto& [node, score] : spec.recommendations) (*out.mutable_recommendations())[node] = score;
  for (const auto& [node, score] : spec.costs) (*out.mutable_costs())[node] = score;
  out.set_moving(MovingOf(workload));
  out.set_revision(spec.blueprint.revision);
}

void WriteFlow(const Channel& channel, v1::Flow& out) {
  out.set_name(channel.name);
  out.set_source(channel.spec->source);
  out.set_target(channel.spec->target);
  out.set_bandwidth(channel.spec->bandwidth);
  out.set_max_delay(channel.spec->max_delay);
  if (const Route& route = channel.plan.route; !route.links.empty()) {
    out.set_route_bandwidth(channel.held_bandwidth(/*solved=*/false));
    out.mutable_route()->set_network(route.network);
    out.mutable_route()->mutable_links()->Add(route.links.begin(), route.links.end());
  }
}

// The same in every process, so that a restart rewrites no status.
std::string VersionOf(const Scene& scene) {
  std::string text;
  for (const Workload& workload : scene.workloads) {
    if (workload.done()) continue;
    absl::StrAppend(&text, workload.spec->digest, " ", NameOf(workload.blueprint().quality), " ", MovingOf(workload),
                    "\n");
  }
  for (const Channel& channel : scene.channels) {
    if (channel.done()) continue;
    const ChannelSpec& spec = *channel.spec;
    absl::StrAppend(&text, channel.name, " ", spec.source, " ", spec.target, " ", spec.bandwidth, " ", spec.max_delay,
                    "\n");
  }
  return Digest(text);
}

Plan FromPlan(const v1::Plan& in) {
  Plan plan{.version = in.version(),
            .state = in.state() == v1::Plan::APPLIED    ? Plan::State::kApplied
                     : in.state() == v1::Plan::APPLYING ? Plan::State::kApplying
                                                        : Plan::State::kUnsolved,
            .exact = in.exact(),
            .score = in.score(),
            .message = in.message(),
            .refused_workload = in.workload(),
            .refused_flow = in.flow(),
            .solve_time = in.solve_time()};
  for (const v1::WorkloadPlan& it : in.workloads()) {
    plan.workloads[it.name()] = {it.node(), it.current_node(), it.startable()};
  }
  for (const v1::FlowPlan& it : in.flows()) {
    const auto& links = it.route().links();
    plan.flows[it.name()] = {{it.route().network(), {links.begin(), links.end()}}, it.delay(), it.served()};
  }
  return plan;
}

void ApplyPlan(const Plan& plan, Scene& scene) {
  scene.plan = &plan;
  for (Workload& workload : scene.workloads) {
    const auto planned = plan.workloads.find(workload.blueprint().workload);
    if (planned != plan.workloads.end() && !workload.done()) workload.plan = planned->second;
  }
  for (Channel& channel : scene.channels) {
    if (const auto planned = plan.flows.find(channel.name); planned != plan.flows.end()) channel.plan = planned->second;
  }
}

}  // namespace

void CoreFeed::Open(UpdateWriter& writer, ApplicationFeed& applications) {
  writer_ = &writer;
  applications_ = &applications;
}

void CoreFeed::Close() {
  writer_ = nullptr;
  applications_ = nullptr;
  networks_.clear();
  for (auto& [id, ensemble] : ensembles_) ensemble = {.plan = std::move(ensemble.plan)};
}

void CoreFeed::SetNetworks(const std::map<std::string, Network>& networks) {
  if (writer_ == nullptr || networks == networks_) return;
  for (const auto& [name, network] : networks) {
    const auto told = networks_.find(name);
    if (told == networks_.end() || told->second != network) writer_->Add(ToNetwork(name, network));
  }
  for (const auto& [name, network] : networks_) {
    if (!networks.contains(name)) writer_->RemoveNetwork(name);
  }
  networks_ = networks;
}

void CoreFeed::Exchange(Scene& scene) {
  scene.version = VersionOf(scene);
  if (!scene.has_work()) {
    Remove(scene.ensemble);
    return;
  }
  Ensemble& ensemble = ensembles_[scene.ensemble];
  if (ensemble.plan) ApplyPlan(*ensemble.plan, scene);
  if (writer_ != nullptr) Send(scene, ensemble);
  scene.plan_is_fresh = ensemble.heard && scene.solved();
  scene.rejection = ensemble.rejection;
}

void CoreFeed::Remove(const std::string& ensemble) {
  const auto known = ensembles_.extract(ensemble);
  if (known.empty() || known.mapped().version.empty()) return;
  writer_->RemoveEnsemble(ensemble);
  applications_->Release(ensemble);
}

std::set<std::string> CoreFeed::Hear(const v1::Decisions& decisions) {
  std::set<std::string> news;
  for (const v1::Rejection& rejection : decisions.rejections()) {
    const auto known = ensembles_.find(rejection.id());
    if (rejection.kind() != v1::Rejection::ENSEMBLE || known == ensembles_.end()) continue;
    known->second.rejection = rejection.reason();
    known->second.plan.reset();
    news.insert(rejection.id());
  }
  for (const v1::Plan& plan : decisions.plans()) {
    const auto known = ensembles_.find(plan.ensemble());
    if (known == ensembles_.end()) continue;
    known->second.plan = FromPlan(plan);
    known->second.heard = true;
    if (plan.version() == known->second.version) known->second.rejection.clear();
    news.insert(plan.ensemble());
  }
  return news;
}

void CoreFeed::Send(const Scene& scene, Ensemble& ensemble) {
  applications_->Hold(scene.workloads.front().spec->prototype);
  std::vector<std::shared_ptr<const Shape>> shapes;
  shapes.reserve(scene.workloads.size());
  for (const Workload& workload : scene.workloads) shapes.push_back(workload.shaped->shape);
  const auto equal = [](const auto& left, const auto& right) { return left == right || *left == *right; };
  if (ensemble.version == scene.version && std::ranges::equal(ensemble.shapes, shapes, equal)) return;
  ensemble.version = scene.version;
  ensemble.shapes = std::move(shapes);
  ensemble.rejection.clear();
  v1::Ensemble out;
  out.set_id(scene.ensemble);
  out.set_application(scene.ensemble);
  out.set_namespace_(scene.space);
  out.set_version(scene.version);
  for (const Workload& workload : scene.workloads) {
    if (!workload.done()) WriteWorkload(workload, *out.add_workloads());
  }
  for (const Channel& channel : scene.channels) {
    if (!channel.done()) WriteFlow(channel, *out.add_flows());
  }
  writer_->Add(std::move(out));
}

}  // namespace berth::k8shim::swm
