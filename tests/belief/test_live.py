"""`ask` against a daemon on a real broker."""

import json

from pds_stream.stream.topics import find_topics
from tests.broker import Worker, address, session_broker, until


def test_a_live_team_is_asked_now_and_as_of_earlier(cli):
    kafka = session_broker().settings()
    find_topics(kafka)
    events = [
        {"type": "document", "team": "north", "source": "Police", "time": time, "text": text}
        for time, text in (
            ("2013-11-09T00:00Z", "At least 100 people were killed in Tacloban."),
            ("2013-11-11T00:00Z", "The death toll in Tacloban has risen to 740."),
        )
    ]

    def estimate(*flags):
        question = "How many died in Tacloban?"
        done = cli("ask", question, "--team", "north", "--json", *flags, *address(kafka))
        return done.stdout and json.loads(done.stdout)["estimate"]

    worker = Worker(kafka)
    try:
        cli("feed", "-", *address(kafka), input="\n".join(map(json.dumps, events)), check=True)
        until(lambda: estimate() == 740, "the later toll", pause=3)
        assert estimate("--as-of", "2013-11-10") == 100
    finally:
        worker.kill()
