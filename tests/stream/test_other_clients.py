"""The daemon as other people's programs meet it: default clients, and topics that they made."""

import json
import subprocess
import sys
from contextlib import closing

from kafka import KafkaConsumer, KafkaProducer
from msgspec.structs import replace

from pds_stream.stream.connection import open_admin
from pds_stream.stream.topics import find_topics
from tests.broker import PATIENCE, ROOT, address, until
from tests.stream.helpers import SABOTEUR, await_idle, published, records, rejects

ACTION = {"type": "action", "commander": "ops", "episode": "palo", "action": "survey"}


def encoded(**fields):
    return json.dumps(fields, ensure_ascii=False).encode()


def test_default_clients_and_their_topics_work_before_the_daemon_starts(kafka, workers):
    documents, actions, advice, rejected = (
        f"{kafka.prefix}.{role}" for role in ("documents", "actions", "recommendations", "rejected")
    )
    with open_admin(kafka) as admin:
        sizes = {actions: {"num_partitions": 3}, advice: {"num_partitions": 5}, rejected: {}}
        admin.create_topics(sizes, wait_for_metadata=True)
    wide = "\N{COLLISION SYMBOL}" * 100_000
    bad = [
        b"",
        encoded(type="retraction", document="d1", claim=2**70),
        encoded(type="action", id=wide, team=wide),  # Its reject would not fit the topic whole.
    ]
    with closing(KafkaProducer(bootstrap_servers=kafka.bootstrap)) as producer:
        report = encoded(type="document", team="north", text="Floods killed 12 people in Palo.")
        sent = [producer.send(documents, value) for value in (*bad, report)]  # Creates the topic.
        sent.append(producer.send(actions, None, b"north"))
        for key in (None, b"south", b"north"):
            sent.append(producer.send(actions, encoded(**ACTION, team="north"), key))
        for future in sent:
            future.get(PATIENCE)
        worker = workers()
        await_idle(kafka, worker)
        question = {"commander": "ops", "episode": "e", "text": "How many people died in Palo?"}
        for team in ("north", "south"):
            producer.send(actions, encoded(type="query", team=team, **question)).get(PATIENCE)
    await_idle(kafka, worker)

    assert len(rejects(kafka)) == len(bad) + 1
    assert not worker.lines("retrying")
    heard, expected = [], sum(map(len, published(kafka).values()))
    options = {"bootstrap_servers": kafka.bootstrap, "auto_offset_reset": "earliest"}
    with KafkaConsumer(advice, **options) as consumer:

        def hear():
            heard.extend(record for batch in consumer.poll(500).values() for record in batch)
            return len(heard) >= expected

        until(hear, "the messages")
    messages = [json.loads(record.value) for record in heard]
    assert [record.key.decode() for record in heard] == [message["team"] for message in messages]
    answers = {m["team"]: m["estimate"] for m in messages if m["type"] == "answer"}
    assert answers == {"north": 12, "south": None}
    causes = [m["cause"] for m in messages if m["episode"] == "palo"]
    assert len(causes) == len(set(causes)) == 3


def test_feed_and_subscribe_may_start_first_and_prefixes_stay_apart(kafka, workers, cli, tmp_path):
    (file := tmp_path / "log.jsonl").write_bytes(
        encoded(**ACTION) + b"\n" + encoded(**ACTION, time="2013-11-10T03:00:00Z") + b"\n"
    )
    (undated := tmp_path / "undated.jsonl").write_bytes(encoded(**ACTION))
    other = replace(kafka, prefix=f"{kafka.prefix}.b")
    command = [sys.executable, "-m", "pds_stream", "subscribe", *address(kafka), "--json"]
    flags = ["--from-beginning", "--count", "2"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True, cwd=ROOT) as sub:
        try:
            cli("feed", undated, *address(other))
            cli("feed", file, *address(kafka))
            worker = workers(program=SABOTEUR)
            assert sub.communicate(timeout=PATIENCE)[0] == cli("replay", file, "--json").stdout
        finally:
            sub.kill()
    await_idle(kafka, worker)
    assert len(published(kafka)["default"]) == 2
    assert not published(other)
    [waiting] = records(other, find_topics(other).actions)
    assert "time" not in json.loads(waiting.value)
