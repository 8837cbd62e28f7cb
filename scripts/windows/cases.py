"""What scripts/test-windows checks. Every run asserts on its exit code and on what it printed."""

import csv
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import unittest
from pathlib import Path
from typing import Any

from doctor import Doctor  # noqa: F401 (unittest runs every case that it finds here)
from wine import PROGRAMS, Case, faulty_dll

TOOLS = ["devinfo", "maxalloc", "memmodel", "stridebench"]
WORKER = "--as-worker"
NO_DLL = {"WINEDLLOVERRIDES": "opencl=d"}
NO_CLANG = {"WINEPATH": ""}
LLVM = Path(os.environ["LLVM"])
DRIVE_C = Path(os.environ["WINEPREFIX"]) / "drive_c"
FILL = "__kernel void fill(__global int *out) { out[get_global_id(0)] = 1; }"
STRAY = "__kernel void stray(__global int *out) { out[get_global_id(0) * 100000000L] = 1; }"
ENDLESS = "__kernel void endless(__global volatile int *out) { for (;;) out[0]++; }"
TRANSPOSE = """#include "tuile à part.h"
#include "size.h"
kernel void transpose(global float *out, global const float *in) {
    local float tile[SIDE][SIDE];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = fetch(in, get_global_id(1) * WIDTH + \\
                           get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    put(out, (get_group_id(0) * SIDE + y) * WIDTH + get_group_id(1) * SIDE + x, tile[x][y]);
}
"""
TILE_HEADER = """#define SIDE 16
float fetch(global const float *from, size_t at) {
    return from[at];
}
"""
SIZE_HEADER = """#define WIDTH 64
void put(global float *to, size_t at, float value) { to[at] = value; }
"""
SHIFT = """kernel void shift(global int *a) {
    int next = a[(get_global_id(0) + 1) % 64];
    a[get_global_id(0)] = next;
}
"""
SUMS = """kernel void sums(global float *sums, global const float *table, int n) {
    for (int row = 0; row < n; row++)
        sums[get_global_id(0)] += table[row * n + get_global_id(0)];
}
"""


def from_notepad(text: str) -> str:
    return "\ufeff" + text.replace("\n", "\r\n")


def with_slashes(value: Any) -> Any:
    return json.loads(json.dumps(value).replace(r"\\", "/"))


