#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "si/v1/si.pb.h"

namespace berth {
namespace {

TEST(SiWireTest, EveryFieldHasItsNumberAndType) {
  const struct {
    const char* type;
    const char* text;
    const char* hex;
  } cases[] = {
      {"RegisterResourceManagerRequest",
       "rmID: 'a' version: 'b' policyGroup: 'c' buildInfo {key: 'k' value: 'v'} config: 'd' extraConfig {key: 'k' "
       "value: 'w'}",
       "0a0161 120162 1a0163 22060a016b120176 2a0164 32060a016b120177"},
      {"AllocationRequest", "releases {allocationsToRelease {}} rmID: 'a' allocations {}", "12020a00 1a0161 2200"},
      {"ApplicationRequest", "new {} remove {applicationID: 'a' partitionName: 'b'} rmID: 'c'",
       "0a00 12060a0161120162 1a0163"},
      {"NodeRequest", "nodes {} rmID: 'a'", "0a00 120161"},
      {"AllocationResponse",
       "new {nodeID: 'n'} released {} rejectedAllocations {allocationKey: 'a' applicationID: 'b' reason: 'c'}",
       "0a0342016e 1200 2a090a01611201621a0163"},
      {"ApplicationResponse", "rejected {applicationID: 'a' reason: 'b'} accepted {applicationID: 'c'} updated {}",
       "0a060a0161120162 12030a0163 1a00"},
      {"NodeResponse", "rejected {nodeID: 'a' reason: 'b'} accepted {nodeID: 'c'}", "0a060a0161120162 12030a0163"},
      {"UpdatedApplication", "applicationID: 'a' state: 'b' stateTransitionTimestamp: 7 message: 'c'",
       "0a0161 120162 1807 220163"},
      {"Resource", "resources {key: 'k' value {value: -1}}", "0a10 0a016b 120b 08ffffffffffffffffff01"},
      {"PreemptionPolicy", "allowPreemptSelf: true", "0801"},
      {"PreemptionPolicy", "allowPreemptOther: true", "1001"},
      {"AddApplicationRequest",
       "applicationID: 'a' queueName: 'b' partitionName: 'c' ugi {user: 'u' groups: 'g'} tags {key: 'k' value: 'v'} "
       "executionTimeoutMilliSeconds: 7 placeholderAsk {} gangSchedulingStyle: 'd'",
       "0a0161 120162 1a0163 22060a0175120167 2a060a016b120176 3007 3a00 420164"},
      {"Allocation",
       "allocationKey: 'a' allocationTags {key: 'k' value: 'v'} resourcePerAlloc {} priority: 7 nodeID: 'b' "
       "applicationID: 'c' partitionName: 'd' taskGroupName: 'e' placeholder: true preemptionPolicy {}",
       "0a0161 12060a016b120176 2a00 3007 420162 4a0163 520164 5a0165 6001 7a00"},
      {"Allocation", "originator: true", "7001"},
      {"AllocationRelease",
       "partitionName: 'a' applicationID: 'b' terminationType: PREEMPTED_BY_SCHEDULER message: 'c' allocationKey: 'd'",
       "0a0161 120162 2003 2a0163 320164"},
      {"AllocationRelease", "terminationType: STOPPED_BY_RM", "2001"},
      {"AllocationRelease", "terminationType: TIMEOUT", "2002"},
      {"AllocationRelease", "terminationType: PLACEHOLDER_REPLACED", "2004"},
      {"NodeInfo", "nodeID: 'a' action: CREATE attributes {key: 'k' value: 'v'} schedulableResource {}",
       "0a0161 1001 1a060a016b120176 2200"},
      {"NodeInfo", "action: UPDATE", "1002"},
      {"NodeInfo", "action: DRAIN_NODE", "1003"},
      {"NodeInfo", "action: DECOMISSION", "1004"},
      {"NodeInfo", "action: DRAIN_TO_SCHEDULABLE", "1005"},
      {"NodeInfo", "action: CREATE_DRAIN", "1006"},
      {"PredicatesArgs", "allocationKey: 'a' nodeID: 'b' allocate: true", "0a0161 120162 1801"},
      {"PreemptionPredicatesArgs", "allocationKey: 'a' nodeID: 'b' preemptAllocationKeys: 'c' startIndex: 7",
       "0a0161 120162 1a0163 2007"},
      {"PreemptionPredicatesResponse", "success: true index: 7", "0801 1007"},
      {"UpdateContainerSchedulingStateRequest", "applicationID: 'a' allocationKey: 'b' state: FAILED reason: 'c'",
       "0a0161 120162 1804 220163"},
      {"UpdateConfigurationRequest", "rmID: 'a' policyGroup: 'b' config: 'c' extraConfig {key: 'k' value: 'v'}",
       "120161 1a0162 220163 2a060a016b120176"},
      {"EventRecord",
       "type: USERGROUP objectID: 'a' message: 'b' timestampNano: 7 eventChangeType: REMOVE "
       "eventChangeDetail: UG_GROUP_RESOURCE referenceID: 'c' resource {}",
       "0805 120161 2a0162 3007 3803 40dc04 4a0163 5200"},
  };
  const google::protobuf::FileDescriptor& file = *si::v1::Allocation::descriptor()->file();
  EXPECT_EQ(file.package(), "si.v1");
  EXPECT_EQ(file.FindExtensionByName("si_secret")->number(), 1059);
  for (const auto& c : cases) {
    SCOPED_TRACE(c.text);
    const google::protobuf::Descriptor* type = file.FindMessageTypeByName(c.type);
    ASSERT_NE(type, nullptr);
    const std::unique_ptr<google::protobuf::Message> message(
        google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(c.text, message.get()));
    EXPECT_EQ(absl::BytesToHexString(message->SerializeAsString()), absl::StrReplaceAll(c.hex, {{" ", ""}}));
  }
}

}  // namespace
}  // namespace berth
