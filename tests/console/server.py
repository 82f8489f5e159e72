"""A real `pds-stream serve` on a free loopback port."""

import json
import re
import subprocess
import sys

import httpx

from tests.broker import ROOT, until


class Console:
    def __init__(self, data, *arguments):
        self.data = data
        command = [sys.executable, "-m", "pds_stream", "serve", "--port", "0", "--data", data]
        self.process = subprocess.Popen(
            [*command, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True
        )
        self.port = int(re.search(r":(\d+)/", self.process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        until(lambda: self.http.get("/health").is_success, "the console")

    def get(self, view, **query):
        return self.http.get(f"/api/{view}", params=query).raise_for_status().json()

    def post(self, *events, headers=None, **query):
        lines = "\n".join(map(json.dumps, events))
        return self.http.post("/api/events", params=query, content=lines, headers=headers)

    def count(self, **query):
        return sum(self.get("overview", **query)["events"].values())

    def feed(self, *events, **query):
        """Post events, and wait until the views show them."""
        expected = self.count(**query) + len(events)
        self.post(*events, **query).raise_for_status()
        until(lambda: self.count(**query) == expected, "the events", pause=0.05)

    def messages(self, count, headers=None, **query):
        """The first messages of the event stream, each with its event id."""
        found = []
        with self.http.stream("GET", "/api/stream", params=query, headers=headers) as response:
            lines = response.iter_lines()
            while len(found) < count:
                if (line := next(lines)).startswith("id: "):
                    found.append((line[4:], json.loads(next(lines).removeprefix("data: "))))
        return found

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.http.close()
