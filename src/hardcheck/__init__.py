"""Machine-check the mathematics of why learning is hard.

Names resolve on first use, so that `hardcheck.kernel` runs with no third-party package installed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    # The commands, and what they return and raise.
    "analyze": "api.analyze",
    "certify": "api.certify",
    "check": "api.check",
    "generate": "api.generate",
    "paper": "api.paper",
    "reduce": "api.reduce",
    "simulate": "api.simulate",
    "solve": "api.solve",
    "train": "api.train",
    "verify": "api.verify",
    "AnalyzeResult": "bounds.result",
    "CertifyResult": "api.certify",
    "CheckResult": "runtime.results",
    "ClaimResult": "suite.entries",
    "GenerateResult": "families.generation",
    "PaperResult": "papers.results",
    "ReduceResult": "api.reduce",
    "SimulateResult": "simulations.result",
    "SolveResult": "reducing.solving",
    "StepResult": "papers.results",
    "TrainResult": "training.result",
    "VerifyResult": "suite.entries",
    "InputError": "runtime.errors",
    "ExactClassifier": "api.estimator",
    # What the author of a claim or a reduction needs.
    "Claim": "runtime.claims",
    "ClauseGadget": "reducing.clauses",
    "Coloring": "problems.hypergraphs",
    "DataSet": "problems.data",
    "Embedding": "reducing.embedding",
    "Formula": "problems.formulas",
    "Hypergraph": "problems.hypergraphs",
    "Problem": "problems.problem",
    "Reduction": "reducing.reduction",
    "RowGadget": "reducing.rows",
    "Satisfiability": "problems.formulas",
    "TermGadget": "reducing.terms",
    "Training": "problems.training",
    "ite": "reducing.symbols",
    "Budgeted": "reducing.traced.problems",
    "Clique": "reducing.traced.problems",
    "FewErrors": "reducing.traced.problems",
    "HittingSet": "reducing.traced.problems",
    "Hypotheses": "reducing.traced.predicate",
    "IndependentSet": "reducing.traced.problems",
    "Predicate": "reducing.traced.predicate",
    "SetCover": "reducing.traced.problems",
    "ThreeSatisfiability": "reducing.traced.problems",
    "VertexCover": "reducing.traced.problems",
    "every": "reducing.traced.sets",
    "first": "reducing.traced.sets",
    "implies": "reducing.symbols",
    "product": "reducing.traced.sets",
    "some": "reducing.traced.sets",
    "total": "reducing.traced.sets",
    "union": "reducing.traced.sets",
}

__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    from .api.analyze import analyze as analyze
    from .api.certify import CertifyResult as CertifyResult
    from .api.certify import certify as certify
    from .api.check import check as check
    from .api.estimator import ExactClassifier as ExactClassifier
    from .api.generate import generate as generate
    from .api.paper import paper as paper
    from .api.reduce import ReduceResult as ReduceResult
    from .api.reduce import reduce as reduce
    from .api.simulate import simulate as simulate
    from .api.solve import solve as solve
    from .api.train import train as train
    from .api.verify import verify as verify
    from .bounds.result import AnalyzeResult as AnalyzeResult
    from .families.generation import GenerateResult as GenerateResult
    from .papers.results import PaperResult as PaperResult
    from .papers.results import StepResult as StepResult
    from .problems.data import DataSet as DataSet
    from .problems.formulas import Formula as Formula
    from .problems.formulas import Satisfiability as Satisfiability
    from .problems.hypergraphs import Coloring as Coloring
    from .problems.hypergraphs import Hypergraph as Hypergraph
    from .problems.problem import Problem as Problem
    from .problems.training import Training as Training
    from .reducing.clauses import ClauseGadget as ClauseGadget
    from .reducing.embedding import Embedding as Embedding
    from .reducing.reduction import Reduction as Reduction
    from .reducing.rows import RowGadget as RowGadget
    from .reducing.solving import SolveResult as SolveResult
    from .reducing.symbols import implies as implies
    from .reducing.symbols import ite as ite
    from .reducing.terms import TermGadget as TermGadget
    from .reducing.traced.predicate import Hypotheses as Hypotheses
    from .reducing.traced.predicate import Predicate as Predicate
    from .reducing.traced.problems import Budgeted as Budgeted
    from .reducing.traced.problems import Clique as Clique
    from .reducing.traced.problems import FewErrors as FewErrors
    from .reducing.traced.problems import HittingSet as HittingSet
    from .reducing.traced.problems import IndependentSet as IndependentSet
    from .reducing.traced.problems import SetCover as SetCover
    from .reducing.traced.problems import ThreeSatisfiability as ThreeSatisfiability
    from .reducing.traced.problems import VertexCover as VertexCover
    from .reducing.traced.sets import every as every
    from .reducing.traced.sets import first as first
    from .reducing.traced.sets import product as product
    from .reducing.traced.sets import some as some
    from .reducing.traced.sets import total as total
    from .reducing.traced.sets import union as union
    from .runtime.claims import Claim as Claim
    from .runtime.errors import InputError as InputError
    from .runtime.results import CheckResult as CheckResult
    from .simulations.result import SimulateResult as SimulateResult
    from .suite.entries import ClaimResult as ClaimResult
    from .suite.entries import VerifyResult as VerifyResult
    from .training.result import TrainResult as TrainResult
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hardcheck' has no attribute {name!r}")
        return getattr(import_module(f"hardcheck.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
