"""Polling a feed's URL, politely."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import BinaryIO

import httpx

from pds_stream.errors import PdsError
from pds_stream.formats.detection import format_of, read_source
from pds_stream.formats.inputs import timed
from pds_stream.formats.live.cursor import Cursor
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.scratch import in_time_order
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable, blamed_on
from pds_stream.formats.stampers import FileStamper
from pds_stream.records.messages import stable_id

MAX_REPLY_BYTES = 30 * MEGABYTE
MAX_WAIT_SECONDS = 3_600.0
MAX_BACK_OFF_SECONDS = 900.0
SILENCE_SECONDS = 20.0
TOTAL_SECONDS = 60.0
_MAX_REDIRECTS = 5
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_FEED_FORMATS = ("xml", "json", "csv", "xlsx", "xes")


class FeedWatch:
    """`marks` collects what to save once all that `poll` gave has been delivered."""

    def __init__(
        self,
        url: str,
        interval: float,
        options: InputOptions,
        cursor: Cursor,
        clock: Callable[[], float],
        notify: Callable[[str], None],
    ) -> None:
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise PdsError(f"not a URL that can be followed: {error}") from None
        # Passwords and keys stay out of messages and out of the cursor.
        self._name = f"{self._url.scheme}://{self._url.netloc.decode()}{self._url.path}"
        self._key = stable_id("url", url)
        self._interval, self._options, self._cursor = interval, options, cursor
        self._clock, self._notify = clock, notify
        self._due = self._retry_after = self._back_off = 0.0
        self.marks: dict[str, str] = {}

    def forget(self) -> None:
        """After a failed delivery: go by the cursor alone."""
        self._due = 0.0
        self.marks.clear()

    def poll(self) -> Iterator[Item]:
        """The feed's entries, oldest first, if it is time to ask and it has changed."""
        if self._clock() < self._due:
            return
        try:
            with tempfile.TemporaryDirectory() as folder, blamed_on(self._name):
                yield from self._entries(Source(Path(folder) / "reply", self._name))
        except PdsError as error:
            longest = max(MAX_BACK_OFF_SECONDS, self._interval)
            self._back_off = min(2 * (self._back_off or self._interval), longest)
            wait = max(self._back_off, self._retry_after)
            self._notify(f"{error}. Trying again in {wait:.0f} s.")
        else:
            if self._back_off:
                self._notify(f"{self._name} answers again.")
            self._back_off, wait = 0.0, self._interval
        self._due, self._retry_after = self._clock() + wait, 0.0

    def _entries(self, reply: Source) -> Iterator[Item]:
        try:
            with reply.path.open("wb") as file:
                conditions = self._download(file)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unreadable(str(error) or type(error).__name__) from None
        if conditions is None:
            return
        kind = format_of(reply, self._options)
        if kind not in _FEED_FORMATS and not self._options.format:
            # A sign-in page or an error page must not become a report.
            raise Unreadable(f"the reply is {kind}, not a feed; --input-format {kind} accepts it")
        items = read_source(reply, kind, self._options, FileStamper(kind, self._options))
        yield from in_time_order(timed(items, kind, datetime.fromtimestamp(self._clock(), UTC)))
        self.marks[self._key] = json.dumps(conditions)

    def _download(self, file: BinaryIO) -> dict[str, str] | None:
        """Save the reply, and give the next request's conditions. None means no change."""
        headers = {
            "User-Agent": "pds-stream",
            "Accept-Encoding": "gzip",  # Saved as it comes; the reader unzips it within limits.
            **json.loads(self._cursor.mark(self._key) or "{}"),
        }
        deadline = time.monotonic() + TOTAL_SECONDS
        url = self._url
        login = (url.username, url.password) if url.username else None
        with httpx.Client(auth=login, timeout=SILENCE_SECONDS) as client:
            client.headers = httpx.Headers(headers, encoding="latin-1")
            for _ in range(_MAX_REDIRECTS + 1):
                with client.stream("GET", url) as response:
                    if response.next_request is None:
                        return self._save(response, file, deadline)
                    url = _redirected(url, response.next_request.url)
        raise Unreadable(f"more than the limit of {_MAX_REDIRECTS} redirects")

    def _save(
        self, response: httpx.Response, file: BinaryIO, deadline: float
    ) -> dict[str, str] | None:
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return None
        if not response.is_success:
            asked = _seconds(response.headers.get("retry-after", "0"), self._clock())
            self._retry_after = min(asked, MAX_WAIT_SECONDS)
            raise Unreadable(f"the server answered {response.status_code}")
        for piece in response.iter_raw():
            file.write(piece)
            if file.tell() > MAX_REPLY_BYTES:
                raise Unreadable(f"the reply is over the limit of {MAX_REPLY_BYTES // MEGABYTE} MB")
            if time.monotonic() > deadline:
                raise Unreadable(f"the reply took more than the limit of {TOTAL_SECONDS:.0f} s")
        given = httpx.Headers(response.headers.raw, encoding="latin-1")
        return {_CONDITIONS[name]: given[name] for name in _CONDITIONS if name in given}


def _redirected(old: httpx.URL, new: httpx.URL) -> httpx.URL:
    """A feed may move within its site, but may not send us to another host, port or to HTTP."""
    same_site = old.host.removeprefix("www.") == new.host.removeprefix("www.")
    if not same_site or old.port != new.port or new.scheme not in (old.scheme, "https"):
        elsewhere = new.copy_with(userinfo=b"", query=None)
        raise Unreadable(f"it has moved to {elsewhere}; follow that URL if you trust it")
    return new


def _seconds(retry_after: str, now: float) -> float:
    with suppress(ValueError, OverflowError):
        if retry_after.isdigit():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - now
    return 0.0
