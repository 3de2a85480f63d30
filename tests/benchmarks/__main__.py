"""Run the benchmarks: `python -m tests.benchmarks [NAME ...]`. Each ratio is from this one run."""

import inspect
import sys

from tests.benchmarks import accuracy, commands, dashboard, first_release, peers, scale

BENCHMARKS = {
    name: function
    for module in (accuracy, peers, first_release, scale, dashboard, commands)
    for name, function in vars(module).items()
    if inspect.isgeneratorfunction(function) and function.__module__ == module.__name__
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"Unknown benchmark {unknown.pop()}. Choose from: {', '.join(BENCHMARKS)}.")
    print("| job | measured | target | met |\n|---|---|---|---|")
    for name in sys.argv[1:] or BENCHMARKS:
        for job, measured, target, met in BENCHMARKS[name]():
            verdict = "" if met is None else "yes" if met else "no"
            print(f"| {job} | {measured} | {target} | {verdict} |", flush=True)
