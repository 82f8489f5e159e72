"""Per-team access tokens. Only their digests are stored."""

import hashlib
import secrets
from pathlib import Path

import msgspec
from filelock import FileLock

from pds_stream.errors import PdsError


class Tokens:
    """The file is read on every request, so a new or revoked token counts at once."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens.json"

    def in_use(self) -> bool:
        """True even after the last one is revoked: revoking must never open the door."""
        return self._path.exists()

    def team_of(self, token: str) -> str | None:
        return self._read().get(_digest(token))

    def create(self, team: str) -> str:
        token = secrets.token_urlsafe(32)
        with FileLock(self._path.with_suffix(".lock")):
            self._write(self._read() | {_digest(token): team})
        return token

    def revoke(self, team: str) -> int:
        """End all of a team's tokens, and say how many there were."""
        with FileLock(self._path.with_suffix(".lock")):
            teams = self._read()
            kept = {digest: name for digest, name in teams.items() if name != team}
            if kept != teams:
                self._write(kept)
        return len(teams) - len(kept)

    def _read(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            return {}
        except msgspec.DecodeError as error:
            raise PdsError(f"tokens.json is damaged: {error}") from None

    def _write(self, teams: dict[str, str]) -> None:
        draft = self._path.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(teams))
        draft.replace(self._path)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
