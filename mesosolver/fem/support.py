"""What the built-in engine can solve. Everything else is refused by name and line."""

from collections.abc import Iterator

import numpy as np

from mesosolver.deck import elements
from mesosolver.deck.grammar import KEYWORDS
from mesosolver.deck.keyword import KeywordError
from mesosolver.deck.model import Model
from mesosolver.deck.support import LOAD_TYPE, Keywords, Objection, Support, refuse
from mesosolver.errors import DeckError
from mesosolver.fem import materials, memory
from mesosolver.fem.kinematics import kinematics_of
from mesosolver.fem.tools import pairs

_KEYWORDS: Keywords = {
    "ELEMENT": {
        "TYPE": ("C3D8", "C3D8R", "C3D4", "COH3D8", "COH3D6", "T3D2", "R3D4", "R3D3", "MASS"),
        "ELSET": None,
        "INPUT": None,
    },
    "SOLID SECTION": {"ELSET": None, "MATERIAL": None, "CONTROLS": None},
    "COHESIVE SECTION": {
        "ELSET": None,
        "MATERIAL": None,
        "CONTROLS": None,
        "RESPONSE": ("TRACTION SEPARATION",),
        "THICKNESS": ("SPECIFIED",),
        "STACK DIRECTION": ("3",),
    },
    "SECTION CONTROLS": {
        "NAME": None,
        "ELEMENT DELETION": None,
        "MAX DEGRADATION": None,
        "VISCOSITY": None,
        "HOURGLASS": ("STIFFNESS",),
    },
    "DENSITY": {},
    "ELASTIC": {"TYPE": ("ISOTROPIC", "ISO", "TRACTION")},
    "PLASTIC": {"HARDENING": ("ISOTROPIC",)},
    "CONCRETE DAMAGED PLASTICITY": {"REF LENGTH": None},
    "CONCRETE COMPRESSION HARDENING": {},
    "CONCRETE TENSION STIFFENING": {"TYPE": ("STRAIN", "DISPLACEMENT", "GFI")},
    "CONCRETE COMPRESSION DAMAGE": {"TENSION RECOVERY": None},
    "CONCRETE TENSION DAMAGE": {"TYPE": ("STRAIN", "DISPLACEMENT"), "COMPRESSION RECOVERY": None},
    "DAMAGE INITIATION": {"CRITERION": ("QUADS", "MAXS")},
    "DAMAGE EVOLUTION": {
        "TYPE": ("ENERGY",),
        "SOFTENING": ("LINEAR",),
        "MIXED MODE BEHAVIOR": ("BK", "POWER LAW"),
        "MODE MIX RATIO": ("ENERGY",),
        "POWER": None,
    },
    "EQUATION": {},
    "SURFACE": {"NAME": None, "TYPE": ("ELEMENT", "NODE", "CYLINDER"), "INTERNAL": None},
    "MASS": {"ELSET": None},
    "SURFACE INTERACTION": {"NAME": None},
    "FRICTION": {"SLIP TOLERANCE": None, "ELASTIC SLIP": None},
    "CONTACT PAIR": {
        "INTERACTION": None,
        "ADJUST": None,
        "CPSET": None,
        "TYPE": ("NODE TO SURFACE",),
        "MECHANICAL CONSTRAINT": ("KINEMATIC",),
    },
    "CONTACT CONTROLS": {"STABILIZE": None},
    "TIE": dict.fromkeys(KEYWORDS["TIE"])
    | {"ADJUST": ("", "YES", "NO"), "TYPE": ("SURFACE TO SURFACE", "NODE TO SURFACE")},
    **{
        name: dict.fromkeys(KEYWORDS[name])
        for name in ("COUPLING", "KINEMATIC", "KINEMATIC COUPLING", "EMBEDDED ELEMENT", "TIME POINTS")
    },
    "RIGID BODY": dict.fromkeys(KEYWORDS["RIGID BODY"]) | {"POSITION": ("INPUT",)},
    "AMPLITUDE": {
        "NAME": None,
        "DEFINITION": ("TABULAR", "SMOOTH STEP"),
        "TIME": ("STEP TIME", "TOTAL TIME"),
    },
    "STEP": {
        "NAME": None,
        "INC": None,
        "UNSYMM": None,
        "EXTRAPOLATION": None,
        "NLGEOM": ("NO",),
        "AMPLITUDE": ("RAMP",),
    },
    "STATIC": dict.fromkeys(("STABILIZE", "FACTOR", "ALLSDTOL", "RIKS")) | {"CONTINUE": ("NO",)},
    "DYNAMIC": {"EXPLICIT": None, "APPLICATION": ("QUASI-STATIC",), "INITIAL": ("NO",)},
    "BULK VISCOSITY": {},
    "FIXED MASS SCALING": {"FACTOR": None, "DT": None, "TYPE": ("BELOW MIN",)},
    "CONTROLS": {"ANALYSIS": None, "PARAMETERS": None, "FIELD": None, "RESET": None},
    "BOUNDARY": {"AMPLITUDE": None, "TYPE": ("DISPLACEMENT",), "OP": ("MOD",)},
    "CLOAD": {"AMPLITUDE": None, "OP": ("MOD",)},
    "DLOAD": {"AMPLITUDE": None, "OP": ("MOD",), LOAD_TYPE: ("GRAV",)},
    "DSLOAD": {"AMPLITUDE": None, "OP": ("MOD",), LOAD_TYPE: ("P",)},
}
SUPPORT = Support("builtin", _KEYWORDS)


