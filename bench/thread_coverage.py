"""Prints how well the intervals hold on workloads with threads: each cell's worst function.

usage: thread_coverage.py SIMPROF [SEED]
"""
import json
import subprocess
import sys

SIMPROF = sys.argv[1]
SEED = sys.argv[2] if len(sys.argv) > 2 else "1"
TRIALS = 300

WORKLOADS = {
    "even": "steps: [{name: load, time: 100ms}, {name: work, time: 100ms, threads: 8}]",
    "random": """steps: [{name: load, time: 'exponential:20ms'}, {name: work, threads: 16, steps: [
        {name: map, time: 'normal:3ms:0.3ms'}, {name: reduce, time: 'exponential:1ms'}]}]""",
    "barriers": """steps: [{name: compute, time: 'normal:700us:20us', threads: 8},
        {name: sum, time: 'exponential:400us'}, {name: exchange, time: 'normal:300us:20us', threads: 8}]""",
    "rare": """steps: [{name: serve, time: 'exponential:5ms'}, {name: gc, time: 2ms, threads: 32, chance: 2%}]""",
    "loops": "threads: [{count: 8, steps: [{name: hot, time: 200us}, {name: rest, time: 800us}]}]",
    "in step": """steps: [{name: work, threads: 8, steps: [{name: hot, time: 200us}, {name: rest, time: 800us}]}]""",
    "server": """threads: [{period: 60Hz, steps: [{name: draw, time: 4ms}]}, {count: 4, steps: [
        {name: parse, time: 'exponential:300us'}, {name: query, time: 'lognormal:2ms:1ms'},
        {name: wait, time: 'exponential:2ms', blocked: true}]}]""",
    "short": """steps: [{name: accept, time: 'exponential:2ms'}, {name: request, threads: 2, fresh: true, steps: [
        {name: start, time: 300us}, {name: handle, time: 'exponential:2ms'}]}]""",
}
SAMPLERS = ["--sampler fixed", "--sampler jitter", "--sampler poisson", "--sampler staggered",
            "--sampler poisson --timer process", "--sampler fixed --timer process",
            "--sampler grid --jitter 50% --timer process", "--profiler perf --period 1ms --cpus 4",
            "--profiler perf-system --period 1ms", "--profiler go", "--profiler gperftools", "--profiler jfr"]


def cell(workload: str, sampler: str) -> tuple[float, float, float]:
    """The lowest coverage of robust and of Wilson's, and the ratio of their widths for the largest function."""
    command = [SIMPROF, "--workload", "-", *sampler.split(), "--duration", "2s", "--trials", str(TRIALS),
               "--seed", SEED, "--format", "json"]
    functions = json.loads(subprocess.check_output(command, input=workload, text=True))["results"][0]["functions"]
    largest = max(functions, key=lambda function: float(function["true_share"]))["intervals"]
    robust, wilson = (min(function["intervals"][method]["coverage"] for function in functions)
                      for method in ("robust", "wilson"))
    return robust, wilson, largest["robust"]["width"] / largest["wilson"]["width"]


print("robust's coverage in percent (Wilson's), and its width over Wilson's")
print(f"{'':<44}" + "".join(f"{name:>15}" for name in WORKLOADS))
for options in SAMPLERS:
    cells = [cell(text, options) for text in WORKLOADS.values()]
    texts = (f"{100 * robust:>4.0f} ({100 * wilson:>3.0f}){min(ratio, 99):>5.1f}" for robust, wilson, ratio in cells)
    print(f"{options:<44}{''.join(texts)}", flush=True)
