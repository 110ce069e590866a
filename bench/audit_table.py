"""Makes the tables of docs/audit.md from the JSON of one or more audits: audit_table.py audit.json..."""
import json
import sys
from typing import Any

Result = dict[str, Any]


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def finding(result: Result | None) -> str:
    """The first function's error: its mean, or its worst run's where the runs cancel out."""
    if result is None:
        return "no threads"
    if result["accurate"] is not False:
        return "ok" if result["accurate"] else "too few samples"
    function = result["functions"][0]
    bias, worst = function["mean"] - function["true_share"], function["worst_error"]
    if abs(bias) > 0.9 * function["rmse"]:
        return f"**{100 * bias:+.0f}**"
    return f"**{100 * worst:+.0f}** in a run"


def print_table(rows: list[list[str]]) -> None:
    for row in rows[0], ["---"] * len(rows[0]), *rows[1:]:
        print("| " + " | ".join(row) + " |")
    print()


def main() -> None:
    results: list[Result] = []
    for path in sys.argv[1:]:
        with open(path) as file:
            results += json.load(file)["results"]
    cells = {(result["profiler"], result["workload"]): result for result in results}
    versions = {result["profiler"]: result["profiler_version"] for result in results}
    cases = list(dict.fromkeys(result["workload"] for result in results))
    print_table([["profiler", "version", *cases]] +
                [[f"`{name}`", version or "", *(finding(cells.get((name, case))) for case in cases)]
                 for name, version in versions.items()])
    rows = [["profiler", "case", "samples", "true", "mean", "model", "RMSE", "model", "accounted", "model", "verdict"]]
    for result in (cells[name, case] for name in versions for case in cases if (name, case) in cells):
        function = result["functions"][0]
        rows.append([result["profiler"], result["workload"], f"{result['samples'] * result['runs']:,.0f}",
                     *(percent(function[key])
                       for key in ("true_share", "mean", "mean_predicted", "rmse", "rmse_predicted")),
                     percent(result["accounted"]), percent(result["accounted_predicted"]), result["verdict"]])
    print_table(rows)


if __name__ == "__main__":
    main()
