// Drives a fresh berth-core over si.v1 as a resource manager would, and prints how many asks it placed in how long.
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdio>
#include <deque>
#include <thread>

#include "absl/flags/flag.h"
#include "common/flags.h"
#include "core/bench/workload.h"
#include "si/v1/si.grpc.pb.h"

ABSL_FLAG(std::string, core, "127.0.0.1:9090", "The core's gRPC address.");
ABSL_FLAG(int, nodes, 5000, "How many nodes to declare.");
ABSL_FLAG(int, asks, 100'000, "How many asks to place. They come in 8 sizes, and up to 40 fit on a node.");
ABSL_FLAG(int, applications, 200, "How many applications share the asks.");
ABSL_FLAG(int, namespaces, 20, "How many namespaces, and so queues, share the applications.");
ABSL_FLAG(bool, queue_tree, false,
          "Configure 1,000 queues, three levels deep and with guarantees and maximums, in place of one per namespace.");

namespace berth {
namespace {

constexpr const char* kRmId = "drive";

std::string NamespaceOf(int application) { return workload::NamespaceOf(application, absl::GetFlag(FLAGS_namespaces)); }

void SetSize(const workload::Size& size, si::v1::Resource& resource) {
  auto& amounts = *resource.mutable_resources();
  amounts["vcore"].set_value(size.millicores);
  amounts["memory"].set_value(size.mebibytes << 20);
  amounts["pods"].set_value(size.pods);
}

void AddNode(int index, si::v1::NodeRequest& request) {
  si::v1::NodeInfo& node = *request.add_nodes();
  node.set_nodeid(workload::NodeName(index));
  node.set_action(si::v1::NodeInfo::CREATE);
  node.mutable_attributes()->insert(
      {{"kubernetes.io/hostname", node.nodeid()}, {"topology.kubernetes.io/zone", workload::ZoneOf(index)}});
  SetSize(workload::kNodeSize, *node.mutable_schedulableresource());
}

void AddApplication(int index, si::v1::ApplicationRequest& request) {
  si::v1::AddApplicationRequest& application = *request.add_new_();
  application.set_applicationid(workload::ApplicationName(index));
  application.set_queuename(workload::QueueOf(index));
  application.mutable_ugi()->set_user("nobody");
  application.mutable_tags()->insert({"namespace", NamespaceOf(index)});
}

void AddAsk(int index, si::v1::AllocationRequest& request) {
  const int application = index % absl::GetFlag(FLAGS_applications);
  si::v1::Allocation& ask = *request.add_allocations();
  ask.set_allocationkey(workload::AskId(index));
  ask.set_applicationid(workload::ApplicationName(application));
  ask.mutable_allocationtags()->insert({{"kubernetes.io/meta/podName", workload::PodName(application, index)},
                                        {"kubernetes.io/meta/namespace", NamespaceOf(application)},
                                        {"kubernetes.io/label/app", ask.applicationid()},
                                        {"kubernetes.io/label/role", "executor"}});
  ask.mutable_preemptionpolicy()->set_allowpreemptself(true);
  ask.mutable_preemptionpolicy()->set_allowpreemptother(true);
  SetSize(workload::AskSize(application), *ask.mutable_resourceperalloc());
}

template <typename Request>
std::deque<Request> MakeRequests(int count, void (*add_item)(int, Request&)) {
  std::deque<Request> requests;
  for (int i = 0; i < count; ++i) {
    if (i % workload::kItemsPerMessage == 0) requests.emplace_back().set_rmid(kRmId);
    add_item(i, requests.back());
  }
  return requests;
}

// Makes one call, and says whether `counted` found `expected` items in its responses.
template <typename Request, typename Response>
bool Exchange(grpc::ClientReaderWriter<Request, Response>& stream, const std::deque<Request>& requests,
              int (Response::*counted)() const, int expected, const char* what) {
  // The core reads nothing from a client that does not read.
  std::thread writer([&] {
    for (const Request& request : requests) stream.Write(request);
    stream.WritesDone();
  });
  int count = 0;
  while (true) {
    google::protobuf::Arena arena;
    Response* response = google::protobuf::Arena::CreateMessage<Response>(&arena);
    if (!stream.Read(response)) break;
    count += (response->*counted)();
  }
  writer.join();
  const grpc::Status status = stream.Finish();
  if (status.ok() && count == expected) return true;
  absl::FPrintF(stderr, "%d of %d %s. %s\n", count, expected, what, status.error_message());
  return false;
}

int Drive() {
  const int node_count = absl::GetFlag(FLAGS_nodes);
  const int application_count = absl::GetFlag(FLAGS_applications);
  const int ask_count = absl::GetFlag(FLAGS_asks);
  const auto nodes = MakeRequests(node_count, AddNode);
  const auto applications = MakeRequests(application_count, AddApplication);
  const auto asks = MakeRequests(ask_count, AddAsk);
  si::v1::RegisterResourceManagerRequest registration;
  registration.set_rmid(kRmId);
  if (absl::GetFlag(FLAGS_queue_tree)) registration.set_config(workload::QueueTree());

  const auto stub =
      si::v1::Scheduler::NewStub(grpc::CreateChannel(absl::GetFlag(FLAGS_core), grpc::InsecureChannelCredentials()));
  grpc::ClientContext registering;
  grpc::ClientContext adding_nodes;
  grpc::ClientContext adding_applications;
  grpc::ClientContext asking;
  const auto start = std::chrono::steady_clock::now();
  si::v1::RegisterResourceManagerResponse registered;
  if (const grpc::Status status = stub->RegisterResourceManager(&registering, registration, &registered);
      !status.ok()) {
    absl::FPrintF(stderr, "cannot register: %s\n", status.error_message());
    return 1;
  }
  if (!Exchange(*stub->UpdateNode(&adding_nodes), nodes, &si::v1::NodeResponse::accepted_size, node_count,
                "nodes were accepted") ||
      !Exchange(*stub->UpdateApplication(&adding_applications), applications,
                &si::v1::ApplicationResponse::accepted_size, application_count, "applications were accepted") ||
      !Exchange(*stub->UpdateAllocation(&asking), asks, &si::v1::AllocationResponse::new__size, ask_count,
                "asks were placed")) {
    return 1;
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  absl::PrintF("{\"placements\":%d,\"seconds\":%.4f}\n", ask_count, elapsed.count());
  return 0;
}

}  // namespace
}  // namespace berth

int main(int argc, char** argv) {
  berth::ParseFlagsOrExit(argc, argv, "drive_si measures a fresh berth-core over si.v1.");
  return berth::Drive();
}
