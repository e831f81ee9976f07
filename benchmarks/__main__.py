"""Time textcat and its peers on the same files, and print a Markdown table. Linux only."""

import argparse
import sys
from pathlib import Path

from benchmarks import report
from benchmarks.bench import Bench
from benchmarks.jobs import office, others, scale, subjects, targets
from benchmarks.running import ROOT, RunError

JOBS = {
    "label-rows": targets.label_rows,
    "classify-python": targets.classify_python,
    "label-folder": targets.label_folder,
    "label-short": targets.label_short,
    "outputs": targets.outputs,
    "label-office": office.label_office,
    "cold-start": targets.cold_start,
    "train": targets.train,
    "train-fast": targets.train_fast,
    "first-train": targets.first_train,
    "paper": targets.paper,
    "growth": scale.growth,
    "million": scale.million,
    "many-labels": scale.many_labels,
    "library": subjects.library,
    "others": others.others,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder that holds reuters/")
    add("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)} (default: all)")
    add("--repeats", type=int, default=3, metavar="N", help="rounds for each median (default: 3)")
    add("--scale", type=float, default=1, metavar="F", help="multiplies every generated size")
    add("--work", type=Path, default=ROOT / "build/benchmarks", metavar="DIR", help="keeps inputs")
    arguments = parser.parse_intermixed_args()
    if unknown := [job for job in arguments.jobs if job not in JOBS]:
        parser.error(f"there is no job '{unknown[0]}'; choose from {', '.join(JOBS)}")
    if arguments.repeats < 1 or not arguments.scale > 0:
        parser.error("--repeats and --scale must be above 0")
    if not (arguments.data / "reuters").is_dir():
        parser.error(f"{arguments.data} has no reuters/; `textcat fetch reuters` makes one")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    bench = Bench(arguments.data, arguments.work.resolve(), arguments.repeats, arguments.scale)
    print(report.heading(bench.repeats, bench.scale), flush=True)
    failed = False
    for job in arguments.jobs or JOBS:
        try:
            for row in JOBS[job](bench):
                print(report.line(job, row), flush=True)
                failed |= not row.runs
        except RunError as error:
            print(report.line(job, report.Row(f"failed: {error}", [])), flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
