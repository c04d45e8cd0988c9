"""The built-in solvers. Each is a command like a user's, so all are timed and stopped in the same way.

    python -m hardcheck.families.solvers NAME FILE MODEL SECONDS

It is given one file that holds no answer, and prints a line as a SAT solver would.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from hardcheck.problems.data import DataSet
from hardcheck.problems.models import parse_model


@dataclass(frozen=True)
class Builtin:
    """`solve(file, model, seconds)` gives True, False or None. It reads the first of `formats` that is at hand."""

    formats: tuple[str, ...]
    solve: Callable[[str, str, float], bool | None]


def read_instance(file: str, model: str) -> DataSet:
    from hardcheck.formats.datafile import read_data
    from hardcheck.formats.reading import Choices

    return read_data(file, model, Choices()).data


def _hardcheck(file: str, model: str, seconds: float) -> bool | None:
    from hardcheck.training.trainer import train_here

    result = train_here(read_instance(file, model), parse_model(model), timeout=seconds)
    return result.answer == "fits" if result.certified else None


def _gradient(file: str, model: str, seconds: float) -> bool | None:
    """Descent can only find a fit, and that counts once it is checked exactly."""
    from hardcheck.training.gradient import descend

    data = read_instance(file, model)
    network = descend(data, parse_model(model), seconds)
    return True if network and network.fits(data) else None


def _z3(file: str, model: str, seconds: float) -> bool | None:
    import z3

    solver = z3.Solver()
    solver.from_file(file)
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def _highs(file: str, model: str, seconds: float) -> bool | None:
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    if solver.readModel(file) == highspy.HighsStatus.kError:
        raise ValueError(f"HiGHS cannot read {file}")
    solver.run()
    status = highspy.HighsModelStatus
    # The objective is 0, so the program is never unbounded.
    answers = {status.kOptimal: True, status.kInfeasible: False, status.kUnboundedOrInfeasible: False}
    return answers.get(solver.getModelStatus())


def _cadical(file: str, model: str, seconds: float) -> bool | None:
    from pysat.formula import CNF
    from pysat.solvers import Cadical195

    with Cadical195(bootstrap_with=CNF(from_file=file).clauses) as solver:
        return bool(solver.solve())


_DATA = ("libsvm", "csv", "npz")
BUILTINS = {
    "hardcheck": Builtin(_DATA, _hardcheck),
    "z3": Builtin(("smt2",), _z3),
    "highs": Builtin(("mps", "lp"), _highs),
    "gradient": Builtin(_DATA, _gradient),
    "cadical": Builtin(("cnf",), _cadical),
}


def main(name: str, file: str, model: str, seconds: str) -> None:
    answer = BUILTINS[name].solve(file, model, float(seconds))
    print({True: "s SATISFIABLE", False: "s UNSATISFIABLE", None: "s UNKNOWN"}[answer])


if __name__ == "__main__":
    main(*sys.argv[1:])
