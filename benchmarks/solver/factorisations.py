"""A whole job on the solver's own factorisation, and on CHOLMOD's. It needs cvxopt."""

import argparse
import time
from unittest.mock import patch

import cvxopt.cholmod
import numpy as np
from scipy import sparse

from benchmarks.solver.assembly import assembled
from benchmarks.solver.speed import SPECIMENS, specimen
from mesosolver import deck
from mesosolver.fem import equilibrium
from mesosolver.fem.cholesky import Cholesky
from tests.fem.specimens import Bending


class Cholmod(Cholesky):
    """It is renewed as often as the solver's own. Its ordering is kept while the pattern is."""

    _factor = None

    def factorise(self, stiffnesses):
        self._pins.clear()
        whole = sum(assembled(each, self.basis.shape[0]) for each in stiffnesses)
        idle = sparse.diags_array(1.0 * (abs(self.basis).sum(axis=0) == 0))
        lower = sparse.tril(self.basis.T @ whole @ self.basis + idle).tocoo()
        matrix = cvxopt.spmatrix(lower.data, lower.row.astype(int), lower.col.astype(int))
        if self._factor is None or self._entries != lower.nnz:
            self._factor, self._entries = cvxopt.cholmod.symbolic(matrix), lower.nnz
        cvxopt.cholmod.numeric(matrix, self._factor)

    def _substitute(self, load):
        cvxopt.cholmod.solve(self._factor, x := cvxopt.matrix(load.astype(float)))
        return np.array(x, np.float32).ravel()


def job(name, factor):
    start = time.process_time()
    with patch.object(equilibrium, "Cholesky", factor):
        peak = Bending(deck.read(specimen(name))).peak
    print(f"{name}, {factor.__name__}: {(seconds := time.process_time() - start):.1f} s, peak {peak:.1f} N")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specimens", nargs="+", choices=SPECIMENS)
    job("tiny", Cholesky)  # loads the compiled kernels
    for name in parser.parse_args().specimens:
        own = job(name, Cholesky)
        print(f"{name}: CHOLMOD takes {job(name, Cholmod) / own:.2f} times as long")
