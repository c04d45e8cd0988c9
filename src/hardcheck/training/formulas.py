"""Hypotheses written out for people to read."""

from collections.abc import Callable, Iterable, Sequence

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import Number
from hardcheck.problems.networks import CNF, DNF, Hypothesis, Network, Parity


def formula_lines(hypothesis: Hypothesis, names: Sequence[str] | None) -> list[str]:
    def name(column: int) -> str:
        if not names:
            return f"x{column + 1}"
        return names[column] if names[column].isidentifier() else f"[{names[column]}]"

    def group(literals: Iterable[int], word: str, empty: str) -> str:
        return f" {word} ".join(f"{'not ' * (literal < 0)}{name(abs(literal) - 1)}" for literal in literals) or empty

    def joined(groups: Sequence[str], word: str, empty: str) -> list[str]:
        return [f"{word if index else 'y =':>3} ({text})" for index, text in enumerate(groups)] or [f"y = {empty}"]

    if isinstance(hypothesis, DNF):
        return joined([group(term, "and", "true") for term in hypothesis.terms], "or", "false")
    if isinstance(hypothesis, CNF):
        return joined([group(clause, "or", "false") for clause in hypothesis.clauses], "and", "true")
    if isinstance(hypothesis, Parity):
        return [f"y = parity({', '.join(name(column - 1) for column in hypothesis.columns)})"]
    assert isinstance(hypothesis, Network)
    lines = []
    for depth, (weights, biases, activation) in enumerate(hypothesis.layers):
        for unit, (row, bias) in enumerate(zip(weights, biases, strict=True), 1):
            total = _affine(row, bias, (lambda column: f"h{column + 1}") if depth else name)
            target = "y" if depth == len(hypothesis.layers) - 1 else f"h{unit}"
            lines.append(f"{target} = {total if activation == 'identity' else f'{activation}({total})'}")
    return lines


def _affine(weights: Sequence[Number], bias: Number, name: Callable[[int], str]) -> str:
    terms = [(weight, name(column)) for column, weight in enumerate(weights) if weight]
    text = ""
    for weight, symbol in [*terms, (bias, "")] if bias or not terms else terms:
        size = "" if abs(weight) == 1 and symbol else number_text(weight).lstrip("-")
        sign = (" - " if weight < 0 else " + ") if text else "-" * (weight < 0)
        text += sign + "*".join(filter(None, (size, symbol)))
    return text
