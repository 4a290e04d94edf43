#include "eventsvc/grpc_service.h"

#include "absl/strings/str_cat.h"
#include "common/grpc_status.h"
#include "common/quantity.h"
#include "common/utf8.h"
#include "eventsvc/reading.h"

namespace berth::events {
namespace {

// Clients refuse messages above 4 MiB unless they are told otherwise.
constexpr size_t kMostPageBytes = size_t{3} << 20;

absl::StatusOr<Query> Decode(const v1::EventQuery& from) {
  Query query{.count = from.count(),
              .partition = from.partition(),
              .application = from.application(),
              .pod = from.pod(),
              .node = from.node(),
              .queue = from.queue(),
              .since = from.since(),
              .until = from.until()};
  if (from.has_start()) query.start = from.start();
  if (from.has_last()) query.last = from.last();
  for (const int type : from.types()) {
    if (type == 0 || !v1::Event::Type_IsValid(type))
      return absl::InvalidArgumentError(absl::StrCat("types: unknown type ", type));
    query.types.push_back(static_cast<Type>(type));
  }
  return query;
}

void Encode(const Record& record, v1::Event& out) {
  const Subjects& subjects = record.subjects;
  out.set_id(record.id);
  out.set_time(record.time);
  out.set_partition(RepairUtf8(record.partition));
  out.set_type(static_cast<v1::Event::Type>(record.kind.type));
  out.set_change(static_cast<v1::Event::Change>(record.kind.change));
  out.set_detail(std::string(NameOf(record.kind.detail)));
  out.set_object(RepairUtf8(record.Object()));
  out.set_reference(RepairUtf8(record.Reference()));
  out.set_message(RepairUtf8(subjects.message));
  for (const auto& [name, value] : record.amounts)
    (*out.mutable_resources())[RepairUtf8(name)] = FormatAmount(name, value);
  out.set_namespace_(RepairUtf8(subjects.scope));
  out.set_pod(RepairUtf8(subjects.pod));
  out.set_application(RepairUtf8(subjects.application));
  out.set_node(RepairUtf8(subjects.node));
  out.set_queue(RepairUtf8(subjects.queue));
}

}  // namespace

grpc::Status GrpcService::List(grpc::ServerContext* /*context*/, const v1::EventQuery* request, v1::EventPage* page) {
  const absl::StatusOr<Query> query = Decode(*request);
  const auto status = LookIfReadable(history_);
  if (!query.ok() || !status.ok()) return ToGrpc(query.ok() ? status.status() : query.status());
  size_t bytes = 0;
  const uint64_t next = ReadPage(history_, *status, *query, [&](const Record& record) {
    if (bytes > kMostPageBytes) return;
    Encode(record, *page->add_events());
    bytes += page->events().rbegin()->ByteSizeLong();
  });
  page->set_instance(history_.instance());
  page->set_next(bytes > kMostPageBytes ? page->events().rbegin()->id() + 1 : next);
  return grpc::Status::OK;
}

grpc::Status GrpcService::Watch(grpc::ServerContext* context, const v1::EventQuery* request,
                                grpc::ServerWriter<v1::EventPage>* writer) {
  absl::StatusOr<Query> query = Decode(*request);
  if (!query.ok()) return ToGrpc(query.status());
  const auto subscription = Subscription::Open(history_, *std::move(query), "");
  if (!subscription.ok()) return ToGrpc(subscription.status());
  for (bool first = true; !context->IsCancelled(); first = false) {
    v1::EventPage page;
    const absl::Status status =
        (*subscription)->Next([&](const Record& record) { Encode(record, *page.add_events()); });
    if (!status.ok()) return ToGrpc(status);
    page.set_instance(history_.instance());
    page.set_next((*subscription)->next());
    if ((first || !page.events().empty()) && !writer->Write(page)) break;
  }
  return grpc::Status::CANCELLED;
}

}  // namespace berth::events
