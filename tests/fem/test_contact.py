"""Rigid tools, against Coulomb's law and against the same specimen without them."""

import numpy as np
import pytest
from pytest import approx

from mesosolver.errors import DeckError
from orchestrator.study.materials import Concrete
from tests.fem.column import SPEED, E, column, explicit
from tests.fem.single import read, solve, steps
from tests.specimens.solving import made, plain, run

FLAT = "START, -9, 0\nLINE, 9, 0"
PAIR = "*CONTACT PAIR, INTERACTION=STEEL\nSOLE, FACE\n"
PRESSED = 1e-3


def on_tool(profile=FLAT, friction=", ELASTIC SLIP=1e-5\n0.3", held="1, 6"):
    return column(1) + (
        f"*NODE, NSET=TOOL\n99, 0, 0, 0\n*SURFACE, TYPE=CYLINDER, NAME=FACE\n{profile}\n"
        "*RIGID BODY, REF NODE=TOOL, ANALYTICAL SURFACE=FACE\n*SURFACE, TYPE=NODE, NAME=SOLE\nFOOT\n"
        f"*SURFACE INTERACTION, NAME=STEEL\n*FRICTION{friction}\n*BOUNDARY\nTOOL, {held}\nTOP, 1\nTOP, 3\n"
    )


def test_a_block_sticks_then_slides_at_coulombs_limit_and_lifts_off(tmp_path):
    moves = {("TOP", 2): -PRESSED}, {("TOOL", 1): 1e-4}, {("TOOL", 1): 0.1}, {("TOP", 2): PRESSED}
    history = solve(read(tmp_path, on_tool() + PAIR + steps(*moves, increments=20)))
    normal, shear = (history.force("TOOL", axis)[20::20] for axis in (1, 0))
    assert normal[0] == approx(E * PRESSED, rel=0.03) and shear[0] == approx(0, abs=1e-3)
    assert 0 < shear[1] < 0.1 * normal[1]
    assert shear[2] == approx(0.3 * normal[2], rel=1e-3)
    assert (normal[3], shear[3]) == (0, 0)
    assert history["ALLFD"][60] == approx(0.3 * normal[2] * 0.1, rel=0.05)
    assert history["ETOTAL"][60] == approx(0, abs=1e-3 * history["ALLWK"][60])


def test_the_elastic_slip_is_abaquss_share_of_a_face_unless_it_is_given(tmp_path):
    moves = {("TOP", 2): -PRESSED}, {("TOOL", 1): 1e-3}
    history = solve(read(tmp_path, on_tool(friction="\n0.3") + PAIR + steps(*moves, increments=4)))
    slip = 1e-3 - history.movement("FOOT", 0)[-1]
    assert history.force("TOOL", 0)[-1] == approx(0.3 * history.force("TOOL", 1)[-1] * slip / 0.005, rel=0.01)


def test_a_smooth_roller_pushes_along_its_radius(tmp_path):
    roller = "START, -7.8, -2.6\nCIRCL, 1.8, -2.6, -3, -4"  # meets the origin at a slope of 3 in 4
    history = solve(read(tmp_path, on_tool(roller, "\n0") + PAIR + steps({("TOP", 2): -1e-5}, increments=2)))
    assert history.force("TOOL", 0)[-1] / history.force("TOOL", 1)[-1] == approx(3 / 4, rel=1e-3)


def test_explicit_contact_is_hard_and_obeys_coulomb_too(tmp_path):
    period = 300 / SPEED
    ramp = f"*AMPLITUDE, NAME=A, DEFINITION=SMOOTH STEP\n0, 0, {period:.9g}, 1\n"
    pressing = explicit(period, f"{PAIR}*BOUNDARY, AMPLITUDE=A\nTOP, 2, 2, {-PRESSED}\n")
    dragging = explicit(period, "*BOUNDARY, AMPLITUDE=A\nTOOL, 1, 1, 0.02\n")
    history = solve(read(tmp_path, on_tool(friction="\n0.3") + ramp + pressing + dragging))
    normal, shear = (
        np.interp([period, 1.5 * period], history["time"], history.force("TOOL", i)) for i in (1, 0)
    )
    assert normal[0] == approx(E * PRESSED, rel=2e-3)
    assert shear[1] == approx(0.3 * normal[1], rel=1e-6)
    assert history["ETOTAL"][-1] == approx(0, abs=0.01 * history["ALLWK"][-1])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (on_tool(held="1, 5") + PAIR, "rotations of a rigid surface"),
        (on_tool(FLAT + "\nLINE, 12, -3") + PAIR, "one LINE or CIRCL"),
        (on_tool("START, 5, 0\nLINE, 9, 0") + PAIR, "no node of SOLE faces FACE"),
        (on_tool() + PAIR.replace("FACE", "SOLE"), "only with an analytical rigid surface"),
    ],
)
def test_contact_that_would_be_wrong_is_refused(tmp_path, model, cause):
    with pytest.raises(DeckError, match=cause):
        read(tmp_path, model + steps({("TOP", 2): -PRESSED}))


def test_a_tool_that_is_free_to_move_is_refused_in_explicit(tmp_path):
    with pytest.raises(DeckError, match="rigid surface's motion must be prescribed"):
        read(tmp_path, on_tool(held="2, 6") + explicit(1e-3, PAIR))


BEAM = {"depth": 50, "span": 125, "notch": 25, "thickness": 10, "element_size": 5, "travel": 0.06}


@pytest.mark.parametrize(("model", "keys"), [("tpb", {}), ("4pb", {"load_span": 40})])
def test_rollers_give_the_peak_of_line_supports_and_their_friction_raises_it(model, keys):
    concrete = Concrete(aggregate={"sizes": (5, 10)})
    lines, smooth, rough = (
        run(made(model, **BEAM | keys | rig), concrete, increments=20)[1]["load"].max()
        for rig in ({}, {"rollers": 20}, {"rollers": 20, "roller_friction": 0.2})
    )
    assert smooth == approx(lines, rel=0.03)
    # The thrust's lever is more than the notch and less than the depth.
    arm = (BEAM["span"] - keys.get("load_span", 0)) / 2
    assert 1 / (1 - 0.2 * 25 / arm) < rough / smooth < 1 / (1 - 0.2 * 55 / arm)


def test_friction_puts_a_cube_between_the_frictionless_and_the_bonded():
    frictionless, nearly, rough, bonded = (
        run(made("cube", size=20, element_size=5, platens=platens), plain(), increments=30)[1]["stress"].max()
        for platens in ("frictionless", 0.001, 0.1, "bonded")
    )
    assert nearly == approx(frictionless, rel=0.01)
    assert 1.05 * frictionless < rough < 0.95 * bonded
