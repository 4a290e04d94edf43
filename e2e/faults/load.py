"""Pods, gangs and preemptors that come and go, with a record of what must become of each."""

import random

from harness.api import PODS, Json
from harness.cluster import Cluster
from harness.gangs import member
from harness.objects import node, pod, priority_class
from harness.wait import wait_for

_MOST_WAITING = 30


class Load:
    def __init__(self, cluster: Cluster, dice: random.Random) -> None:
        self._cluster = cluster
        self._dice = dice
        self._serial = 0
        self._alive: dict[str, Json] = {}
        self._urgent: set[str] = set()
        self.finished = 0
        self.evicted = 0
        cluster.api.ensure(priority_class("faults-urgent", 1000))
        cluster.create(*(node(f"n{i}", dice.choice([6, 8, 12])) for i in range(6)))

    def _name(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}{self._serial}"

    def _new_job(self) -> list[Json]:
        roll = self._dice.randrange(10)
        if roll == 0:
            self._urgent.add(name := self._name("urgent"))
            return [pod(name, 4, priorityClassName="faults-urgent")]
        if roll < 3:
            name = self._name("gang")
            return [member(f"{name}-{i}", 3, 2, {"berth.dev/gang": name}, labels={"job": name}) for i in range(3)]
        return [pod(self._name("plain"), self._dice.choice(["500m", "1", "2", "3"]), application=self._name("app"))]

    def _jobs(self) -> dict[str, list[Json]]:
        """Replaces evicted pods, as a controller would. Fails if one is gone that nothing had a right to evict."""
        pods = {each["metadata"]["name"]: each for each in self._cluster.api.items(PODS)}
        gone = self._alive.keys() - pods.keys()
        if gone & self._urgent:
            raise RuntimeError(f"lost: {gone & self._urgent}")
        pods |= {name: self._cluster.api.create(self._alive[name]) for name in sorted(gone)}
        self.evicted += len(gone)
        jobs: dict[str, list[Json]] = {}
        for name in sorted(self._alive):
            jobs.setdefault(name.partition("-")[0], []).append(pods[name])
        return jobs

    def _finish(self, job: list[Json]) -> None:
        for each in job:
            name = each["metadata"]["name"]
            del self._alive[name]
            # By selector, since an eviction may have come first.
            self._cluster.api.delete(f"/api/v1/namespaces/default/pods?fieldSelector=metadata.name={name}")
            self.finished += 1

    def stir(self) -> None:
        """Ends some jobs and submits others. Bindings are likely to be in flight when it returns."""
        jobs = list(self._jobs().values())
        running = [job for job in jobs if _is_bound(job)]
        for job in self._dice.sample(running, len(running) // 4):
            self._finish(job)
        for _ in range(10 if len(jobs) - len(running) < _MOST_WAITING else 0):
            for each in self._new_job():
                self._cluster.create(each)
                self._alive[each["metadata"]["name"]] = each

    def wait_scheduling(self) -> None:
        """Until a new pod that needs no room has been bound."""
        name = self._name("probe")
        self._cluster.create(pod(name, 0, priorityClassName="faults-urgent"))
        self._cluster.wait_bound(name)
        self._cluster.delete(name)

    def check_books(self) -> None:
        """Replaces evicted pods meanwhile: a gang keeps a slot for each, which the API server does not show."""
        self._cluster.check_books(before_each_look=self._jobs)

    def drain(self) -> None:
        """Ends each job once it runs whole, until none is left. Fails if any is left waiting."""

        def finish_running() -> bool:
            jobs = self._jobs()
            for job in filter(_is_bound, jobs.values()):
                self._finish(job)
            assert not jobs, f"left waiting: {[each['metadata']['name'] for job in jobs.values() for each in job]}"
            return True

        wait_for("every job to run", finish_running)


def _is_bound(job: list[Json]) -> bool:
    return all("nodeName" in each["spec"] for each in job)
