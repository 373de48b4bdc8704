"""One run of the program, which is watched without waiting for it."""

import json
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from typing import IO

from .errors import LighttightError

_FOUND_ERRORS = 1  # the status of a check that ran to its end, and has findings

if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW  # or each run would open a console
else:
    _FLAGS = 0


class Process:
    """A thread reads standard error, on which the program tells its progress and its problems as lines of JSON."""

    def __init__(self, command: Sequence[str]) -> None:
        self.stage = ""
        self.percent = 0
        self.output = ""
        self._is_check = command[1] in ("validate", "plug")
        self._said: dict[str, list[str]] = {"message": [], "warning": [], "error": []}
        self._stdout = tempfile.TemporaryFile()  # noqa: SIM115 (it is open for as long as the program runs)
        try:
            self._child = subprocess.Popen(
                [*command, "--progress=json"],
                stdin=subprocess.DEVNULL,
                stdout=self._stdout,
                stderr=subprocess.PIPE,
                creationflags=_FLAGS,
            )
        except OSError as error:
            self._stdout.close()
            raise LighttightError(f"Cannot run {command[0]}: {error.strerror}.") from error
        self._reader = threading.Thread(target=self._read, args=[self._child.stderr], daemon=True)
        self._reader.start()

    def poll(self) -> bool:
        """Says whether it has ended, after which it must not be polled again. Raises if it has failed."""
        status = self._child.poll()
        if status is None or self._reader.is_alive():
            return False
        self._stdout.seek(0)
        self.output = self._stdout.read().decode(errors="replace")
        self._stdout.close()
        if status != 0 and not (status == _FOUND_ERRORS and self._is_check):
            raise LighttightError(self._failure(status))
        return True

    def kill(self) -> None:
        """The program renames each file into place when it is whole, so this leaves none half written."""
        self._child.kill()
        self._child.wait()
        self._stdout.close()

    def abandon(self) -> None:
        """Lets it run on unwatched."""
        self._stdout.close()

    def warnings(self) -> list[str]:
        return self._said["warning"]

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._hear(line.decode(errors="replace").strip())

    def _hear(self, line: str) -> None:
        try:
            said = json.loads(line)
        except ValueError:
            said = None
        if not isinstance(said, dict):  # a driver's own line, or the refusal of a flag
            said = {"error" if line.startswith("error: ") else "message": line.removeprefix("error: ")}
        if "stage" in said:
            self.stage, self.percent = said["stage"], round(100 * said["fraction"])
        for kind, lines in self._said.items():
            if said.get(kind):
                lines.append(said[kind])

    def _failure(self, status: int) -> str:
        if errors := self._said["error"]:
            return " ".join(errors)
        if sys.platform != "win32" and status == -signal.SIGKILL:
            return "Lighttight was killed. The machine may have run out of memory."
        if status < 0:
            return f"Lighttight was ended by a signal: {signal.strsignal(-status)}."
        return " ".join([f"Lighttight failed with status {status}.", *self._said["message"][-2:]])