class Commands(Case):
    def test_devinfo(self) -> None:
        self.tool("devinfo", says=r"Portable Computing Language.*\[default\]")
        self.tool("devinfo", "--list", says=r"0:0 .*\(cpu, Portable Computing Language\)")
        self.tool("devinfo", "--all", says="(?i)CL_DEVICE_EXECUTION_CAPABILITIES [a-z_]*kernel")
        self.tool("devinfo", "--list", "--in-process", says="0:0 ")

    def test_doctor(self) -> None:
        doctor = self.tool("devinfo", "doctor", says=r"system32\\OpenCL.dll.*OpenCL works")
        self.assertNotRegex(doctor.out, r"/etc/|\bapt\b")

    def test_maxalloc(self) -> None:
        self.tool("maxalloc", "--maxmem", "64", says="Verified 64 MB")
        self.tool("maxalloc", "test", "--maxmem", "8", says="7 patterns found no error in 8 MB")
        self.tool("maxalloc", "test", "--maxmem", "8", "--inject", code=1, says="Failed: 1 wrong word")

    def test_two_workers_at_once(self) -> None:
        both = self.tool("maxalloc", "--maxmem", "16", "-d", "all", "--parallel", "--json", says="results",
                         env={"POCL_DEVICES": "pthread pthread"})
        self.assertEqual([result["verified_bytes"] for result in both.json()["results"]], [16_000_000] * 2)

    def test_stridebench(self) -> None:
        sweep = self.tool("stridebench", "--size", "8", "--strides", "1,2", "--json", says="gb_per_s")
        saved = self.write("résultats à moi/pas.json", sweep.out)
        self.tool("stridebench", "show", saved, says="Findings")
        self.tool("stridebench", "plot", saved, "--svg", r"résultats à moi\été.svg", says=".*")
        self.assertIn("</svg>", (self.folder / "résultats à moi/été.svg").read_text())

    def test_check_and_fleet(self) -> None:
        self.tool("stridebench", "check", "--size", "8", says="System: Windows 10.*sound: the data is right")
        node = self.tool("stridebench", "check", "--size", "8", "--json", says="gb_per_s").json()
        for host in ["n1", "n2", "n3"]:
            self.write(f"nœuds du parc/{host}.json", json.dumps({**node, "host": host}))
        self.tool("stridebench", "fleet", "nœuds du parc", says="3 cards on 3 nodes")

    def test_memmodel(self) -> None:
        self.tool("memmodel", says="Passed!")
        self.tool("memmodel", "litmus", "SB", "--scope", "device", "--duration", "5s",
                  says="Passed: no outcome was seen")

    def test_time(self) -> None:
        kernel = self.write("mes noyaux/déjà vu.cl", FILL)
        self.tool("memmodel", "time", kernel, says=r"déjà vu.cl .*\(a copy\).*The copy is verified")

    def test_a_lab(self) -> None:
        self.tool("memmodel", "start", "barrier", says="Wrote barrier.cl")
        self.tool("memmodel", "start", "barrier", code=2, says="exists already")
        self.tool("memmodel", "check", "barrier", "barrier.cl", code=1, says="race.*No barrier stands")
        solution = self.tool("memmodel", "solution", "barrier", says="CLK_LOCAL_MEM_FENCE").out
        answer = self.write("élèves/Zoë Müller.cl", from_notepad(solution))
        self.tool("memmodel", "check", "barrier", answer, says="Zoë Müller.cl: passed")

    def test_outputs_that_must_not_be_replaced(self) -> None:
        self.tool("stridebench", "--svg", "NUL", code=2, says="not an ordinary file")
        self.tool("cmd", "/c", "stridebench --svg log >> log", code=2, says="one of this run's streams")

    def test_the_hosts_memory_is_guarded(self) -> None:
        # The device claims a petabyte, in all (0x101F) and in one buffer (0x1010).
        petabyte = (1 << 50).to_bytes(8, "little").hex()
        vast = self.layer(f"property 0x101F {petabyte}; property 0x1010 {petabyte}")
        refusal = self.tool("memmodel", "time", self.write("fill.cl", FILL), "--arg", f"out={1 << 44}",
                            env=vast, code=3, says="the buffers together")
        self.assertIn("property", self.fired())
        room_gib = float(re.findall(r"([\d.]+) GiB", refusal.err)[-1])
        host_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
        # Without a figure from Windows, the room would be under half a GiB.
        self.assertTrue(0.5 < room_gib <= host_gib * 3 / 4, refusal.err)


