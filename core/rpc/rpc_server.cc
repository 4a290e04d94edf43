#include "core/rpc/rpc_server.h"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <chrono>
#include <list>

#include "absl/strings/str_cat.h"
#include "berth/v1/query.grpc.pb.h"
#include "berth/v1/scheduler.grpc.pb.h"
#include "berth/v1/what_if.grpc.pb.h"
#include "common/grpc_status.h"
#include "common/logging.h"
#include "core/rpc/engine_thread.h"
#include "core/rpc/permission.h"
#include "core/rpc/queries.h"
#include "core/rpc/schedule_handler.h"
#include "core/rpc/stream_listener.h"
#include "core/si/adapter.h"
#include "eventsvc/grpc_service.h"
#include "grpc/health/v1/health.pb.h"
#include "si/v1/si.grpc.pb.h"

namespace berth {
namespace {

constexpr int kMaxMessageBytes = 16 << 20;
constexpr int kMaxQueryThreads = 64 + events::kMostStreams;

class QueryService final : public v1::Query::Service {
 public:
  explicit QueryService(HostReader& reader) : reader_(reader) {}

  grpc::Status Explain(grpc::ServerContext* context, const v1::ExplainRequest* request,
                       v1::Explanation* response) override {
    return Serve(*context, *request, *response);
  }

  grpc::Status GetPartition(grpc::ServerContext* context, const v1::GetPartitionRequest* request,
                            v1::Partition* response) override {
    return Serve(*context, *request, *response);
  }

 private:
  template <typename Request, typename Response>
  grpc::Status Serve(const grpc::ServerContext& context, const Request& request, Response& response) {
    absl::Status status = CheckPermission(context, request.partition());
    if (!status.ok()) return ToGrpc(status);
    const bool read = reader_.Read([&](const Host& host) { status = Answer(host, request, response); });
    return ToGrpc(read ? status : absl::UnavailableError("the core is stopping"));
  }

  HostReader& reader_;
};

class WhatIfService final : public v1::WhatIf::Service {
 public:
  explicit WhatIfService(HostReader& reader) : desk_(reader) {}

  grpc::Status Forecast(grpc::ServerContext* context, const v1::WhatIfQuestion* request,
                        v1::WhatIfAnswer* response) override {
    const absl::Status permitted = CheckPermission(*context, request->partition());
    return ToGrpc(permitted.ok() ? desk_.Ask(*request, *response) : permitted);
  }

  whatif::Desk& desk() { return desk_; }

 private:
  whatif::Desk desk_;
};

class EventsService final : public v1::Events::Service {
 public:
  explicit EventsService(events::Service& history) : history_(history) {}

  grpc::Status List(grpc::ServerContext* context, const v1::EventQuery* request, v1::EventPage* page) override {
    const absl::Status permitted = Permit(*context, *request);
    return permitted.ok() ? history_.List(context, request, page) : ToGrpc(permitted);
  }

  grpc::Status Watch(grpc::ServerContext* context, const v1::EventQuery* request,
                     grpc::ServerWriter<v1::EventPage>* writer) override {
    const absl::Status permitted = Permit(*context, *request);
    return permitted.ok() ? history_.Watch(context, request, writer) : ToGrpc(permitted);
  }

 private:
  static absl::Status Permit(const grpc::ServerContext& context, const v1::EventQuery& query) {
    return CheckPermission(context, query.partition().empty() ? kEveryPartition : query.partition());
  }

  events::GrpcService history_;
};

// One registration may take any partition, and ends every other.
StreamHandlerFactory ForEveryPartition(StreamHandlerFactory make_handler) {
  return [make_handler = std::move(make_handler)](Stream& stream) {
    if (const absl::Status permitted = stream.Permit(kEveryPartition); !permitted.ok()) stream.Finish(permitted);
    return make_handler(stream);
  };
}

using SiBase = si::v1::Scheduler::WithRawMethod_UpdateAllocation<si::v1::Scheduler::WithRawMethod_UpdateApplication<
    si::v1::Scheduler::WithRawMethod_UpdateNode<si::v1::Scheduler::Service>>>;

class SiService final : public SiBase {
 public:
  SiService(EngineThread& engine, SiAdapter& adapter) : engine_(engine), adapter_(adapter) {}

  grpc::Status RegisterResourceManager(grpc::ServerContext* context,
                                       const si::v1::RegisterResourceManagerRequest* request,
                                       si::v1::RegisterResourceManagerResponse* /*response*/) override {
    if (const absl::Status permitted = CheckPermission(*context, kEveryPartition); !permitted.ok())
      return ToGrpc(permitted);
    absl::Status status = absl::UnavailableError("the core is stopping");
    engine_.Run([&](Nanos now) { status = adapter_.Register(*request, now); });
    return ToGrpc(status);
  }

