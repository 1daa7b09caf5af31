"""A `result.json` in a few lines."""

from collections.abc import Iterator
from typing import Any


def lines(summary: dict[str, Any]) -> Iterator[str]:
    from orchestrator.study.engines import ENGINES
    from surrogate.calibration.result import FAILED

    if ENGINES[summary["solver"]].dry_run:
        yield "A dry run: the mock solves no mesoscale model."
    failed = [each for each in summary["cautions"] if FAILED in each]
    yield from failed
    runs, cheap = (
        ", ".join(f"{n} {fate}" for fate, n in summary[kind].items()) for kind in ("runs", "guide_runs")
    )
    runs += f"; cheap runs: {cheap}" if any(summary["guide_runs"].values()) else ""
    method = f", method {summary['method']}" if summary["parameters"] else ""
    yield f"Solver {summary['solver']}{method}; runs: {runs}. {summary['stopped']}"
    values = summary["parameters"] | {f"concrete.{name}": each for name, each in summary["concrete"].items()}
    width = max(map(len, [*values, *summary["tests"]]))
    for name, found in values.items():
        line = f"  {name:<{width}}  {_rounded(found['value'])} {found['unit']}".rstrip()
        if found["interval"]:
            line += ", 90 % interval " + " to ".join(map(_rounded, found["interval"]))
        yield line + (", not identified" if found.get("identified") is False else "")
    for name, test in summary["tests"].items():
        if test["peak_simulated"] is not None:
            yield f"  {name:<{width}}  {_test(test)}"
    yield from (f"Note: {caution}" for caution in summary["cautions"] if caution not in failed)


def _test(test: dict[str, Any]) -> str:
    peak, interval = f"peak {test['peak_simulated']:.5g} {test['unit']}", test["peak_interval"]
    band = ", 90 % band " + " to ".join(map(_rounded, interval)) if interval else ""
    if test["peak_measured"] is None:
        return peak + band
    misfit = "unknown (the run is too short)" if test["misfit"] is None else f"{100 * test['misfit']:.1f} %"
    compared = f"misfit {misfit}, {peak} against {test['peak_measured']:.5g} measured"
    return compared if test["fitted"] else f"{compared}, not fitted{band}"


def _rounded(value: float) -> str:
    """Four digits, and no exponent on a modulus."""
    return f"{float(f'{value:.4g}'):g}"
