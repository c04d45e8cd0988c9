"""Proves a TermGadget's embedding for every DNF, by an induction for each of the combinator's three loops.

An input is fixed, so a literal, a clause, a term and a formula each stand for one truth value.
"""

from .proving.goals import Unproved
from .smt import Solver
from .symbols import Value, all_of, any_of, bind, implies, leaves, negation, substitute, variable
from .terms import TermGadget, additions_of


def prove_terms(gadget: TermGadget, solver: Solver) -> tuple[str, ...]:
    """The outline. Raises Unproved."""

    def show(claim: str, condition: Value) -> None:
        if solver.find(negation(condition)) is not None:
            raise Unproved(f"it is not shown that {claim}")

    additions_of(gadget).probe()
    literal = variable("literal", int)
    additions = additions_of(gadget)(literal)
    if any(gadget.start) or any(len(addition) > 1 for addition in additions):
        raise Unproved("a clause may get more literals than there are terms")
    own = all_of(abs(added) == abs(literal) for added in leaves(additions))
    show("`additions` uses only the literal and its negation", own)

    holds, clause, term, old, new = (variable(name, bool) for name in ("holds", "clause", "term", "old", "new"))

    def prove(claim: str, state: list[Value], start: list[Value], after: list[Value], invariant: Value) -> None:
        show(f"{claim} (start)", substitute(invariant, bind(state, start)))
        show(f"{claim} (step)", implies(invariant & (literal != 0), substitute(invariant, bind(state, after))))

    copies = all_of(clause | any_of((added == literal) == holds for added in addition) for addition in additions)
    over_literals = [term & holds, new & copies]
    prove("a clause's copies say: it or the term", [term, new], [True, True], over_literals, new == (clause | term))
    # Each step below uses what the induction before it has shown.
    over_clauses = [old & clause, new & (clause | term)]
    prove("the new clauses say: the old or the term", [old, new], [True, True], over_clauses, new == (old | term))
    dnf, cnf = variable("dnf", bool), variable("cnf", bool)
    over_terms = [dnf | term, cnf | term]
    prove("the clauses equal the terms", [dnf, cnf], [False, not gadget.start], over_terms, dnf == cnf)

    return (
        "by induction over a term's literals, over the clauses, and over the terms, the CNF equals the DNF",
        "each term adds at most one literal to a clause",
    )
