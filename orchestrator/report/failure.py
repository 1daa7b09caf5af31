"""What is kept of the answer's fields, and the figure of its failure in stages."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from orchestrator.report import numbers, sections
from orchestrator.report.perspective import painted
from orchestrator.report.shell import percent
from orchestrator.report.style import picture
from orchestrator.report.view import TestView
from orchestrator.store.fields import VISIBLE_DAMAGE, Fields, crack_pattern

if TYPE_CHECKING:
    import pandas as pd

_STAGES = "Before the peak", "Nearest the peak", "Softening", "The end"
_PEAK_DROP, _STEPS_TO_PEAK = 0.02, 6
_EARLY = 0.9
"""A frame with more than this share of the peak load shows no stage of its own before the peak."""


def stage_times(time: np.ndarray, load: np.ndarray) -> list[float]:
    """Return the times whose frames may show a stage: some up to the peak, and halfway down from it."""
    peak = _first_peak(load)
    halfway = peak + np.abs(load[peak:] - (load.max() + load[-1]) / 2).argmin()
    return [*np.linspace(0, time[peak], _STEPS_TO_PEAK + 1)[1:].tolist(), float(time[halfway])]


def pictures_of(fields: Fields, time: np.ndarray, load: np.ndarray) -> dict[str, np.ndarray]:
    """Return the cracks at the end and at each earlier stage, as cuts, and the views in three dimensions."""
    frames = _frames(fields, time, load)
    found = crack_pattern(fields) | painted(fields)
    for stage, frame in list(frames.items())[:-1]:
        found |= {f"stage{stage}_{key}": each for key, each in crack_pattern(fields, frame).items()}
    return found | {"stages": np.array([[stage, fields.frames[at].time] for stage, at in frames.items()])}


def _frames(fields: Fields, time: np.ndarray, load: np.ndarray) -> dict[int, int]:
    """Choose up to three frames, by stage. Without cracks well before the peak, one past it is taken."""
    times, last = np.array([frame.time for frame in fields.frames]), len(fields.frames) - 1
    loads, top = np.interp(times, time, load), _first_peak(load)
    nearest = int(np.abs(times - time[top]).argmin()) or min(1, last)
    dropped = times[nearest] > time[top] and nearest > 1 and loads[nearest] < loads[nearest - 1]
    peak = nearest - 1 if dropped else nearest
    cracked = [
        any((each > VISIBLE_DAMAGE).any() for each in frame.damage.values()) for frame in fields.frames
    ]
    chosen = {1: peak} if peak < last else {}
    if early := [at for at in range(peak) if cracked[at] and loads[at] <= _EARLY * load[top]]:
        chosen = {0: early[0]} | chosen
    elif peak + 1 < last:
        chosen[2] = peak + 1 + int(np.abs(loads[peak + 1 : last] - (load.max() + load[-1]) / 2).argmin())
    return chosen | {3: last}


def _first_peak(load: np.ndarray) -> int:
    """A specimen may bear more again once it has split, so it is the first peak that counts."""
    fallen = np.flatnonzero(np.maximum.accumulate(load) - load > _PEAK_DROP * load.max())
    return int(load[: fallen[0] if fallen.size else None].argmax())


@picture
def stages(test: TestView) -> Figure:
    cuts, figure = _cuts(test.findings.pictures), Figure(figsize=(9.6, 3.5))
    margins = {"left": 0.06, "right": 0.99, "bottom": 0.13, "top": 0.76, "wspace": 0.1}
    row = figure.subplots(1, len(cuts), sharey=True, squeeze=False, gridspec_kw=margins)[0]
    for axes, (name, time, cut) in zip(row, cuts, strict=True):
        sections.paint_cracks(axes, cut)
        axes.set(xlabel="x (mm)", aspect="equal")
        axes.set_title(f"{name}\n{_state(test, time)}", fontsize=8.5)
    row[0].set_ylabel("y (mm)")
    sections.damage_key(figure, 0.3, 0.45)
    return figure


def numbers_of(test: TestView) -> pd.DataFrame:
    import pandas as pd

    cuts = _cuts(test.findings.pictures)
    return pd.concat(numbers.cracks(cut).assign(stage=name, time=time) for name, time, cut in cuts)


def _cuts(pictures: Mapping[str, np.ndarray]) -> list[tuple[str, float, dict[str, np.ndarray]]]:
    """The end has no arrays of its own: they are those of the crack pattern."""
    found = []
    for stage, time in pictures["stages"]:
        prefix = f"stage{stage:.0f}_"
        own = {key.removeprefix(prefix): each for key, each in pictures.items() if key.startswith(prefix)}
        found.append((_STAGES[int(stage)], time, {**pictures, **own}))
    return found


def _state(test: TestView, time: float) -> str:
    assert test.answer
    channels, findings = test.answer.channels, test.findings
    x, y = (
        np.interp(time, channels["time"], channels[axis]) for axis in (findings.abscissa, findings.ordinate)
    )
    share = percent(float(y / channels[findings.ordinate].max()), 0)
    return f"{test.x.name} {test.x.show(float(x), 2)}, {share} of the greatest load"
