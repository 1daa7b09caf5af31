"""From a method's result to the conclusion that is stored."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isclose

from orchestrator.campaign import estimate
from orchestrator.campaign.concrete import untested, whole_concrete
from orchestrator.campaign.crack_band import coarse_meshes
from orchestrator.campaign.mortars import unlike_mortars
from orchestrator.campaign.plan import Order, Plan
from orchestrator.campaign.provenance import material_values
from orchestrator.campaign.sources import Source
from orchestrator.models.card import Figure, WholeConcrete
from orchestrator.models.describe import Description, describe
from orchestrator.models.render import material_card
from orchestrator.store.conclusion import Conclusion, MaterialValue, TestFindings
from orchestrator.store.hdf5 import channel_unit
from orchestrator.store.records import Campaign, Records, Run
from orchestrator.study.case import Case
from orchestrator.study.parameters import flattened
from surrogate import curves
from surrogate.calibration.result import Result


def conclude(source: Source, campaign: Campaign, records: Records, result: Result) -> Conclusion:
    plan, runs = source.plan, campaign.runs(records)
    path = plan.study.path
    earlier = Conclusion.decoded(campaign.conclusion) if campaign.conclusion else None
    before = earlier.tests if earlier else {}
    concrete = _concrete(source, result, earlier)
    answer = plan.orders_at(result) if result.parameters or not plan.study.parameters else {}
    dear = [run for run in runs if run.fidelity == "study"]
    cut_down = [plan.twins.remark] if plan.twins and plan.twins.remark else []
    biases = [each for name, order in plan.nominal.items() for each in order.case.test.cautions(name)]
    biases += unlike_mortars(order.case for order in plan.nominal.values())
    coarse = coarse_meshes(order.case for order in (answer or plan.nominal).values())
    inherited = plan.basis.cautions if plan.basis else ()
    return Conclusion(
        title=path.parent.name if path.stem == "study" else path.stem,
        solver=plan.solver,
        solver_version="; ".join(dict.fromkeys(run.solver_version for run in dear if run.solver_version)),
        parameters=dict(plan.study.parameters),
        tests={
            test: _findings(source, campaign, test, result, answer.get(test), before.get(test), records)
            for test in plan.study.test_names
        },
        result=result,
        cautions=(*inherited, *cautions(runs), *cut_down, *biases, *coarse, *untested(plan, concrete)),
        material=_material(plan, result, answer) if result.parameters else "",
        concrete=concrete,
        is_prediction=plan.basis is not None,
    )


def _concrete(source: Source, result: Result, earlier: Conclusion | None) -> WholeConcrete | None:
    """A replay can solve no virtual test, so it keeps the recorded concrete if it finds the same answer."""
    if earlier and earlier.concrete:
        then, now = earlier.result.values, result.values
        if then.keys() == now.keys() and all(isclose(then[key], now[key], rel_tol=1e-3) for key in now):
            return earlier.concrete
    return whole_concrete(source, result) if result.parameters else None


def cautions(runs: list[Run]) -> Iterator[str]:
    """Say how many runs failed, ended early or are in doubt, and why."""
    yield from _troubles([run for run in runs if run.fidelity == "study"], "runs")
    yield from _troubles([run for run in runs if run.fidelity != "study"], "cheap runs")


def _troubles(runs: list[Run], kind: str) -> Iterator[str]:
    for state, fate in (("failed", "failed and have no curve"), ("partial", "ended early, after the peak")):
        if found := [run for run in runs if run.state == state]:
            causes = ", ".join(
                f"{cause}: {count}" for cause, count in Counter(r.cause for r in found).items()
            )
            quoted = f' Job {found[0].name} says: "{found[0].evidence}"' if found[0].evidence else ""
            yield f"{len(found)} of {len(runs)} {kind} {fate} ({causes}).{quoted}"
    if doubted := [run for run in runs if run.doubts]:
        reasons = "; ".join(doubted[0].doubts.splitlines())
        yield f"{len(doubted)} of {len(runs)} {kind} are in doubt. Job {doubted[0].name}: {reasons}."


def last_curves(plan: Plan, runs: list[Run]) -> Iterator[str]:
    """Set each test's last run beside its measurement, which shows a wrong sign, unit or travel."""
    for test, run in {run.test: run for run in runs if run.channels}.items():
        if not plan.specimens[test]:
            continue
        ends = {axis: max(run.channels[axis], key=abs) for axis in plan.axes(test)}
        reached = " and ".join(f"{axis} {end:.4g} {channel_unit(axis)}".strip() for axis, end in ends.items())
        advice = "Check the units and the travel."
        if negative := [axis for axis, end in ends.items() if end < 0]:
            advice = f"The {' and the '.join(negative)} must be positive: change the sign of the factor."
        peak = plan.specimens[test][0].peak
        yield f"{test}: job {run.name} reached {reached}, and the measured peak is {peak:.4g}. {advice}"


