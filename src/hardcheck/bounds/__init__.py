"""Exponents, lower bounds, query oracles, and algorithms to try against the bounds.

Names resolve on first use, so that importing the package loads neither NumPy nor FLINT.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .algorithms import kernel_ridge, noisy_descent, recover_support
    from .descent import descent_steps, descent_success
    from .emulation import emulate
    from .finite import DetectionProblem, FiniteClass
    from .low_degree import clique_norm, single_index_norm, wigner_norm
    from .oracles import Oracle
    from .svm import kernel_svm
    from .values import Bound, Interval

__all__ = [
    "Bound",
    "DetectionProblem",
    "FiniteClass",
    "Interval",
    "Oracle",
    "clique_norm",
    "descent_steps",
    "descent_success",
    "emulate",
    "kernel_ridge",
    "kernel_svm",
    "noisy_descent",
    "recover_support",
    "single_index_norm",
    "wigner_norm",
]

_MODULES = {
    "algorithms": "kernel_ridge noisy_descent recover_support",
    "descent": "descent_steps descent_success",
    "emulation": "emulate",
    "finite": "DetectionProblem FiniteClass",
    "low_degree": "clique_norm single_index_norm wigner_norm",
    "oracles": "Oracle",
    "svm": "kernel_svm",
    "values": "Bound Interval",
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
