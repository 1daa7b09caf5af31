import pytest

from orchestrator.campaign.plan import Plan
from orchestrator.jobs.manager import JobManager
from orchestrator.study.study import load_study
from surrogate import curves

BEAM = 'model = "tpb"\ndepth = 50\nspan = 150\nthickness = 20\nnotch = 20\nelement_size = 6'


def test_a_cheap_run_gives_the_studys_curve_in_under_half_the_increments(tmp_path):
    (tmp_path / "study.toml").write_text(
        f'[solver]\nname = "builtin"\n[aggregate]\nsizes = [8, 12]\n[tests.beam]\n{BEAM}'
    )
    plan = Plan.of(load_study(tmp_path / "study.toml"), tmp_path / "includes")
    orders = {fidelity: plan.order("beam", fidelity=fidelity) for fidelity in ("guide", "study")}
    with JobManager(tmp_path, plan.study.solver, plan.study.host) as manager:
        manager.submit({name: order.job for name, order in orders.items()})
        channels = {outcome.name: outcome.channels for outcome in manager.outcomes(orders)}
    cheap, own = (order.case.test.response(channels[name]) for name, order in orders.items())

    assert len(cheap[0]) < len(own[0]) / 2
    assert cheap[0][-1] == pytest.approx(own[0][-1], rel=0.005)
    assert curves.peak(cheap) == pytest.approx(curves.peak(own), rel=0.001)
    assert curves.misfit(cheap, own) < 0.005
