"""Users with few rights, and what admission says to them."""

from collections.abc import Callable, Mapping

from harness.api import Api, ApiError, Json, collection_path
from harness.control_plane import ControlPlane

RBAC = "rbac.authorization.k8s.io"


def user(plane: ControlPlane, name: str, namespace: str, rights: Mapping[str, str], group: str = "staff") -> Api:
    """A client that the API server takes for this user. `rights` maps resources to verbs, each separated by spaces."""
    metadata = {"name": f"user-{name.encode().hex()}", "namespace": namespace}
    rules = [{"apiGroups": ["*"], "resources": key.split(), "verbs": verbs.split()} for key, verbs in rights.items()]
    plane.api.ensure({"apiVersion": f"{RBAC}/v1", "kind": "Role", "metadata": metadata, "rules": rules})
    binding = {"roleRef": {"kind": "Role", "name": metadata["name"]}, "subjects": [{"kind": "User", "name": name}]}
    plane.api.ensure({"apiVersion": f"{RBAC}/v1", "kind": "RoleBinding", "metadata": metadata, **binding})
    api = Api(plane.port, plane.authority.certificate, plane.admin_token)
    api.headers |= {"Impersonate-User": name, "Impersonate-Group": group}

    def has_rights() -> bool:
        review = {"spec": {"namespace": namespace}}
        held = api.request("POST", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", review)
        return rules[0]["resources"] in [rule["resources"] for rule in held["status"]["resourceRules"]]

    plane.apiserver.wait_until(f"to grant {name} rights", has_rights)
    return api


def path_of(item: Json) -> str:
    return f"{collection_path(item)}/{item['metadata']['name']}"


def rehearse(api: Api, item: Json) -> Json:
    """What would be stored if it were created."""
    return api.request("POST", f"{collection_path(item)}?dryRun=All", item)


def merge(api: Api, item: Json, change: Json, subresource: str = "") -> Json:
    return api.request("PATCH", path_of(item) + subresource, change, "application/merge-patch+json")


def refusal(action: Callable[..., object], *arguments: object) -> str:
    """The API server's error, or nothing if it agrees."""
    try:
        action(*arguments)
    except ApiError as error:
        return str(error)
    return ""