class Simulator(Case):
    def setUp(self) -> None:
        super().setUp()
        self.wingets_folder = DRIVE_C / "Program Files/LLVM"
        # A run that was killed may have left it.
        self.wingets_folder.unlink(missing_ok=True)

    def on_linux(self, *words: str) -> Any:
        env = self.environment({"MEMMODEL_CLANG": os.environ["LINUX_CLANG"]})
        printed = subprocess.check_output([PROGRAMS / "linux-memmodel", *words], cwd=self.folder, env=env)
        return json.loads(printed)

    def test_a_trace_equals_linuxs(self) -> None:
        self.write("mes noyaux/déjà vu.cl", from_notepad(TRANSPOSE))
        self.write("mes noyaux/tuile à part.h", from_notepad(TILE_HEADER))
        self.write("en têtes/size.h", from_notepad(SIZE_HEADER))
        flags = ["-I", "en têtes", "--global", "64,64", "--local", "16,16", "--json"]
        here = self.tool("memmodel", "trace", r"mes noyaux\déjà vu.cl", *flags, says="No fault .* all 16")
        kernels = here.json()["results"][0]["kernels"]
        there = self.on_linux("trace", "mes noyaux/déjà vu.cl", *flags)["results"][0]["kernels"]
        self.assertEqual(with_slashes(kernels), with_slashes(there))
        # 4096 items are 128 warps. Each reads two columns of the tile, whose 32 words lie in four banks.
        loads = kernels[0]["totals"]["local_load"]
        self.assertEqual((loads["requests"], loads["cost"]), (128, 128 * 8))
        listing = {part["file"]: part["lines"] for part in with_slashes(kernels)[0]["listing"]}
        self.assertIn("    return from[at];", listing["mes noyaux/tuile à part.h"])
        self.assertEqual(listing["en têtes/size.h"], SIZE_HEADER.splitlines())

    def test_a_predicted_time_and_its_cure(self) -> None:
        trace = ["trace", self.write("sommes.cl", from_notepad(SUMS)), "--global", "256",
                 "--arg", "table=65536", "--arg", "n=256"]
        self.tool("memmodel", *trace, says=r"about [\d.]+ .s on an H100.*sommes.cl:3 .*times as fast")
        [here] = self.tool("memmodel", *trace, "--json", says="predicted").json()["results"][0]["kernels"]
        [there] = self.on_linux(*trace, "--json")["results"][0]["kernels"]
        self.assertGreater(here["predicted"]["time_s"], 0)
        self.assertEqual((here["predicted"], here["findings"]), (there["predicted"], there["findings"]))

    def test_a_stray_access(self) -> None:
        self.tool("memmodel", "trace", self.write("fill.cl", FILL), "--global", "64", "--arg", "out=63",
                  code=1, says=r"fill.cl:1: item 63 writes out\[63\]")

    def test_a_race_has_its_lines(self) -> None:
        self.write("mes noyaux/course.cl", from_notepad(SHIFT))
        race = self.tool("memmodel", "trace", r"mes noyaux\course.cl", "--global", "64", "--json", code=1,
                         says="race")
        [fault] = race.json()["results"][0]["faults"]
        self.assertEqual(fault["verdict"], "race")
        self.assertRegex(fault["message"], r"^mes noyaux\\course.cl:[23]: item \d+ (reads|writes) a\[\d+\]")
        self.assertEqual(fault["evidence"], "    2 | int next = a[(get_global_id(0) + 1) % 64];\n"
                                            "    3 | a[get_global_id(0)] = next;\n")

    def test_a_build_error_in_a_header(self) -> None:
        self.write("mes noyaux/faute.h", from_notepad("\nint one() { return uno; }\n"))
        kernel = self.write("mes noyaux/k.cl", '#include "faute.h"\n' + FILL)
        failure = self.tool("memmodel", "trace", kernel, "--json", code=1, says="build_error")
        log = failure.json()["results"][0]["faults"][0]["evidence"]
        self.assertRegex(log, r"\nmes noyaux[/\\]faute.h:2:20: error: use of undeclared identifier 'uno'\n")
        self.assertNotIn("\r", log)

    def test_a_kernel_at_the_root_of_a_drive(self) -> None:
        for name, text in [("root.h", FILL), ("root.cl", '#include "root.h"')]:
            (DRIVE_C / name).write_text(text)
            self.addCleanup((DRIVE_C / name).unlink)
        self.tool("cmd", "/c", r"cd /d C:\windows && memmodel trace C:\root.cl",
                  env={"WINEPATH": f"{PROGRAMS};{LLVM}/bin"}, says=r"C:\\root.h .*void fill.*No fault")

    def test_a_dump(self) -> None:
        # Byte 10 is a line feed and 26 ends a file, if either is taken for text.
        kernel = self.write("k.cl", FILL.replace("= 1", "= get_global_id(0)"))
        self.tool("memmodel", "trace", kernel, "--global", "64", "--arg", "out=64",
                  "--dump", r"mes résultats\un", says="No fault")
        dumped = (self.folder / "mes résultats/un/out.npy").read_bytes()
        self.assertRegex(dumped, rb"(?s)^\x93NUMPY.*'<i4'.*\(64, ?\)")
        self.assertTrue(dumped.endswith(b"\n" + struct.pack("<64i", *range(64))), dumped)

    def test_a_trace_needs_no_driver(self) -> None:
        self.tool("memmodel", "trace", "transpose", env=NO_DLL, says="Counted on clsim.*No fault")

    def test_marking_needs_clang_and_no_driver(self) -> None:
        solution = self.tool("memmodel", "solution", "barrier", says="CLK_LOCAL_MEM_FENCE").out
        right = self.write("élèves/Zoë Müller.cl", from_notepad(solution))
        racy = self.write("élèves/Chloé.cl", solution.replace("barrier(CLK_LOCAL_MEM_FENCE)", ""))
        for answer, env, code, verdict, says in [(right, NO_DLL, 0, "passed", "Zoë Müller.cl"),
                                                 (racy, NO_DLL, 1, "race", r"Chloé.cl:\d+: item \d+"),
                                                 (right, NO_CLANG, 3, "not_checked", "winget install")]:
            with self.subTest(verdict):
                marked = self.tool("memmodel", "check", "barrier", answer, "--no-timing", "--json",
                                   env=env, code=code, says=says)
                self.assertEqual(marked.json()["results"][0]["files"][0]["verdict"], verdict)

    def test_marking_a_class(self) -> None:
        solution = self.tool("memmodel", "solution", "coalesce", says="visitor").out
        self.tool("memmodel", "start", "coalesce", says="Wrote coalesce.cl")
        self.write("élèves/Chloé.cl", (self.folder / "coalesce.cl").read_text())
        self.write("élèves/René.cl", solution.replace("3 * in[i]", "2 * in[i]"))
        self.write("élèves/Zoë.cl", from_notepad(solution))
        marked = self.tool("memmodel", "check", "coalesce", "élèves", "--csv", "--feedback", r"avis\un",
                           env=NO_DLL, code=1, says="Zoë")
        marks = [(row["verdict"], float(row["score"])) for row in csv.DictReader(marked.out.splitlines())]
        self.assertEqual(marks, [("incomplete", 4), ("wrong_result", 0), ("passed", 10)])
        self.assertIn("out[", (self.folder / "avis/un/René.txt").read_text())

    def test_where_clang_is_found(self) -> None:
        trace = ["memmodel", "trace", self.write("fill.cl", FILL)]
        self.tool(*trace, env=NO_CLANG, code=3, says="clang is not installed.*`winget install LLVM.LLVM`")
        self.tool(*trace, env={**NO_CLANG, "MEMMODEL_CLANG": f"Z:{LLVM}/bin/clang.exe"}, says="No fault")
        self.wingets_folder.symlink_to(LLVM)
        self.addCleanup(self.wingets_folder.unlink)
        self.tool(*trace, env=NO_CLANG, says="No fault")

    def test_ctrl_c_ends_a_trace(self) -> None:
        code, shown = self.interrupt_in_console("memmodel", "trace", self.write("endless.cl", ENDLESS),
                                                "--all-groups", when=lambda shown: "groups" in shown)
        self.assertEqual(code, 130, shown)
        self.assertIn("interrupted", shown)

    def test_a_whole_program_needs_linux(self) -> None:
        for command in ["trace", "time"]:
            self.tool("memmodel", command, "--", "cmd", code=3, says="only on Linux.*WSL")


