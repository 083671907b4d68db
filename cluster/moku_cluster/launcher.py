"""Places the actors, and tends them until the time is up. Ray schedules them, and replaces those that die."""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from .actors import Evaluator, Stage, Trainer, Worker, rescue_shards, run_key
from .process import SECONDS_TO_STOP, Failure, lock

SECONDS_IN_A_TURN = 1.0


@dataclass(frozen=True)
class Plan:
    trainer: Stage
    evaluator: Stage
    worker: Stage
    # None for as many as there is room for, now and when machines join.
    workers: int | None
    seconds: float | None


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def machines() -> dict[str, dict[str, float]]:
    """The resources of each living node."""
    nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    return {node["NodeID"]: node["Resources"] for node in nodes if node["Alive"]}


def this_machine() -> str:
    return ray.get_runtime_context().get_node_id()


def room(plan: Plan, nodes: dict[str, dict[str, float]], home: str) -> int:
    """The workers that fit on `nodes` beside the trainer and the evaluator, which are on `home`."""
    total = 0
    for node, resources in nodes.items():
        cpus, gpus = resources.get("CPU", 0.0), resources.get("GPU", 0.0)
        if node == home:
            cpus -= plan.trainer.cpus + plan.evaluator.cpus
            gpus -= plan.trainer.gpus + plan.evaluator.gpus
            if min(cpus, gpus) < 0:
                raise Failure(
                    f"this machine gives Ray {resources.get('CPU', 0):g} CPUs and {resources.get('GPU', 0):g} GPUs, "
                    "too few for the trainer and the evaluator; lower --trainer-cpus or --trainer-gpus"
                )
        by_gpus = (gpus + 1e-6) / plan.worker.gpus if plan.worker.gpus else cpus
        total += int(min(cpus / plan.worker.cpus, by_gpus))
    return total


class Member:
    """An actor, and its call in progress."""

    def __init__(self, kind: type, stage: Stage, *arguments: Any, node: str | None = None, trainer: Any = None) -> None:
        place = NodeAffinitySchedulingStrategy(node, soft=False) if node else "SPREAD"
        needs = {"num_cpus": stage.cpus, "num_gpus": stage.gpus, "scheduling_strategy": place}
        remote: Any = ray.remote(kind)
        self.actor = remote.options(max_restarts=-1, **needs).remote(stage, *arguments)
        # Ray cannot promise to restart an actor that was made with another's handle, so each call brings it.
        self.handles = [] if trainer is None else [trainer]
        self.call = self.actor.tend.remote(*self.handles)
        self.has_answered = False
        self.is_working = False

    def take_turn(self) -> None:
        """Reads the last call's result if it has one, and makes the next. Raises if the stage has failed."""
        if not ray.wait([self.call], timeout=0)[0]:
            return
        try:
            self.is_working, self.has_answered = ray.get(self.call), True
        except RayTaskError as error:
            raise error.cause if isinstance(error.cause, Failure) else Failure(str(error), 1) from None
        except RayActorError as error:
            if error.actor_init_failed:
                raise Failure(f"it cannot start; is moku-cluster installed on every machine? {error}", 1) from None
            self.is_working = False
        self.call = self.actor.tend.remote(*self.handles)


class Launcher:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.home = plan, this_machine()
        room(plan, machines(), self.home)
        for role in ("trainer", "evaluator"):
            path = plan.trainer.run / f".{role}.lock"
            if path.exists() and lock(path, wait=False) is None:
                raise Failure(f"another {role} is working on {plan.trainer.run}; stop it, or use another --run")
        self.trainer = Member(Trainer, plan.trainer, node=self.home)
        self.evaluator: Member | None = None
        self.workers: list[Member] = []
        # They keep their places, so that Ray puts no other worker on a machine that cannot run one.
        self.refused: list[Member] = []
        self.working = -1

    def work(self, interrupt: threading.Event) -> None:
        started = time.monotonic()
        try:
            while self.plan.seconds is None or time.monotonic() - started < self.plan.seconds:
                self._take_turn()
                if interrupt.wait(SECONDS_IN_A_TURN):
                    break
        finally:
            self._stop_playing_and_training()
        if self.evaluator:
            note("rating the last checkpoint")
            try:
                ray.get(self.evaluator.actor.stop.options(max_task_retries=1).remote())
            except RayError as error:
                raise Failure(f"the last rating failed, and `moku evaluate` will repeat it: {error}", 1) from None

    def _take_turn(self) -> None:
        self.trainer.take_turn()
        if self.evaluator is None:
            if not self.trainer.is_working:
                return
            self.evaluator = Member(Evaluator, self.plan.evaluator, node=self.home)
        self.evaluator.take_turn()
        wanted = self.plan.workers or room(self.plan, machines(), self.home)
        while len(self.workers) + len(self.refused) < wanted:
            key = run_key(self.plan.trainer.run)
            self.workers.append(Member(Worker, self.plan.worker, key, trainer=self.trainer.actor))
        for worker in list(self.workers):
            try:
                worker.take_turn()
            except Failure as failure:
                note(f"warning: a worker is refused: {failure.message}")
                self.workers.remove(worker)
                self.refused.append(worker)
                if not self.workers:
                    raise Failure("no worker is left", failure.status) from None
        working = sum(worker.is_working for worker in self.workers)
        if working != self.working:
            advice = "" if wanted else ": no machine has room for one; add one, or lower --worker-cpus or --worker-gpus"
            note(f"{working} of {wanted} workers are playing{advice}")
            self.working = working

    def _stop_playing_and_training(self) -> None:
        stops = [worker.actor.stop.remote(*worker.handles) for worker in self.workers if worker.has_answered]
        ray.wait(stops, num_returns=len(stops), timeout=SECONDS_TO_STOP + 30)
        if self.evaluator:
            rescue: Any = ray.remote(rescue_shards)
            key = run_key(self.plan.trainer.run)
            places = [NodeAffinitySchedulingStrategy(node, soft=False) for node in machines()]
            rescues = [
                rescue.options(num_cpus=0, scheduling_strategy=at).remote(key, self.trainer.actor) for at in places
            ]
            ray.wait(rescues, num_returns=len(rescues), timeout=SECONDS_TO_STOP)
        with contextlib.suppress(RayError):
            ray.get(self.trainer.actor.stop.remote(), timeout=SECONDS_TO_STOP + 30)
