"""Jobs on IBM Quantum: each is sent once, found again by its tag, and collected however late."""

import math
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from copy import deepcopy

from qiskit.primitives import BaseSamplerV2
from qiskit_ibm_runtime import Batch, IBMBackend, RuntimeJobV2, Sampler, Session
from qiskit_ibm_runtime.exceptions import (
    RuntimeInvalidStateError,
    RuntimeJobFailureError,
    RuntimeJobMaxTimeoutError,
    RuntimeJobNotFound,
)

from qrbm.backends.device.account import client_call, quoted
from qrbm.backends.device.options import DeviceOptions
from qrbm.backends.device.planning import SECONDS_PER_JOB, SECONDS_PER_SHOT
from qrbm.backends.device.runners import Job, Outcomes, Runner
from qrbm.errors import BackendError, InputError

LISTING_DELAY = 10.0
"""Seconds that a job may take to appear under its tag."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 20.0
_LEAST_TIME_LIMIT = 60
_PROGRESS = {"DONE": 3, "RUNNING": 2, "CANCELLED": 0, "ERROR": 0}
_RESUME = "run the same command again"


class RuntimeRunner(Runner):
    """A job's record holds `sent_at` from before its submission, then its `id`, and the ids that `failed`."""

    paid = True
    kind = "IBM Quantum hardware"

    def __init__(self, backend: IBMBackend, options: DeviceOptions, sampler: BaseSamplerV2 | None) -> None:
        self._backend, self._service, self._options = backend, backend.service, options
        self._name = backend.name
        self._template = sampler
        self._session: Session | None = None
        if sampler is not None:
            twirling = sampler.options.twirling
            if True in (twirling.enable_gates, twirling.enable_measure):
                raise InputError("twirling runs more shots than the ledger would count; turn it off")
            if options.mode != "job":
                raise InputError("a Sampler brings its own mode; leave out the mode option")

    def seconds_left(self) -> float | None:
        with self._call("read the quota"):
            usage = self._service.usage()
        return 0 if usage.get("usage_limit_reached") else usage.get("usage_remaining_seconds")

    def check_ready(self) -> None:
        with self._call(f"read the status of {self._name}"):
            status = self._backend.status()
            plans = {instance["crn"]: instance["plan"] for instance in self._service.instances()}
        if not status.operational or status.status_msg != "active":
            state = quoted(self._service, status.status_msg) if status.operational else "offline"
            raise BackendError(f"{self._name} is paused ({state}); try again later, or choose another device")
        if self._options.mode == "session" and plans.get(self._service.active_instance()) == "open":
            raise InputError("the Open plan has no sessions; use --mode job or --mode batch")

    def run(self, job: Job) -> Outcomes:
        sent = self._recover(job) if "sent_at" in job.record else None
        return self._collect(job, self._wait(job, sent or self._submit(job)))

    def close(self) -> None:
        """Jobs that are already in a batch or session still run."""
        session, self._session = self._session, None
        if session is not None:
            with suppress(BackendError), self._call("close the session"):
                session.close()

    def _call(self, action: str) -> AbstractContextManager[None]:
        return client_call(self._service, action, f"check the connection and {_RESUME}")

    def _recover(self, job: Job) -> RuntimeJobV2 | None:
        """The job that an earlier process sent, if the server took it."""
        if "id" in job.record:
            with self._call(f"find job {job.record['id']}"), suppress(RuntimeJobNotFound):
                return self._service.job(job.record["id"])
            raise self._failure(job, job.record["id"], "is not in this account")
        time.sleep(min(max(job.record["sent_at"] + LISTING_DELAY - time.time(), 0), LISTING_DELAY))
        found = self._sole(job)
        return found[0] if found else None

    def _submit(self, job: Job) -> RuntimeJobV2:
        compiled = job.circuits()
        shots = self._options.shots_per_round
        seconds = SECONDS_PER_JOB + shots * sum(SECONDS_PER_SHOT + each.estimate.seconds for each in compiled)
        left = self.seconds_left()
        if left is not None and left < seconds:
            raise BackendError(
                f"the next job needs about {seconds:.0f} s of quota, and {left:.0f} s are left; "
                f"once the quota renews, {_RESUME}"
            )
        self.check_ready()
        sampler = self._sampler(job.tag, left)
        limit = max(_LEAST_TIME_LIMIT, math.ceil(5 * seconds)) << len(job.record.get("failed", ()))
        sampler.options.max_execution_time = sampler.options.max_execution_time or limit
        job.record["sent_at"] = time.time()
        job.save()
        try:
            with self._call(f"send a job to {self._name}"):
                sent = sampler.run([circuit.circuit for circuit in compiled], shots=shots)
        except BackendError:
            # A server can take a job and still fail to say so.
            if found := self._sole(job):
                return found[0]
            raise
        job.record["id"] = sent.job_id()
        job.save()
        if self._options.show:
            self._options.show({"job": sent.job_id(), "circuits": len(compiled)})
        return sent

    def _sampler(self, tag: str, seconds_left: float | None) -> BaseSamplerV2:
        if self._template is not None:
            options = deepcopy(self._template.options)
            sampler = type(self._template)(self._template.mode or self._backend, options)
        else:
            if self._session is None and self._options.mode != "job":
                with self._call(f"open a {self._options.mode}"):
                    # A session bills its wall time, so it must not outlast the quota.
                    self._session = (
                        Batch(self._backend)
                        if self._options.mode == "batch"
                        else Session(self._backend, max_time=seconds_left and int(seconds_left))
                    )
            sampler = Sampler(self._session or self._backend)
        sampler.options.environment.job_tags = [*(sampler.options.environment.job_tags or ()), "qrbm", tag]
        return sampler

    def _sole(self, job: Job, known: RuntimeJobV2 | None = None) -> tuple[RuntimeJobV2, bool] | None:
        """Of the jobs with this tag, cancel all but the one furthest on. Returns it, and whether it ended.

        The client repeats a submission that got a 5xx answer, and each repeat can make a job.
        """
        with self._call(f"follow job {known.job_id()}" if known else f"list the jobs tagged {job.tag}"):
            listed = self._service.jobs(limit=None, job_tags=[job.tag], descending=False)
            jobs = {found.job_id(): found for found in [*filter(None, [known]), *listed]}
            progress = {name: _PROGRESS.get(found.status(), 1) for name, found in jobs.items()}
            given_up = {*job.record.get("failed", ()), *job.record.get("cancelled_duplicates", ())}
            live = [name for name in jobs if progress[name] or name not in given_up]
            if not live:
                return None
            kept = max(live, key=progress.__getitem__)
            for name in live:
                if name != kept and progress[name]:
                    self._cancel_duplicate(job, jobs[name])
        if kept in (ran := job.record.get("duplicates_that_ran", [])):
            ran.remove(kept)
        return jobs[kept], progress[kept] in (_PROGRESS["DONE"], _PROGRESS["ERROR"])

    def _cancel_duplicate(self, job: Job, duplicate: RuntimeJobV2) -> None:
        fate = "cancelled_duplicates"
        try:
            duplicate.cancel()
        except RuntimeInvalidStateError:
            fate = "duplicates_that_ran"
        job.record[fate] = sorted({*job.record.get(fate, ()), duplicate.job_id()})

    def _wait(self, job: Job, sent: RuntimeJobV2) -> RuntimeJobV2:
        """The job, once it has ended. A duplicate can be slow to be listed, so each poll looks for one."""
        timeout = math.inf if self._options.timeout is None else self._options.timeout
        deadline, pause = time.monotonic() + timeout, _FIRST_PAUSE
        while True:
            sent, ended = self._sole(job, sent) or (sent, True)
            if job.record.get("id") != sent.job_id():
                job.record["id"] = sent.job_id()
                job.save()
            if ended:
                return sent
            if (left := deadline - time.monotonic()) <= 0:
                raise BackendError(
                    f"job {sent.job_id()} has not finished within the timeout of {timeout:g} s, and goes on; "
                    f"to collect it, {_RESUME}"
                )
            time.sleep(min(pause, left))
            pause = min(1.5 * pause, _LONGEST_PAUSE)

    def _collect(self, job: Job, sent: RuntimeJobV2) -> Outcomes:
        with self._call(f"fetch the result of job {sent.job_id()}"):
            try:
                outcomes = [_indices(pub.data["outcome"].get_bitstrings()) for pub in sent.result()]
            except RuntimeJobMaxTimeoutError:
                fate = "timed out on the device, and will get twice the time"
            except RuntimeJobFailureError:
                fate = f"failed ({quoted(self._service, sent.error_message()).partition('failed: ')[2]})"
            except RuntimeInvalidStateError:
                fate = "was cancelled"
            else:
                # The bill is only reported, so it must not hold up a result.
                with suppress(BackendError), self._call("read the job's usage"):
                    job.record["seconds"] = sent.usage()
                return outcomes
        raise self._failure(job, sent.job_id(), fate)

    def _failure(self, job: Job, name: str, fate: str) -> BackendError:
        job.record["failed"] = [*job.record.get("failed", ()), name]
        job.record.pop("id", None)
        job.save()
        return BackendError(f"job {name} {fate}; to send its rounds anew and keep the others, {_RESUME}")


def _indices(bitstrings: Sequence[str]) -> list[int]:
    return [int(bits, 2) for bits in bitstrings]