class Loader(Case):
    def test_a_missing_dll(self) -> None:
        for tool in TOOLS:
            self.tool(tool, "--help", env=NO_DLL, says=f"Usage: {tool}")
            failure = self.tool(tool, env=NO_DLL, code=3, says="cannot open OpenCL.dll in the system's")
            self.assertNotRegex(failure.out + failure.err, r"\bapt\b")

    def test_a_dll_beside_the_tool_is_not_opened(self) -> None:
        shutil.copy(PROGRAMS / "faulty.dll", self.folder / "OpenCL.dll")
        self.tool("maxalloc", env=faulty_dll("none"), code=3, says=r"fault none in C:\\windows\\system32")

    def test_an_unknown_code(self) -> None:
        self.tool("memmodel", env=self.layer("error clCreateContext 1 -1234"), code=3,
                  says=r"clCreateContext returned an unknown code \(-1234\)")

    def test_a_failed_release(self) -> None:
        self.tool("memmodel", env=self.layer("error clReleaseMemObject 1+ -5"), says="Passed!")
        self.assertIn("clReleaseMemObject", self.fired())


class Worker(Case):
    def test_a_crash_is_named(self) -> None:
        for fault, words in [("access", "access violation, code 0xC0000005"), ("stack", "stack overflow"),
                             ("instruction", "illegal instruction"), ("abort", "aborted"),
                             ("throw", r"uncaught C\+\+ exception"), ("terminate", "probably ended from")]:
            with self.subTest(fault):
                crash = self.tool("maxalloc", env=faulty_dll(fault), code=3, says=rf"crashed \({words}")
                # Wine says this where Windows would open its dialog.
                self.assertNotIn("starting debugger", crash.err)

    def test_a_hanging_driver(self) -> None:
        self.tool("maxalloc", "--timeout", "3", env=faulty_dll("hang"), code=3, says="fault hang.*hung")
        self.wait_until(lambda: not self.processes(WORKER), "the worker ends")

    def test_a_crashing_and_a_hanging_kernel(self) -> None:
        self.tool("memmodel", "time", self.write("stray.cl", STRAY), code=1, says=r"failed \(crash\)")
        self.tool("memmodel", "time", self.write("endless.cl", ENDLESS), "--timeout", "5", code=1,
                  says=r"failed \(timeout\)")

    def test_a_driver_may_read_its_input_as_it_starts_and_hang_as_it_ends(self) -> None:
        for fault in ["read-input", "hang-at-exit"]:
            self.tool("maxalloc", env=faulty_dll(fault), code=3, says=f"fault {fault}.*found no platform")
        self.tool("maxalloc", "--in-process", env=faulty_dll("hang-at-exit"), code=3, says="no platform")

    def test_what_a_driver_prints_spoils_nothing(self) -> None:
        chatter = faulty_dll("chatter")
        apart = self.tool("maxalloc", "--json", env=chatter, code=3, says="through printf .* the handle")
        # Without a worker, what goes through another C runtime than the tool's may be lost.
        within = self.tool("maxalloc", "--json", "--in-process", env=chatter, code=3, says="the handle")
        for run in [apart, within]:
            self.assertIn("found no platform", run.json()["error"]["message"])

    def test_a_killed_parent_leaves_nothing_behind(self) -> None:
        parent = self.start("maxalloc", env=faulty_dll("helper"))
        self.wait_until(lambda: self.processes(WORKER) and self.processes("linger"), "the helper starts")
        parent.kill()
        self.assertEqual(parent.wait(), -signal.SIGKILL)
        self.wait_until(lambda: not self.processes(WORKER) + self.processes("linger"), "both end")

    def test_ctrl_c_gives_up_the_figures(self) -> None:
        code, shown = self.interrupt_in_console("maxalloc", "hold", "--maxmem", "16",
                                                when=lambda shown: "holding" in shown)
        self.assertEqual(code, 130, shown)
        self.assertIn("Held 16 MB", shown)

    def test_ctrl_c_during_a_hang(self) -> None:
        code, shown = self.interrupt_in_console("maxalloc", "--maxmem", "16", when=lambda _: self.fired(),
                                                env=self.layer("hang clFinish 1"))
        self.assertEqual(code, 130, shown)
        self.assertIn("interrupted", shown)
        self.wait_until(lambda: not self.processes(WORKER), "the worker ends")


if __name__ == "__main__":
    unittest.main()
