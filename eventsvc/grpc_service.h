#pragma once

#include "berth/v1/events.grpc.pb.h"
#include "eventsvc/service.h"

namespace berth::events {

// Each call runs on a thread of gRPC's. The history must outlive this.
class GrpcService final : public v1::Events::Service {
 public:
  explicit GrpcService(events::Service& history) : history_(history) {}

  grpc::Status List(grpc::ServerContext* context, const v1::EventQuery* request, v1::EventPage* page) override;
  grpc::Status Watch(grpc::ServerContext* context, const v1::EventQuery* request,
                     grpc::ServerWriter<v1::EventPage>* writer) override;

 private:
  events::Service& history_;
};

}  // namespace berth::events
