"""The rules, as kube-scheduler words its refusals."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str
    plugin: str
    wording: str  # A regular expression.


RULES = [
    Rule("cordon", "NodeUnschedulable", "were unschedulable"),
    Rule("taint", "TaintToleration", "untolerated taint"),
    Rule("node selection", "NodeAffinity", "Pod's node affinity/selector"),
    Rule("resources", "NodeResourcesFit", "Insufficient|Too many pods"),
    Rule("host port", "NodePorts", "free ports"),
    Rule("pod affinity", "InterPodAffinity", "match pod affinity"),
    Rule("pod anti-affinity", "InterPodAffinity", "match pod anti-affinity"),
    Rule("others' anti-affinity", "InterPodAffinity", "existing pods anti-affinity"),
    Rule("spread", "PodTopologySpread", r"spread constraints(?! \(missing)"),
    Rule("spread's key", "PodTopologySpread", "missing required label"),
    Rule("volume's node affinity", "VolumeBinding", "PersistentVolume's node affinity"),
    Rule("no volume to bind or provision", "VolumeBinding", "available persistent volumes"),
    Rule("storage capacity", "VolumeBinding", "enough free storage"),
    Rule("unusable claim", "VolumeBinding", "unbound immediate|being deleted|non-existent|not created for pod"),
    Rule("volume's zone", "VolumeZone", "volume zone"),
    Rule("ReadWriteOncePod", "VolumeRestrictions", "ReadWriteOncePod"),
    Rule("inline disk", "VolumeRestrictions", "no available disk"),
    Rule("attach limit", "NodeVolumeLimits", "max volume count"),
]
PLUGINS = sorted({rule.plugin for rule in RULES})
