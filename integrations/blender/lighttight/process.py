"""One run of the program, which is watched without waiting for it."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import tty
from collections.abc import Sequence

from .errors import LighttightError

_FOUND_ERRORS = 1  # the status of a validation that ran to its end, and has findings
_PROGRESS = re.compile(r"(.+) (\d+)%")


class Process:
    """Standard error is a pseudo-terminal, on which the program tells its progress ten times a second."""

    def __init__(self, command: Sequence[str]) -> None:
        self.stage = ""
        self.percent = 0
        self.output = ""
        self._is_validation = command[1] == "validate"
        self._log = b""
        self._stdout = tempfile.TemporaryFile()  # noqa: SIM115 (it is open for as long as the program runs)
        self._terminal, stderr = os.openpty()
        tty.setraw(stderr)
        os.set_blocking(self._terminal, False)
        try:
            self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=self._stdout, stderr=stderr)
        except OSError as error:
            self._close()
            raise LighttightError(f"Cannot run {command[0]}: {error.strerror}.") from error
        finally:
            os.close(stderr)

    def poll(self) -> bool:
        """Says whether it has ended, after which it must not be polled again. Raises if it has failed."""
        status = self._child.poll()
        self._read()
        if status is None:
            return False
        self._stdout.seek(0)
        self.output = self._stdout.read().decode(errors="replace")
        self._close()
        if status != 0 and not (status == _FOUND_ERRORS and self._is_validation):
            raise LighttightError(self._failure(status))
        return True

    def kill(self) -> None:
        """The program renames each file into place when it is whole, so this leaves none half written."""
        self._child.kill()
        self._child.wait()
        self._close()

    def abandon(self) -> None:
        """Lets it run on unwatched."""
        self._close()

    def warnings(self) -> list[str]:
        return self._lines("warning: ")

    def _lines(self, prefix: str = "") -> list[str]:
        lines = self._log.decode(errors="replace").split("\n")
        return [line.removeprefix(prefix) for line in lines if line and line.startswith(prefix)]

    def _read(self) -> None:
        with contextlib.suppress(OSError):  # there is nothing more for now, or the program has ended
            while chunk := os.read(self._terminal, 65536):
                self._log += chunk
        # As on a screen, a progress line is erased by the next line.
        self._log = re.sub(rb"(?m)^[^\n]*\r\x1b\[K", b"", self._log)
        if progress := _PROGRESS.fullmatch(self._log.rpartition(b"\n")[2].decode(errors="replace")):
            self.stage, self.percent = progress[1], int(progress[2])

    def _failure(self, status: int) -> str:
        if errors := self._lines("error: "):
            return " ".join(errors)
        if status == -signal.SIGKILL:
            return "Lighttight was killed. The machine may have run out of memory."
        if status < 0:
            return f"Lighttight was ended by a signal: {signal.strsignal(-status)}."
        return " ".join([f"Lighttight failed with status {status}.", *self._lines()[-2:]])

    def _close(self) -> None:
        self._stdout.close()
        os.close(self._terminal)
