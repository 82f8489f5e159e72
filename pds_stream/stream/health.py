"""Whether a worker is making progress, and the HTTP server that says so."""

import threading
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from http.server import ThreadingHTTPServer

from kafka import TopicPartition
from prometheus_client import MetricsHandler

from pds_stream.errors import PdsError
from pds_stream.stream import metrics
from pds_stream.stream.record import origin_of
from pds_stream.stream.stage import Stage


class Health:
    """Judges by the broker's own end offsets, for a stalled consumer's view is stale too."""

    def __init__(self, stages: Sequence[Stage], stall_seconds: float) -> None:
        self._stages = stages
        self._stall_seconds = stall_seconds
        self._progress: dict[TopicPartition, tuple[int, float]] = {}
        metrics.HEALTHY.set_function(lambda: not self.faults())

    def committed(self) -> dict[TopicPartition, int]:
        return {p: offset for stage in self._stages for p, offset in stage.committed.items()}

    def observe(
        self, committed: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]
    ) -> None:
        for partition in self._progress.keys() - committed.keys():
            metrics.LAG.remove(*partition)
            metrics.LAST_PROGRESS.remove(*partition)
        progress = {}
        for partition, offset in committed.items():
            progress[partition] = self._progress.get(partition, (-1, 0.0))
            if offset != progress[partition][0] or offset >= ends[partition]:
                progress[partition] = offset, time.monotonic()
                metrics.LAST_PROGRESS.labels(*partition).set_to_current_time()
            metrics.LAG.labels(*partition).set(max(0, ends[partition] - offset))
        self._progress = progress

    def faults(self) -> list[str]:
        overdue = time.monotonic() - self._stall_seconds
        stages = [stage.name for stage in self._stages if stage.last_turn < overdue]
        stalled = [
            origin_of(p, offset) for p, (offset, at) in self._progress.items() if at < overdue
        ]
        return [f"the {name} stage is not running" for name in stages] + [
            f"no progress at {origin}" for origin in stalled
        ]


def serve_health(health: Health, host: str, port: int) -> ThreadingHTTPServer:
    """Serve /health and /metrics from a thread."""

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path == "/health":
                faults = health.faults()
                self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.end_headers()
                self.wfile.write("".join(f"{line}\n" for line in faults or ["ok"]).encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND, "Try /health or /metrics")

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise PdsError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
