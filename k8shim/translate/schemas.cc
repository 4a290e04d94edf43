#include "k8shim/translate/schemas.h"

#include "k8shim/translate/rules.h"

namespace berth::k8shim {
namespace {

using wire::Field;
using wire::Flag;
using wire::Inline;
using wire::Integer;
using wire::List;
using wire::Map;
using wire::Message;
using wire::Quantity;
using wire::Text;
using wire::Time;

constexpr Field kOwner[] = {Text(1, "kind"), Text(3, "name"), Text(4, "uid"), Text(5, "apiVersion"),
                            Flag(6, "controller")};
constexpr Field kPodMetadata[] = {
    Text(1, "name"),
    Text(3, "namespace"),
    Text(5, "uid"),
    Text(6, "resourceVersion"),
    Time(8, "creationTimestamp"),
    Time(9, "deletionTimestamp"),
    Map(Text(11, "labels")),
    Map(Text(12, "annotations")),
    List(Message(13, "ownerReferences", kOwner)),
};

constexpr Field kGceDisk[] = {Text(1, "pdName"), Flag(4, "readOnly")};
constexpr Field kVolumeId[] = {Text(1, "volumeID")};
constexpr Field kIscsi[] = {Text(2, "iqn"), Flag(6, "readOnly")};
constexpr Field kClaim[] = {Text(1, "claimName")};
constexpr Field kRbd[] = {List(Text(1, "monitors")), Text(2, "image"), Text(4, "pool"), Flag(8, "readOnly")};
constexpr Field kAzureDisk[] = {Text(2, "diskURI")};
constexpr Field kVolumeSource[] = {
    Message(3, "gcePersistentDisk", kGceDisk),
    Message(4, "awsElasticBlockStore", kVolumeId),
    Message(8, "iscsi", kIscsi),
    Message(10, "persistentVolumeClaim", kClaim),
    Message(11, "rbd", kRbd),
    Message(13, "cinder", kVolumeId),
    Message(22, "azureDisk", kAzureDisk),
    Message(24, "portworxVolume", kVolumeId),
    Message(29, "ephemeral", {}),
};
constexpr Field kVolume[] = {Text(1, "name"), Inline(2, kVolumeSource)};

constexpr Field kPort[] = {Text(1, "name"), Integer(2, "hostPort"), Integer(3, "containerPort"), Text(4, "protocol"),
                           Text(5, "hostIP")};
constexpr Field kResources[] = {Map(Quantity(2, "requests"))};
constexpr Field kContainer[] = {Text(1, "name"), List(Message(6, "ports", kPort)), Message(8, "resources", kResources),
                                Text(24, "restartPolicy")};

constexpr Field kRequirement[] = {Text(1, "key"), Text(2, "operator"), List(Text(3, "values"))};
constexpr Field kSelector[] = {Map(Text(1, "matchLabels")), List(Message(2, "matchExpressions", kRequirement))};
constexpr Field kNodeTerm[] = {List(Message(1, "matchExpressions", kRequirement)),
                               List(Message(2, "matchFields", kRequirement))};
constexpr Field kNodeSelector[] = {List(Message(1, "nodeSelectorTerms", kNodeTerm))};
constexpr Field kWeightedNodeTerm[] = {Integer(1, "weight"), Message(2, "preference", kNodeTerm)};
constexpr Field kNodeAffinity[] = {Message(1, kRequired, kNodeSelector),
                                   List(Message(2, kPreferred, kWeightedNodeTerm))};
constexpr Field kPodTerm[] = {Message(1, "labelSelector", kSelector), List(Text(2, "namespaces")),
                              Text(3, "topologyKey"), Message(4, "namespaceSelector", kSelector)};
constexpr Field kWeightedPodTerm[] = {Integer(1, "weight"), Message(2, "podAffinityTerm", kPodTerm)};
constexpr Field kPodAffinity[] = {List(Message(1, kRequired, kPodTerm)),
                                  List(Message(2, kPreferred, kWeightedPodTerm))};
constexpr Field kAffinity[] = {Message(1, "nodeAffinity", kNodeAffinity), Message(2, "podAffinity", kPodAffinity),
                               Message(3, "podAntiAffinity", kPodAffinity)};
constexpr Field kToleration[] = {Text(1, "key"), Text(2, "operator"), Text(3, "value"), Text(4, "effect")};
constexpr Field kSpread[] = {
    Integer(1, "maxSkew"),        Text(2, "topologyKey"),
    Text(3, "whenUnsatisfiable"), Message(4, "labelSelector", kSelector),
    Integer(5, "minDomains"),     Text(6, "nodeAffinityPolicy"),
    Text(7, "nodeTaintsPolicy"),  List(Text(8, "matchLabelKeys")),
};

constexpr Field kNamed[] = {Text(1, "name")};
constexpr Field kPodSpec[] = {
    List(Message(1, "volumes", kVolume)),
    List(Message(2, "containers", kContainer)),
    Map(Text(7, "nodeSelector")),
    Text(10, "nodeName"),
    Flag(11, "hostNetwork"),
    Message(18, "affinity", kAffinity),
    Text(19, "schedulerName"),
    List(Message(20, "initContainers", kContainer)),
    List(Message(22, "tolerations", kToleration)),
    Text(24, "priorityClassName"),
    Integer(25, "priority"),
    Text(31, "preemptionPolicy"),
    Map(Quantity(32, "overhead")),
    List(Message(33, "topologySpreadConstraints", kSpread)),
    List(Message(38, "schedulingGates", kNamed)),
    List(Message(39, "resourceClaims", kNamed)),
    Message(40, "resources", kResources),
};

constexpr Field kPodCondition[] = {Text(1, "type"), Text(2, "status"), Text(5, "reason"), Text(6, "message")};
constexpr Field kContainerStatus[] = {Text(1, "name"), Map(Quantity(10, "allocatedResources")),
                                      Message(11, "resources", kResources)};
constexpr Field kPodStatus[] = {
    Text(1, "phase"),
    List(Message(2, "conditions", kPodCondition)),
    Text(6, "podIP"),
    List(Message(8, "containerStatuses", kContainerStatus)),
    List(Message(10, "initContainerStatuses", kContainerStatus)),
    Text(11, "nominatedNodeName"),
};
constexpr Field kPod[] = {Message(1, "metadata", kPodMetadata), Message(2, "spec", kPodSpec),
                          Message(3, "status", kPodStatus)};

constexpr Field kNodeMetadata[] = {Text(1, "name"), Text(5, "uid"), Text(6, "resourceVersion"), Map(Text(11, "labels")),
                                   Map(Text(12, "annotations"))};
constexpr Field kTaint[] = {Text(1, "key"), Text(2, "value"), Text(3, "effect")};
constexpr Field kNodeSpec[] = {Flag(4, "unschedulable"), List(Message(5, "taints", kTaint))};
constexpr Field kNodeCondition[] = {Text(1, "type"), Text(2, "status"), Time(4, "lastTransitionTime")};
constexpr Field kNodeStatus[] = {Map(Quantity(2, "allocatable")), List(Message(4, "conditions", kNodeCondition))};
constexpr Field kNode[] = {Message(1, "metadata", kNodeMetadata), Message(2, "spec", kNodeSpec),
                           Message(3, "status", kNodeStatus)};

constexpr Field kJobMetadata[] = {Text(1, "name"), Text(3, "namespace"), Text(5, "uid"), Text(6, "resourceVersion")};
constexpr Field kConditionPattern[] = {Text(1, "type"), Text(2, "status")};
constexpr Field kFailureRule[] = {Text(1, "action"), List(Message(3, "onPodConditions", kConditionPattern))};
constexpr Field kFailurePolicy[] = {List(Message(1, "rules", kFailureRule))};
constexpr Field kJobSpec[] = {Message(11, "podFailurePolicy", kFailurePolicy)};
constexpr Field kJob[] = {Message(1, "metadata", kJobMetadata), Message(2, "spec", kJobSpec)};

}  // namespace

wire::Schema PodSchema() { return kPod; }
wire::Schema NodeSchema() { return kNode; }
wire::Schema JobSchema() { return kJob; }

}  // namespace berth::k8shim
