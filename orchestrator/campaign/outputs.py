"""The files that a finished campaign leaves beside `results.h5`."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from orchestrator.folder import OutputFolder
from orchestrator.models.card import Figure
from orchestrator.ownership import adopt, claim, publish, withdraw
from orchestrator.store.conclusion import Conclusion
from orchestrator.store.records import Records, decode
from orchestrator.store.results import Results

Counts = Mapping[str, Mapping[str, int]]
"""How many "runs" and "guide_runs" met each fate."""


def summary_of(conclusion: Conclusion, counts: Counts) -> dict[str, Any]:
    """Return the content of `result.json`."""
    result = conclusion.result
    return {
        "solver": conclusion.solver,
        "method": "prediction" if conclusion.is_prediction else result.method,
        **{
            kind: {fate: counts.get(kind, {}).get(fate, 0) for fate in ("solved", "reused", "failed")}
            for kind in ("runs", "guide_runs")
        },
        "parameter_sets": result.runs,
        "layout_runs": result.layout_runs,
        "stopped": result.stopped,
        "parameters": {
            name: {
                "value": found.value,
                "unit": conclusion.parameters[name].unit,
                "interval": found.interval and list(found.interval),
                "identified": found.identified,
                "shares": found.shares,
                "next_tests": found.next_tests,
            }
            for name, found in result.parameters.items()
        },
        "concrete": _figures(conclusion.concrete.figures if conclusion.concrete else {}),
        "assumptions": {
            name: asdict(assumed) | {"interval": list(assumed.interval)}
            for name, assumed in result.assumptions.items()
        },
        "tests": {
            name: {
                "misfit": prediction.misfit,
                "peak_measured": prediction.peak_measured,
                "peak_simulated": prediction.peak_simulated,
                "peak_interval": prediction.peak_interval and list(prediction.peak_interval),
                "unit": conclusion.tests[name].unit,
                "fitted": prediction.fitted,
                "layout": prediction.layout,
                "disagreement": prediction.disagreement,
                "run": conclusion.tests[name].answer,
                **_figures(conclusion.tests[name].toughness),
            }
            for name, prediction in result.tests.items()
        },
        "cautions": [*result.cautions, *conclusion.cautions],
    }


def _figures(figures: Mapping[str, Figure]) -> dict[str, Any]:
    return {
        name: asdict(each) | {"interval": each.interval and list(each.interval)}
        for name, each in figures.items()
    }


def claim_outputs(records: Records, folder: OutputFolder, *, card: bool) -> None:
    """Raise now, and not after the runs, if an output would replace a file of the user's."""
    adopt_outputs(records, folder)
    claim(folder.summary, folder.report, *[folder.material] * card)


def adopt_outputs(records: Records, folder: OutputFolder) -> None:
    """Know the outputs of these campaigns by their content, where their receipts are missing."""
    for campaign in records.campaigns.values():
        if campaign.conclusion:
            if card := decode(campaign.conclusion)["material"]:
                adopt(folder.material, re.escape(card.encode()) + rb"\Z")
            adopt(folder.summary, rb'\{\n  "solver": "\w+",\n  "method": ')
            adopt(folder.report, rb"<!DOCTYPE html>.*<footer>Written by mesofit ")


def write_outputs(
    results: Results, counts: Counts, folder: OutputFolder, warning: str = ""
) -> dict[str, Any]:
    """A `warning` says that the answer is not the present study's, and heads every file."""
    from orchestrator.report.page import write_report

    summary = summary_of(results.conclusion, counts)
    summary["cautions"][:0] = filter(None, [warning])
    publish(folder.summary, json.dumps(summary, indent=2) + "\n")
    if card := results.conclusion.material:
        publish(folder.material, f"** {warning}\n{card}" if warning else card)
    else:
        withdraw(folder.material)
    write_report(results, folder.report, warning)
    return summary


def mark_outputs(results: Results, folder: OutputFolder, warning: str) -> None:
    """Head the outputs of the last answer with `warning`, once."""
    if folder.summary.is_file():
        summary = json.loads(folder.summary.read_bytes())
        if warning not in summary["cautions"]:
            write_outputs(results, summary, folder, warning)
