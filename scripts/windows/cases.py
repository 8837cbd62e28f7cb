"""What scripts/test-windows checks. Every run asserts on its exit code and on what it printed."""

import json
import os
import re
import shutil
import signal
import unittest

from doctor import Doctor  # noqa: F401 (unittest runs every case that it finds here)
from wine import PROGRAMS, Case, faulty_dll

TOOLS = ["devinfo", "maxalloc", "memmodel", "stridebench"]
WORKER = "--as-worker"
NO_DLL = {"WINEDLLOVERRIDES": "opencl=d"}
FILL = "__kernel void fill(__global int *out) { out[get_global_id(0)] = 1; }"
STRAY = "__kernel void stray(__global int *out) { out[get_global_id(0) * 100000000L] = 1; }"
ENDLESS = "__kernel void endless(__global volatile int *out) { for (;;) out[0]++; }"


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
        self.tool("memmodel", "litmus", "MP", "--duration", "1s", says="Passed: no outcome was seen")

    def test_time_and_trace(self) -> None:
        kernel = self.write("mes noyaux/déjà vu.cl", FILL)
        self.tool("memmodel", "time", kernel, says=r"déjà vu.cl .*\(a copy\).*The copy is verified")
        self.tool("memmodel", "trace", kernel, code=3, says="only on Linux.*WSL")

    def test_a_lab(self) -> None:
        self.tool("memmodel", "start", "barrier", says="Wrote barrier.cl")
        self.tool("memmodel", "start", "barrier", code=2, says="exists already")
        self.tool("memmodel", "check", "barrier", "barrier.cl", code=1, says="a missing barrier")
        solution = self.tool("memmodel", "solution", "barrier", says="CLK_LOCAL_MEM_FENCE").out
        # This is how Notepad may save it.
        answer = self.write("élèves/Zoë Müller.cl", "\ufeff" + solution.replace("\n", "\r\n"))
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
