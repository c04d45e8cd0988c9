"""SymPy's matrices, undefined functions and random variables, as parts of a statement."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from hardcheck.kernel.tree import Array, Expr, Integers, Map, Random, Reals, Space, Var
from hardcheck.runtime.errors import InputError

from .build import ONE, ZERO, add, call, integer_value, mul, shifted
from .vocabulary import DERIVED, function_named

if TYPE_CHECKING:
    from .symbolic import Converter

Basic = Any

_OF_MATRICES = {sympy.Transpose: "transpose", sympy.Inverse: "inverse", sympy.Trace: "trace", sympy.Identity: "eye"}
_LAWS = ("Normal", "Binomial", "Bernoulli", "Chi", "Uniform", "Poisson", "Exponential", "Rademacher")
_HIGHEST_POWER = 8


def converted(converter: Converter, node: Basic, depth: int) -> Expr | None:
    if isinstance(node, AppliedUndef | sympy.Indexed):
        return _applied(converter, node, depth)
    if str(type(node).__module__).startswith("sympy.stats"):
        return _random(converter, node, depth)
    return _matrix(converter, node, depth)


def _matrix(converter: Converter, node: Basic, depth: int) -> Expr | None:
    """A column stays a matrix of one column. SymPy counts rows and columns from 0."""
    if type(node) in _OF_MATRICES:
        return call(_OF_MATRICES[type(node)], *converter.each(node.args[:1], depth))
    if isinstance(node, sympy.MatrixSymbol):
        name = converter.name(node)
        converter.objects[name] = Array(name, Space(Reals(""), tuple(converter.each(node.shape, depth))))
        return Var(name)
    if isinstance(node, MatrixElement):
        matrix, *indices = converter.each(node.args, depth)
        return call("at", matrix, *(shifted(index, 1) for index in indices))
    if isinstance(node, sympy.MatAdd | sympy.MatMul):
        return (add if isinstance(node, sympy.MatAdd) else mul)(*converter.each(node.args, depth))
    if isinstance(node, sympy.MatPow):
        base, exponent = converter.each(node.args, depth)
        count = integer_value(exponent) or 0
        factor = base if count > 0 else call("inverse", base)
        return mul(*[factor] * abs(count)) if 0 < abs(count) <= _HIGHEST_POWER else None
    if isinstance(node, sympy.MatrixBase) and all(node.shape):
        return call("array", *(call("array", *converter.each(row, depth + 1)) for row in node.tolist()))
    return ZERO if isinstance(node, sympy.ZeroMatrix) else None


def _applied(converter: Converter, node: Basic, depth: int) -> Expr | None:
    """`f(x)` is any function of reals and `a[k]` any sequence. Their assumptions give the set of their values."""
    is_indexed = isinstance(node, sympy.Indexed)
    head, arguments = (node.base, node.indices) if is_indexed else (node.func, node.args)
    if function_named(head.name) or not arguments:
        return None
    name = converter.name(head)
    assumed = head.assumptions0 if is_indexed else dict(head.default_assumptions)
    source = Space(Integers("") if is_indexed else Reals(""))
    binding = Map(name, (source,) * len(arguments), Space(converter.values_of(name, assumed)))
    if converter.objects.setdefault(name, binding) != binding:
        raise InputError(f"{name} is used with different numbers of arguments")
    return call("apply", Var(name), *converter.each(arguments, depth))


def _random(converter: Converter, node: Basic, depth: int) -> Expr | None:
    from sympy import stats

    if isinstance(node, stats.Expectation) and len(node.args) == 1:
        return call("E", *converter.each(node.args, depth))
    if isinstance(node, stats.Probability) and len(node.args) == 1 and node.args[0].is_Relational:
        return call("E", call("indicator", converter.relation(node.args[0], depth + 2)))
    for kind, name in ((stats.Variance, "Var"), (stats.Covariance, "Cov")):
        if isinstance(node, kind) and len(node.args) == DERIVED[name][0]:
            return DERIVED[name][1](*converter.each(node.args, depth + 3))
    distribution = getattr(getattr(node, "pspace", None), "distribution", None)
    law = type(distribution).__name__.removesuffix("Distribution")
    if distribution is None or law not in _LAWS or not isinstance(node, stats.rv.RandomSymbol):
        return None
    arguments = distribution.args
    if law == "Bernoulli":
        law, arguments = "Binomial", (1, *arguments)
    if arguments[2:] not in ((), (1, 0)):
        return None
    name, parameters = converter.name(node), converter.each(arguments[:2], depth)
    if law != "Normal" or parameters[1] == ONE:
        converter.laws[name] = Random(name, law, tuple(parameters))
        return Var(name)
    converter.laws[name] = Random(name, law, (ZERO, ONE))  # SymPy's second parameter is the standard deviation.
    return add(*([] if parameters[0] == ZERO else parameters[:1]), mul(parameters[1], Var(name)))
