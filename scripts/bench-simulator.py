#!/usr/bin/env python3
"""Times `memmodel trace` beside `oclgrind-kernel --data-races`, as whole processes on the same cores.

    scripts/bench-simulator.py [MEMMODEL] [NAME...]

Both run every group of each lab's worked solution on its large case, and of a naive product of
256 x 256 matrices. Every buffer is filled with ones. memmodel also counts and seeks all faults.
The name `loops` times memmodel alone on two long loops of loads, and gives its peak memory.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

LABS = Path(__file__).resolve().parent.parent / "kernels" / "memmodel"
SCALAR_BYTES = {"uchar": 1, "int": 4, "uint": 4, "float": 4}
# Oclgrind takes seconds, so it runs once. Ours is the median of so many runs.
RUNS = 5
LOOP = """kernel void loop(global const uint *table, global uint *sums, uint loads) {
    uint item = get_global_id(0), sum = 0;
    for (uint step = 0; step < loads; step++)
        sum += table[(item + step) % 65536];
    sums[item] = sum;
}"""


@dataclass
class Parameter:
    name: str
    scalar: str
    is_buffer: bool
    value: float


@dataclass
class Launch:
    source: str
    entry: str
    items: list[int]
    group: list[int]
    parameters: list[Parameter]


def launch_of(lab: Path, file: str) -> Launch:
    manifest = tomllib.loads((lab / "lab.toml").read_text())
    case, entry = manifest["timed"]["cpu"], manifest["entry"]
    group_size = math.prod(case["local"])
    source = f"#define GROUP_SIZE {group_size}\n{(lab / file).read_text()}"
    declared = source.split(f"void {entry}(")[1].split(")")[0]
    parameters = []
    for declaration in declared.split(","):
        *_, scalar, name = re.findall(r"\w+", declaration.replace("restrict", ""))
        value = case["args"][name]
        if value == "groups":
            value = case["global"][0] // group_size
        elif isinstance(value, str):
            value = case["args"][re.findall(r"\w+", value)[1]]
        parameters.append(Parameter(name, scalar, "*" in declaration, value))
    return Launch(source, entry, case["global"], case["local"], parameters)


def timed(command: list[str], folder: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, finished


def on_oclgrind(launch: Launch, folder: Path) -> float:
    lines = ["k.cl", launch.entry]
    lines += [" ".join(map(str, (sizes + [1, 1])[:3])) for sizes in (launch.items, launch.group)]
    for own in launch.parameters:
        size = SCALAR_BYTES[own.scalar]
        buffer = f"<size={own.value * size} {own.scalar} fill=1>"
        lines.append(buffer if own.is_buffer else f"<size={size} {own.scalar}> {own.value}")
    (folder / "k.sim").write_text("\n".join(lines) + "\n")
    seconds, finished = timed(["oclgrind-kernel", "--data-races", "k.sim"], folder)
    if finished.stderr:
        sys.exit(f"Oclgrind says: {finished.stderr[:500]}")
    return seconds


def on_memmodel(program: str, launch: Launch, folder: Path) -> float:
    command = [program, "trace", "k.cl", "--entry", launch.entry, "--all-groups", "--json"]
    command += ["--global", ",".join(map(str, launch.items)), "--local", ",".join(map(str, launch.group))]
    for own in launch.parameters:
        command += ["--arg", f"{own.name}={own.value}" + (":1..2" if own.is_buffer else "")]
    runs = [timed(command, folder) for _ in range(RUNS)]
    if not json.loads(runs[0][1].stdout)["results"][0]["kernels"][0]["complete"]:
        sys.exit(f"the trace of {launch.entry} is not complete")
    return statistics.median(seconds for seconds, _ in runs)


def long_loop(program: str, loads: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "k.cl").write_text(LOOP)
        command = [program, "trace", "k.cl", "--all-groups", "--json", "--timeout", "120"]
        command += ["--global", "65536", "--arg", f"loads={loads}"]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE) as process:
            assert process.stdout
            result = json.load(process.stdout)
            # Only this call gives the peak of one child, with that child's own children.
            peak_kib = os.wait4(process.pid, 0)[2].ru_maxrss
        seconds = time.perf_counter() - start
    if not result["results"][0]["kernels"][0]["complete"]:
        sys.exit(f"the trace of {loads} loads is not complete")
    return f"{loads} loads in each of 65536 items: {seconds:.2f} s, {peak_kib * 1024 / 1e6:.0f} MB"


def main() -> None:
    program = str(Path(sys.argv[1]).resolve()) if len(sys.argv) > 1 else "memmodel"
    labs = [lab.parent for lab in sorted(LABS.glob("*/lab.toml")) if lab.parent.name != "template"]
    launches = {lab.name: launch_of(lab, "solution.cl") for lab in labs}
    launches["naive"] = launch_of(LABS / "matmul", "reference.cl")
    ratios = {}
    print(f"{'kernel':<12}{'Oclgrind, s':>12}{'memmodel, s':>13}{'ratio':>8}")
    for name in sys.argv[2:] or [*launches, "loops"]:
        if name == "loops":
            print(long_loop(program, 1000), long_loop(program, 10_000), sep="\n")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "k.cl").write_text(launches[name].source)
            theirs, ours = on_oclgrind(launches[name], folder), on_memmodel(program, launches[name], folder)
        ratios[name] = theirs / ours
        print(f"{name:<12}{theirs:>12.2f}{ours:>13.3f}{ratios[name]:>8.0f}", flush=True)
    ratios.pop("naive", None)
    if ratios:
        print(f"geometric mean over the labs: {statistics.geometric_mean(ratios.values()):.0f}")


if __name__ == "__main__":
    main()