def check(model: Model) -> None:
    SUPPORT.require(model.keywords)
    checks = _of_sections, _of_elements, _of_constraints, _of_contact, _of_steps, _of_loads
    refuse(objection for objections in checks for objection in objections(model))
    if not model.sections:
        raise DeckError("the deck has no elements")
    memory.require(model)


def _of_sections(model: Model) -> Iterator[Objection]:
    for section in model.sections:
        types = {block.type for block in model.mesh.blocks if len(block.part(section.elements).nodes)}
        for law in dict.fromkeys(
            materials.steel if kind == "T3D2" else materials.law for kind in sorted(types)
        ):
            try:
                law(section)
            except KeywordError as error:
                yield error.keyword, error.cause
        if types & {"R3D3", "R3D4"}:
            yield section.keyword, "a rigid element takes no section"


def _of_elements(model: Model) -> Iterator[Objection]:
    rigid = [
        np.append(each.nodes, each.reference) for each in model.couplings if each.keyword.name == "RIGID BODY"
    ]
    for block in model.mesh.blocks:
        if block.type == "COH3D8" and (np.diff(np.sort(block.nodes[:, :4])) == 0).any():
            yield block.keyword, "the builtin solver takes no collapsed COH3D8; use COH3D6"
        if elements.is_rigid(block) and not np.isin(block.nodes, np.concatenate([[], *rigid])).all():
            yield block.keyword, "rigid elements must belong to a *RIGID BODY"


def _of_constraints(model: Model) -> Iterator[Objection]:
    """With the concentrated loads, which may act through a constraint."""
    try:
        kinematics = kinematics_of(model)
    except KeywordError as error:
        yield error.keyword, error.cause
        return
    attached = np.zeros(kinematics.mesh.coordinates.shape, dtype=bool)
    attached[kinematics.equations.nodes, kinematics.equations.dofs] = True
    for block in model.mesh.blocks:
        attached[block.nodes] = True
    attached[[each.reference for each in model.couplings if each.face]] = True
    for load in (load for step in model.steps for load in step.loads):
        if attached.ravel()[kinematics.entries(load.nodes, load.dof)].sum() < len(load.nodes):
            yield load.keyword, "the load acts on a degree of freedom that no element has"


def _of_contact(model: Model) -> Iterator[Objection]:
    try:
        tools = [pair.tool.reference for pair in pairs(model)]
        if tools and model.explicit and kinematics_of(model).loose()[tools].any():
            yield model.steps[0].procedure, "in an explicit step, a rigid surface's motion must be prescribed"
    except KeywordError as error:
        yield error.keyword, error.cause


def _of_steps(model: Model) -> Iterator[Objection]:
    for step in model.steps:
        opening, procedure = step.keywords[:2]
        if procedure.name == "DYNAMIC" and not (step.explicit or "APPLICATION" in procedure):
            yield procedure, "the builtin solver takes an implicit step only with APPLICATION=QUASI-STATIC"
        if step.explicit and "NLGEOM" not in opening:
            yield opening, "the builtin solver needs NLGEOM=NO, which is not the default of an explicit step"
        if not step.riks:
            continue
        if step is not model.steps[-1]:
            yield procedure, "a Riks step must be the last"
        if step.largest_factor == np.inf or any(procedure.rows()[0][5:]):
            yield procedure, "the builtin solver ends a Riks step by its largest load factor alone"
        for keyword in step.keywords[1:]:
            if "AMPLITUDE" in keyword:
                yield keyword, "a Riks step takes no amplitude"


def _of_loads(model: Model) -> Iterator[Objection]:
    """Whether Abaqus adds gravity in a new direction to the old, or replaces it, is not confirmed."""
    twice = "the builtin solver takes one load a step on the same place; give their sum"
    earlier = np.zeros((len(model.mesh.element_labels), 3))
    for step in model.steps:
        loaded = np.zeros((len(model.mesh.coordinates), 6), dtype=bool)
        for load in step.loads:
            if loaded[load.nodes, load.dof].any():
                yield load.keyword, twice
            loaded[load.nodes, load.dof] = True
        for number, pressure in enumerate(step.pressures):
            if pressure.surface in (other.surface for other in step.pressures[:number]):
                yield pressure.keyword, twice
            if sum(map(np.size, pressure.surface.faces)) == 0:
                yield pressure.keyword, "a pressure needs a surface of the faces of solid or rigid elements"
        weighed = np.zeros(len(earlier), dtype=bool)
        for gravity in step.gravity:
            direction = gravity.acceleration / (np.linalg.norm(gravity.acceleration) or 1)
            if weighed[gravity.elements].any():
                yield gravity.keyword, twice
            elif np.abs(np.cross(earlier[gravity.elements], direction)).max(initial=0) > 1e-6:
                yield gravity.keyword, "the builtin solver cannot turn gravity in a later step"
            weighed[gravity.elements], earlier[gravity.elements] = True, direction
