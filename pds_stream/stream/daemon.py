"""A worker: the two stages, each on a thread, and a watch on their progress."""

import logging
import multiprocessing
import threading
import time

from pds_stream.settings.configuration import Configuration
from pds_stream.stream.archive import Archive
from pds_stream.stream.health import Health, serve_health
from pds_stream.stream.intake import Intake
from pds_stream.stream.learning import Learning
from pds_stream.stream.lease import Work
from pds_stream.stream.stage import Stage

_WATCH_SECONDS = 2
_STOP_SECONDS = 45

log = logging.getLogger(__name__)


def run_worker(config: Configuration, stop: threading.Event, accept_loss: bool = False) -> None:
    """Work until `stop` is set. An error that retrying cannot cure ends both stages."""
    daemon = config.daemon
    works: list[Work] = [Intake(config), Learning(config, accept_loss)]
    chosen = [work for work in works if daemon.stage in ("both", work.name)]
    stages = [Stage(work, config, stop, accept_loss) for work in chosen]
    health = Health(stages, daemon.stall_seconds)
    if daemon.metrics_port:
        serve_health(health, daemon.metrics_host, daemon.metrics_port)
    log.info("starting", extra={"bootstrap": config.kafka.bootstrap, "prefix": config.kafka.prefix})
    errors: list[Exception] = []

    def guarded(stage: Stage) -> None:
        try:
            stage.run()
        except Exception as error:
            errors.append(error)
            stop.set()

    threads = [threading.Thread(target=guarded, args=(stage,), daemon=True) for stage in stages]
    for thread in threads:
        thread.start()
    threading.Thread(target=_watch, args=(config, health, stop), daemon=True).start()
    stop.wait()
    deadline = time.monotonic() + _STOP_SECONDS
    for thread, stage in zip(threads, stages, strict=True):
        thread.join(max(0.0, deadline - time.monotonic()))
        if thread.is_alive():
            log.warning("leaving a batch to the next worker", extra={"stage": stage.name})
    for child in multiprocessing.active_children():
        child.kill()  # Python would wait for it.
    if errors:
        raise errors[0]
    log.info("stopped")


def _watch(config: Configuration, health: Health, stop: threading.Event) -> None:
    while not stop.wait(_WATCH_SECONDS):
        if not health.committed():
            continue  # Until they have joined, the stages themselves report an absent broker.
        try:
            with Archive(config.kafka) as archive:
                while not stop.wait(_WATCH_SECONDS):
                    committed = health.committed()
                    health.observe(committed, archive.ends(committed))
        except Exception as error:  # If this thread ended, a stall would go unseen.
            log.warning("Kafka does not answer; retrying", extra={"cause": str(error)})