def facts(description: Description) -> dict[str, str]:
    """Describe a model in labelled lines."""
    lines = {"Model": description.title}
    if description.nodes:
        elements = " and ".join(f"{count:,} {kind}" for kind, count in description.elements.items())
        lines["Mesh"] = (
            f"{elements}, {description.nodes:,} nodes, element size {description.element_size:.3g} mm"
        )
        lines["Phases"] = ", ".join(
            f"{phase.lower().replace('_', ' ')} {100 * share:.1f} %"
            for phase, share in description.fractions.items()
        )
    return lines


def _findings(
    source: Source,
    campaign: Campaign,
    test: str,
    result: Result,
    order: Order | None,
    before: TestFindings | None,
    records: Records,
) -> TestFindings:
    plan = source.plan
    case = order.case if order else plan.case(test, result.values)
    answer = order.name if order and order.name in records.runs else None
    twin = None
    if order and plan.twins:
        twin = plan.order(test, result.values, order.layout, plan.twins.meshes[test].twin.nearest).name
    description = describe(case, plan.includes)
    abscissa, ordinate = plan.axes(test)
    pictures = dict(before.pictures) if before and before.answer == answer else {}
    pictures = pictures or case.test.picture(case.concrete.aggregate)
    if pictures and answer and "crack_solids" not in pictures:
        pictures |= source.cracks(records.runs[answer], ordinate)
    own = [each.runs[test] for each in campaign.trials if each.fidelity == "study" and test in each.runs]
    outputs = {name: plan.output(test, records.runs[name]) for name in own}
    return TestFindings(
        model=case.test.model,
        abscissa=abscissa,
        ordinate=ordinate,
        specimens=plan.specimens[test],
        answer=answer,
        twin=twin if twin in records.runs else None,
        facts=facts(description),
        remarks=description.remarks,
        pictures=pictures,
        peak_name=case.test.peak_name,
        voxels=dict(plan.twins.meshes[test].sizes.items()) if plan.twins else {},
        peaks={name: curves.peak(output) for name, output in outputs.items() if output is not None},
        materials=_materials(plan, case, result),
        toughness=(before.toughness if before else {}) or _toughness(plan, test),
        drawing=case.test.drawing(case, plan.includes),
        press_gain=case.test.press_gain(description.fractions),
    )


def _materials(plan: Plan, case: Case, result: Result) -> dict[str, MaterialValue]:
    """A prediction's study states the answer, and its basis tells those values from the user's."""
    own = flattened(plan.study.document["tests"][case.name])
    fitted = plan.basis.fitted - own.keys() if plan.basis else set()
    return {
        name: replace(each, origin="fitted") if name in fitted else each
        for name, each in material_values(plan.study, case, result).items()
    }


def _toughness(plan: Plan, test: str) -> dict[str, Figure]:
    shown = estimate.toughness(plan.study.case(test), plan.specimens[test])
    return shown.figures if shown else {}


def _material(plan: Plan, result: Result, answer: Mapping[str, Order]) -> str:
    """Give the card of the first test that was fitted, under the answer and the solver that found it."""
    test = next(name for name, target in plan.targets.items() if target.fitted)
    heading = [f"Calibrated by mesofit on the {plan.solver} solver."]
    if plan.engine.dry_run:
        heading.append("A DRY RUN: the mock solves no mesoscale model, so do not use these values.")
    for name, found in result.parameters.items():
        doubt = ", which the data do not identify" if found.identified is False else ""
        heading.append(f"{name!a} = {found.value:.6g} {plan.units[name]}".rstrip() + doubt)
    for name, assumed in result.assumptions.items():
        how = "assumed" if assumed.value == assumed.usual else "fitted, since the data refute the usual value"
        heading.append(f"{name} = {assumed.value:.6g} {plan.units[name]}".rstrip() + f", {how}")
    return "".join(f"** {line}\n" for line in heading) + material_card(answer[test].case, plan.includes)