 private:
  EngineThread& engine_;
  SiAdapter& adapter_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const TlsFiles& tls) {
  constexpr unsigned kSecondsBetweenLooks = 1;
  if (tls.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls.key, tls.certificate, tls.client_authorities.at(0), kSecondsBetweenLooks));
  options.watch_identity_key_cert_pairs();
  options.watch_root_certs();
  options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return grpc::experimental::TlsServerCredentials(options);
}

void Configure(grpc::ServerBuilder& builder) {
  // Otherwise a second core would share the port silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 300'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 1024);
  // Pings find dead peers, in both directions.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxQueryThreads));
}

class Server final : public RpcServer {
 public:
  Server(HostPort address, const TlsFiles& tls, Host& host, events::Service& history, grpc::ServerBuilder& builder)
      : address_(std::move(address)),
        host_(host),
        engine_(host, builder.AddCompletionQueue()),
        queries_(engine_),
        what_if_(engine_),
        events_(history),
        adapter_(host),
        si_(engine_, adapter_) {
    int port = 0;
    Configure(builder);
    builder.AddListeningPort(address_.ToString(), CredentialsOf(tls), &port);
    builder.RegisterService(&scheduler_).RegisterService(&queries_).RegisterService(&events_).RegisterService(&si_);
    builder.RegisterService(&what_if_);
    server_ = builder.BuildAndStart();
    if (!server_) return;
    address_.port = static_cast<uint16_t>(port);
    for (const char* service :
         {v1::Scheduler::service_full_name(), v1::Query::service_full_name(), v1::WhatIf::service_full_name(),
          v1::Events::service_full_name(), si::v1::Scheduler::service_full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(service, true);
    }
    Listen(scheduler_, &ScheduleService::RequestSchedule,
           [&host](Stream& stream) { return MakeScheduleHandler(host, stream); });
    Listen(si_, &SiService::RequestUpdateAllocation, ForEveryPartition(adapter_.HandlersOf(SiMethod::kAllocation)));
    Listen(si_, &SiService::RequestUpdateApplication, ForEveryPartition(adapter_.HandlersOf(SiMethod::kApplication)));
    Listen(si_, &SiService::RequestUpdateNode, ForEveryPartition(adapter_.HandlersOf(SiMethod::kNode)));
    engine_.Start();
  }

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  ~Server() override {
    if (!server_) return;
    server_->GetHealthCheckService()->Shutdown();
    engine_.Run([this](Nanos /*now*/) { std::ranges::for_each(listeners_, &StreamListener::Stop); });
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    engine_.StopWhen([this] { return std::ranges::all_of(listeners_, &StreamListener::IsDone); });
  }

  [[nodiscard]] bool listening() const { return server_ != nullptr; }
  [[nodiscard]] const HostPort& address() const override { return address_; }
  HostReader& reader() override { return engine_; }
  whatif::Desk& what_if() override { return what_if_.desk(); }

  void SetConfigFile(const std::shared_ptr<const Config>& file) override {
    engine_.Run([&](Nanos now) { host_.SetConfigFile(file, now); });
  }

 private:
  using ScheduleService = v1::Scheduler::WithRawMethod_Schedule<v1::Scheduler::Service>;

  template <typename Service, typename Request>
  void Listen(Service& service, Request request, StreamHandlerFactory make_handler) {
    listeners_.emplace_back(
        [this, &service, request](grpc::ServerContext* context, StreamListener::RawStream* stream, Completion* tag) {
          (service.*request)(context, stream, &engine_.queue(), &engine_.queue(), tag);
        },
        std::move(make_handler));
  }

  HostPort address_;
  Host& host_;
  EngineThread engine_;
  ScheduleService scheduler_;
  QueryService queries_;
  WhatIfService what_if_;
  EventsService events_;
  SiAdapter adapter_;
  SiService si_;
  std::unique_ptr<grpc::Server> server_;
  std::list<StreamListener> listeners_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const HostPort& address, const TlsFiles& tls, Host& host,
                                                            events::Service& history) {
  // gRPC's own messages repeat ours in a form that is hard to read.
  gpr_set_log_function([](gpr_log_func_args* entry) { LogDebug("gRPC: %s", entry->message); });
  grpc::EnableDefaultHealthCheckService(true);
  // Without its description, grpcurl lists the health service but cannot call it.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  auto server = std::make_unique<Server>(address, tls, host, history, builder);
  if (!server->listening()) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(),
                                               ": the port is in use, or the address is not this machine's"));
  }
  return server;
}

}  // namespace berth
