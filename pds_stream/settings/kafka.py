"""Where Kafka is, how to log in to it, and how missing topics are made."""

from typing import Annotated, Literal

from msgspec import Meta

from pds_stream.settings.section import Section

_Partitions = Annotated[int, Meta(ge=1, le=256)]


class Secret:
    """Text that no log line, error or listing shows."""

    def __init__(self, text: str) -> None:
        self._text = text

    def reveal(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return "(hidden)"


class KafkaSettings(Section, frozen=True):
    """Partitions, replicas and retention apply only when a topic is created."""

    bootstrap: str = "127.0.0.1:9092"
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*\Z", max_length=200)] = "pds"
    report_topics: Annotated[str, Meta(pattern=r"^([\w.-]+(, *[\w.-]+)*)?\Z")] = ""
    timeout_seconds: Annotated[float, Meta(ge=1, le=240)] = 30

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    ca_file: str | None = None
    certificate_file: str | None = None
    key_file: str | None = None
    key_password: Secret | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    username: str | None = None
    password: Secret | None = None
    password_file: str | None = None

    partitions: _Partitions = 6
    action_partitions: _Partitions = 1
    replicas: Annotated[int, Meta(ge=1)] | None = None
    retention_days: Annotated[float, Meta(ge=1, le=36_500)] = 30
    max_message_bytes: Annotated[int, Meta(ge=1_000_000, le=50_000_000)] = 16_000_000

    def __post_init__(self) -> None:
        if "@" in self.bootstrap or "/" in self.bootstrap:
            raise ValueError("bootstrap takes HOST:PORT alone, with no scheme or login")
        for server in self.servers:
            host, _, port = server.rpartition(":")
            if not host or not port.isdecimal() or int(port) > 65_535:
                raise ValueError(f"bootstrap must be HOST:PORT, such as 127.0.0.1:9092: {server!r}")
        login = [self.username, self.password or self.password_file]
        if self.uses_sasl and not all(login):
            raise ValueError(f"{self.security_protocol} needs a username and a password")
        if any(login) and not self.uses_sasl:
            raise ValueError('a username or password needs security_protocol = "SASL_SSL"')
        if (self.ca_file or self.certificate_file or self.key_file) and not self.uses_tls:
            raise ValueError('certificates need security_protocol = "SSL" or "SASL_SSL"')

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.bootstrap.split(",")]

    @property
    def report_topic_names(self) -> list[str]:
        return self.report_topics.replace(",", " ").split()

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")
