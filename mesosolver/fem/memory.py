"""The memory that a model needs, found without preparing it."""

import numpy as np

from mesosolver.deck.model import Mesh, Model
from mesosolver.errors import DeckError

BYTES_TO_START = 2e8
BYTES_AN_ENTRY = 1.4  # of the factor, with a share for the fronts
BYTES_AN_ELEMENT = 3000
BYTES_A_NODE = 1500


def estimate(mesh: Mesh, factorised: bool = True) -> float:
    """In bytes. The factor is taken as that of a box-shaped grid with as many nodes, and as slender."""
    nodes = len(mesh.coordinates)
    spread = np.diff(np.percentile(mesh.coordinates, [20, 80], axis=0), axis=0)[0]
    spread = np.maximum(spread, 1e-3 * spread.max() or 1.0)
    sides, pieces, entries = spread * np.cbrt(nodes / spread.prod()), 1, 0.0
    whole = sides.copy()
    while factorised and pieces < nodes / 8:
        faces = sides.prod() / sides
        border = 2 * faces @ (1 - sides / whole)
        entries += pieces * 9 * faces.min() * (faces.min() + border)
        sides[sides.argmax()] /= 2
        pieces *= 2
    return (
        BYTES_TO_START
        + BYTES_AN_ENTRY * entries
        + BYTES_AN_ELEMENT * len(mesh.element_labels)
        + BYTES_A_NODE * nodes
    )


def require(model: Model) -> None:
    import psutil

    needed = estimate(model.mesh, factorised=not model.explicit)
    installed = psutil.virtual_memory().total
    if needed > installed:
        raise DeckError(
            f"the builtin solver needs about {needed / 1e9:.1f} GB of memory for this model, and this "
            f"machine has {installed / 1e9:.1f} GB. Use larger elements or a smaller specimen"
        )
