"""Times yeecho beside its baselines, checks each answer, and prints the tables as Markdown.

Run it on a quiet machine. The GPU's targets are for an H100 or H200. The exit status is 1 if a
row fails or misses a "must".
"""

import argparse
import dataclasses
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import analysis_rows
import frequency_rows
import job_rows
import long_rows
import plane_rows
import pulse_rows
from report import Line, table
from runner import HERE, Absent, Failure, Runner, output_of

Row = Callable[[Runner], Iterator[Line]]

PARTS: dict[str, dict[str, Row]] = {
    "jobs": {
        **{name: partial(job_rows.real_job, name=name) for name in job_rows.TARGETS},
        "job-length": job_rows.ten_times_the_length,
        "job-shots": job_rows.shots,
        **{name: partial(plane_rows.real_job, name=name) for name in plane_rows.TARGETS},
        "plane-length": plane_rows.ten_times_the_samples,
        "plane-shots": plane_rows.shots,
        "plane-box": plane_rows.large_box,
    },
    "gpu": {
        "gpu-case": pulse_rows.gpu_case,
        "gpu-batch": pulse_rows.gpu_batch,
        "gpu-single": pulse_rows.gpu_single,
        "gpu-example": pulse_rows.gpu_example,
        "gpu-cells": partial(pulse_rows.ten_times_the_cells, backend="cuda"),
        "gpu-order-4": partial(pulse_rows.time_to_accuracy, backend="cuda", order=4),
        "gpu-order-2": partial(pulse_rows.time_to_accuracy, backend="cuda", order=2),
        "gpu-chirp-turbulence": long_rows.gpu_turbulent_chirp,
        "gpu-chirp-memory": partial(long_rows.chirp_memory, backend="cuda"),
        "gpu-seeds": pulse_rows.gpu_seeds,
        "gpu-cases": partial(long_rows.ten_times_the_cases, backend="cuda"),
        "gpu-frequency-comb": frequency_rows.gpu_comb,
        "gpu-plane": plane_rows.gpu_kernels,
        "gpu-baselines": pulse_rows.gpu_baselines,
        "jax": pulse_rows.jax,
    },
    "cpu": {
        "cpu-job-core": job_rows.one_core,
        "cpu-job-threads": job_rows.all_cores,
        "cpu-core": pulse_rows.cpu_core,
        "meep": pulse_rows.meep,
        "reference": pulse_rows.reference,
        "cpu-threads": pulse_rows.cpu_threads,
        "cpu-single": pulse_rows.cpu_single,
        "cpu-example": pulse_rows.cpu_example,
        "cpu-memory": pulse_rows.cpu_memory,
        "cpu-cells": partial(pulse_rows.ten_times_the_cells, backend="cpu"),
        "cpu-order-4": partial(pulse_rows.time_to_accuracy, backend="cpu", order=4),
        "cpu-order-2": partial(pulse_rows.time_to_accuracy, backend="cpu", order=2),
        "cpu-chirp": long_rows.cpu_chirp,
        "cpu-chirp-memory": partial(long_rows.chirp_memory, backend="cpu"),
        "cpu-cases": partial(long_rows.ten_times_the_cases, backend="cpu"),
        "cpu-frequency-length": frequency_rows.ten_times_the_record,
        "cpu-plane-threads": plane_rows.all_cores,
        "meep-plane": plane_rows.meep,
        "cpu-analysis": analysis_rows.analysis,
        "cpu-discharge": analysis_rows.discharge,
        "cpu-fit": analysis_rows.fit,
    },
}
ONLY_BY_NAME = "cpu-order-2"  # It takes minutes.


def parse_options() -> argparse.Namespace:
    names = [*PARTS, *(name for rows in PARTS.values() for name in rows)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bin",
        type=Path,
        default=HERE.parents[1] / "build/bin",
        metavar="DIR",
        help="the folder that holds yeecho and yeecho_bench (default: build/bin)",
    )
    parser.add_argument(
        "--shots", type=Path, metavar="DIR", help="a folder of configs from yeecho import"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        choices=names,
        metavar="NAME",
        help=f"parts or rows: {', '.join(names)}. {ONLY_BY_NAME} runs only when named",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args()
    if not (options.bin / "yeecho").is_file():
        parser.error(f"there is no yeecho in {options.bin}; run ./dev build, or give --bin")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    return options


def measure(name: str, row: Row, runner: Runner) -> list[Line]:
    """Returns the row's lines. If the row stopped early, the last line gives the reason."""
    lines, start = [], time.perf_counter()
    try:
        for line in row(runner):
            lines.append(line)
    except Absent as absent:
        lines.append(Line(name, problem=f"absent: {absent}"))
    except Exception as error:
        reason = error if isinstance(error, Failure) else repr(error)
        lines.append(Line(name, problem=f"failed: {reason}"))
    # Each row is also printed at once, in case the benchmark does not finish.
    rows = table(name, lines).split("\n", 2)[2]
    print(f"{name}, {time.perf_counter() - start:.1f} s\n{rows}", file=sys.stderr, flush=True)
    return lines


def hardware(runner: Runner) -> list[str]:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return [output_of(runner.program, "--version").strip(), *runner.devices, *models[:1]]


def main() -> int:
    options = parse_options()
    wanted = options.only or list(PARTS)
    results: dict[str, dict[str, list[Line]]] = {}
    with tempfile.TemporaryDirectory(prefix="yeecho-bench-") as scratch:
        runner = Runner(options.bin, Path(scratch), options.shots)
        for part, rows in PARTS.items():
            chosen = [n for n in rows if n in wanted or (part in wanted and n != ONLY_BY_NAME)]
            if chosen and part != "cpu" and not runner.has_gpu:
                problem = "failed" if options.only else "absent"
                results[part] = {part: [Line("Every row", problem=f"{problem}: no usable GPU")]}
            elif chosen:
                results[part] = {name: measure(name, rows[name], runner) for name in chosen}

    machine = hardware(runner)
    print("\n".join(f"- {line}" for line in machine))
    print("\nThree values are for the O-mode / X-mode / full equations.")
    records = []
    for part, found in results.items():
        print("\n" + table(part.upper(), [line for lines in found.values() for line in lines]))
        for name, lines in found.items():
            records += [
                {"row": name, **dataclasses.asdict(line), "verdict": line.verdict} for line in lines
            ]
    if options.json:
        options.json.write_text(json.dumps({"hardware": machine, "lines": records}, indent=1))
    return int(any(record["verdict"].startswith(("failed", "missed")) for record in records))


if __name__ == "__main__":
    sys.exit(main())
