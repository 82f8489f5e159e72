"""Kafka clients, with the options that kafka-python's defaults get wrong for us."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import (
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
)
from kafka.net.compat import KafkaNetClient
from kafka.producer.future import FutureRecordMetadata

from pds_stream.errors import PdsError
from pds_stream.settings.kafka import KafkaSettings

_BOOTSTRAP_FAILURES = ("Bootstrap connection to", "Bootstrap attempt to")


class Unreachable(PdsError):
    """Kafka is absent or refused a request. The daemon tries again; other commands end."""


class _Complaints(logging.Handler):
    """kafka-python raises a bare time-out and only logs the causes, such as a wrong password."""

    causes: tuple[str, ...] = ()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()).startswith(_BOOTSTRAP_FAILURES):
            cause = message.partition("failed: ")[2].rpartition(" (backoff")[0]
            self.causes = tuple(dict.fromkeys([*self.causes, cause]))[:3]


_complaints = _Complaints(logging.WARNING)
logging.getLogger("kafka").addHandler(_complaints)


def open_admin(kafka: KafkaSettings) -> KafkaAdminClient:
    return _open(KafkaAdminClient, kafka)


def open_consumer(kafka: KafkaSettings, **options: Any) -> KafkaConsumer:
    """Raw bytes, committed records only, and never a silent jump over deleted ones."""
    ours = {
        "enable_auto_commit": False,
        "auto_offset_reset": "none",
        "isolation_level": "read_committed",
        "allow_auto_create_topics": False,
        "metrics_enabled": False,
    }
    return _open(KafkaConsumer, kafka, **ours | options)


def open_producer(kafka: KafkaSettings, **options: Any) -> KafkaProducer:
    return _open(
        KafkaProducer,
        kafka,
        enable_idempotence=True,
        allow_auto_create_topics=False,
        metrics_enabled=False,
        batch_size=256_000,
        max_request_size=kafka.max_message_bytes,
        max_block_ms=round(kafka.timeout_seconds * 1000),
        **options,
    )


def offset_of(sent: FutureRecordMetadata, topic: str, seconds: float) -> int:
    """Wait until Kafka has the record."""
    try:
        return int(sent.get(seconds).offset)
    except MessageSizeTooLargeError:  # Sending it again would not help.
        raise PdsError(
            f"{topic} refused a record as too large. Raise the topic's max.message.bytes, "
            "or lower kafka.max_message_bytes to it."
        ) from None


def discard(producer: KafkaProducer) -> None:
    """Close without waiting. `close` alone leaves the sender running if a record is unsent."""
    producer._sender.force_close()
    with suppress(KafkaError):
        producer.close(timeout=0)


@contextmanager
def explained(kafka: KafkaSettings) -> Iterator[None]:
    """Turn the client's errors into ones that a command can print."""
    try:
        yield
    except KafkaError as error:
        cut_off = isinstance(error, KafkaConnectionError | KafkaTimeoutError)
        hint = ". Is every broker up, and in reach at its advertised address?" if cut_off else ""
        raise Unreachable(f"Kafka at {kafka.bootstrap}: {error}{hint}") from None


def _open(kind: Any, kafka: KafkaSettings, **options: Any) -> Any:
    # A client that fails to start leaves its network thread running, so keep a handle on it.
    networks: list[KafkaNetClient] = []

    def network(**config: Any) -> KafkaNetClient:
        networks.append(KafkaNetClient(**config))
        return networks[-1]

    timeout_ms = round(kafka.timeout_seconds * 1000)
    _complaints.causes = ()
    try:
        return kind(
            bootstrap_servers=kafka.servers,
            client_id="pds-stream",
            bootstrap_timeout_ms=timeout_ms // 3,
            request_timeout_ms=timeout_ms,
            reconnect_backoff_max_ms=2_000,
            kafka_client=network,
            **_security(kafka),
            **options,
        )
    except KafkaError as error:
        for started in networks:
            started.close()
        cause = "; ".join(_complaints.causes) or str(error)
        raise Unreachable(
            f"cannot connect to Kafka at {kafka.bootstrap}: {cause}. {_remedy(kafka, cause)}"
        ) from None


def _remedy(kafka: KafkaSettings, cause: str) -> str:
    if "disconnected" not in cause or "Authentication" in cause:
        local = "; `make broker` starts a local broker" if "127.0.0.1" in kafka.bootstrap else ""
        return f"Check --bootstrap and the [kafka] settings{local}."
    # A broker hangs up on a wrong protocol or login, and kafka-python may drop its last reply.
    protocol = f"Does that port speak {kafka.security_protocol}? See kafka.security_protocol."
    login = "Authentication may have failed: check the username and password. "
    return f"{login if kafka.uses_sasl else ''}{protocol}"


def _security(kafka: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": kafka.security_protocol}
    if kafka.uses_tls:
        options["ssl_context"] = _tls(kafka)
    if kafka.uses_sasl:
        options["sasl_mechanism"] = kafka.sasl_mechanism
        options["sasl_plain_username"] = kafka.username
        options["sasl_plain_password"] = _password(kafka)
    return options


def _tls(kafka: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
        if kafka.certificate_file:
            password = kafka.key_password.reveal() if kafka.key_password else ""
            context.load_cert_chain(kafka.certificate_file, kafka.key_file, password)
    except OSError as error:
        files = ", ".join(filter(None, [kafka.ca_file, kafka.certificate_file, kafka.key_file]))
        raise PdsError(f"cannot load the TLS files {files}: {error}") from None
    return context


def _password(kafka: KafkaSettings) -> str:
    if kafka.password:
        return kafka.password.reveal()
    try:
        return Path(kafka.password_file or "").read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "not UTF-8"
        raise PdsError(f"kafka.password_file {kafka.password_file}: {cause}") from None
