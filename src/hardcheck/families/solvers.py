"""The built-in solvers. Each is a command like a user's, so all are timed and stopped in the same way.

    python -m hardcheck.families.solvers NAME FILE MODEL SECONDS

It is given one file that holds no answer, and prints its answer and its model as a user's solver would.
"""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hardcheck.problems.data import DataSet
from hardcheck.problems.models import parse_model
from hardcheck.problems.networks import Hypothesis

YES, NO, UNKNOWN = "s SATISFIABLE", "s UNSATISFIABLE", "s UNKNOWN"


@dataclass(frozen=True)
class Builtin:
    """`solve(file, model, seconds)` gives the text to print. It reads the first of `formats` that is at hand."""

    formats: tuple[str, ...]
    solve: Callable[[str, str, float], str]
    # The module that it needs from the extra of its name.
    extra: str | None = None


def read_instance(file: str, model: str) -> DataSet:
    from hardcheck.formats.datafile import read_data
    from hardcheck.formats.reading import Choices

    return read_data(file, model, Choices()).data


def _fit(network: Hypothesis) -> str:
    return f"{YES}\n{json.dumps(network.to_json())}"


def _assignment(literals: Iterable[int]) -> str:
    return f"{YES}\nv {' '.join(map(str, literals))} 0"


def _hardcheck(file: str, model: str, seconds: float) -> str:
    from hardcheck.training.trainer import train_here

    result = train_here(read_instance(file, model), parse_model(model), timeout=seconds)
    if not result.certified:
        return UNKNOWN
    return _fit(result.network) if result.answer == "fits" and result.network else NO


def _gradient(file: str, model: str, seconds: float) -> str:
    """Descent can only find a fit, and that counts once it is checked exactly."""
    from hardcheck.training.gradient import descend

    data = read_instance(file, model)
    network = descend(data, parse_model(model), seconds)
    return _fit(network) if network and network.fits(data) else UNKNOWN


def _z3(file: str, model: str, seconds: float) -> str:
    import z3

    solver = z3.Solver()
    solver.from_file(file)
    answer = solver.check()
    return f"{YES}\n{solver.model().sexpr()}" if answer == z3.sat else NO if answer == z3.unsat else UNKNOWN


def _highs(file: str, model: str, seconds: float) -> str:
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    if solver.readModel(file) == highspy.HighsStatus.kError:
        raise ValueError(f"HiGHS cannot read {file}")
    solver.run()
    status = highspy.HighsModelStatus
    # The objective is 0, so the program is never unbounded.
    answers = {status.kOptimal: YES, status.kInfeasible: NO, status.kUnboundedOrInfeasible: NO}
    return answers.get(solver.getModelStatus(), UNKNOWN)


def _cadical(file: str, model: str, seconds: float) -> str:
    from pysat.formula import CNF
    from pysat.solvers import Cadical195

    with Cadical195(bootstrap_with=CNF(from_file=file).clauses) as solver:
        return _assignment(solver.get_model()) if solver.solve() else NO


def _cryptominisat(file: str, model: str, seconds: float) -> str:
    from pycryptosat import Solver
    from pysat.formula import CNF

    solver = Solver(threads=1)
    solver.add_clauses(CNF(from_file=file).clauses)
    satisfiable, values = solver.solve()
    if not satisfiable:
        return UNKNOWN if satisfiable is None else NO
    return _assignment(variable if value else -variable for variable, value in enumerate(values) if variable)


_DATA = ("libsvm", "csv", "npz")
BUILTINS = {
    "hardcheck": Builtin(_DATA, _hardcheck),
    "z3": Builtin(("smt2",), _z3),
    "highs": Builtin(("mps", "lp"), _highs),
    "gradient": Builtin(_DATA, _gradient),
    "cadical": Builtin(("cnf",), _cadical),
    "cryptominisat": Builtin(("cnf",), _cryptominisat, extra="pycryptosat"),
}


def main(name: str, file: str, model: str, seconds: str) -> None:
    print(BUILTINS[name].solve(file, model, float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
