"""Runs the tools under Wine for cases.py, in the environment that scripts/test-windows sets up."""

import contextlib
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = Path(os.environ["PROGRAMS"])
PATIENCE_S = 120
Env = dict[str, str]


def faulty_dll(fault: str) -> Env:
    """Makes faulty-opencl.c the system's OpenCL.dll."""
    return {"WINEDLLOVERRIDES": "opencl=n", "FAULT": fault}


@dataclass
class Outcome:
    out: str
    err: str

    def json(self) -> Any:
        return json.loads(self.out)


class Case(unittest.TestCase):
    """Each test has a folder of its own, with spaces and accents in its name, which holds the tools too."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="Zoë Müller 测试 "))
        self.addCleanup(shutil.rmtree, self.folder)
        for program in PROGRAMS.glob("*.exe"):
            os.link(program, self.folder / program.name)
        # Every process of this test inherits the mark, however it is started.
        self.mark = uuid.uuid4().hex
        self.addCleanup(self.end_processes)

    def environment(self, extra: Env | None) -> Env:
        return {**os.environ, "TEST_MARK": self.mark, **(extra or {})}

    def write(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def start(self, *words: str, env: Env | None = None) -> "subprocess.Popen[bytes]":
        """The streams go to files, since Wine's own services would hold a pipe open."""
        with open(self.folder / "stdout", "w") as out, open(self.folder / "stderr", "w") as err:
            return subprocess.Popen(["wine", *words], cwd=self.folder, env=self.environment(env),
                                    stdin=subprocess.DEVNULL, stdout=out, stderr=err)

    def printed(self) -> Outcome:
        return Outcome((self.folder / "stdout").read_text(), (self.folder / "stderr").read_text())

    def finish(self, process: "subprocess.Popen[bytes]", code: int, says: str) -> Outcome:
        """Asserts the exit code, and a pattern in either stream, whose lines may have been folded."""
        process.wait(PATIENCE_S)
        outcome = self.printed()
        both = outcome.out + outcome.err
        self.assertEqual(process.returncode, code, both)
        self.assertRegex(" ".join(both.split()), says)
        return outcome

    def tool(self, *words: str, says: str, code: int = 0, env: Env | None = None) -> Outcome:
        return self.finish(self.start(*words, env=env), code, says)

    def layer(self, rules: str) -> Env:
        """Faults of crates/faultcl, beneath Wine."""
        log = str(self.folder / "fired")
        return {"OPENCL_LAYERS": str(PROGRAMS / "libfaultcl.so"), "FAULTS": rules, "FAULT_LOG": log}

    def fired(self) -> str:
        log = self.folder / "fired"
        return log.read_text() if log.exists() else ""

    def interrupt_in_console(self, *words: str, when: Callable[[str], object],
                             env: Env | None = None) -> tuple[int, str]:
        """Types Ctrl-C once `when` holds of what the console shows. Gives the exit code and that text."""
        child, terminal = pty.fork()
        if child == 0:
            os.chdir(self.folder)
            os.execvpe("wine", ["wine", *words], self.environment(env))
        self.addCleanup(os.close, terminal)
        received = bytearray()

        def shown() -> str:
            with contextlib.suppress(OSError):
                while select.select([terminal], [], [], 0)[0] and (more := os.read(terminal, 4096)):
                    received.extend(more)
            return received.decode(errors="replace")

        self.wait_until(lambda: when(shown()), "it is time for Ctrl-C")
        os.write(terminal, b"\x03")
        self.wait_until(lambda: "hint:" in shown(), "the console shows the last line")
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), shown()

    def processes(self, word: str) -> list[int]:
        """This test's processes that have `word` in their command line."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_ours = self.mark.encode() in (process / "environ").read_bytes()
                if is_ours and word.encode() in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
        return found

    def end_processes(self) -> None:
        for word in [program.stem for program in PROGRAMS.glob("*.exe")] + ["rundll32"]:
            for process in self.processes(word):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)

    def wait_until(self, is_so: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_S / 4
        while not is_so():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting until {what}")
            time.sleep(0.05)
