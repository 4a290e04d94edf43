"""Stands in for the volume controller and the provisioners, at the moment that the test chooses."""

from differential import storage_objects as build
from differential.stage import Stage
from harness.api import Api, Json
from harness.storage import SELECTED_NODE, VOLUMES
from harness.wait import wait_for


def _bind(api: Api, stage: Stage, path: str) -> bool:
    """Whether the claim is now bound. It is not if Berth has chosen neither a volume nor a node for it yet."""
    claim = api.get(path)
    if "volumeName" in claim["spec"]:
        return True
    if SELECTED_NODE in claim["metadata"].get("annotations", {}):
        volume = build.volume(f"provisioned-{claim['metadata']['uid']}", "provisioner.example.com")
        build.bind(claim, volume)
        stage.create(volume)
    else:
        wanted = claim["metadata"]["name"]
        volumes = api.items(VOLUMES)
        chosen = [volume for volume in volumes if volume["spec"].get("claimRef", {}).get("name") == wanted]
        if not chosen:
            return False
        build.bind(claim, chosen[0])
    api.request("PUT", path, claim)
    return True


def bind_claims(api: Api, stage: Stage, pod: Json) -> None:
    """Completes what Berth has asked for on behalf of a pod that it has placed."""
    name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
    claims = [
        f"{name}-{volume['name']}" if "ephemeral" in volume else volume["persistentVolumeClaim"]["claimName"]
        for volume in pod["spec"]["volumes"]
        if {"ephemeral", "persistentVolumeClaim"} & volume.keys()
    ]
    paths = [f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/{claim}" for claim in claims]
    wait_for(f"Berth to choose volumes for {name}", lambda: all(_bind(api, stage, path) for path in paths))
