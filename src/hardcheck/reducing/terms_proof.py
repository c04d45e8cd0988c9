"""Proves a TermGadget's embedding for every DNF, by an induction for each of the combinator's three loops.

An input is fixed, so a literal, a clause, a term and a formula each stand for one truth value.
"""

from .induction import Induction, Proof, Step, Unproved, show
from .smt import Solver
from .symbols import Value, all_of, any_of, leaves, variable
from .terms import TermGadget, additions_of


def prove_terms(gadget: TermGadget, solver: Solver) -> Proof:
    additions_of(gadget).probe()
    literal = variable("literal", int)
    additions = additions_of(gadget)(literal)
    if any(gadget.start) or any(len(addition) > 1 for addition in additions):
        raise Unproved("a clause may get more literals than there are terms")
    own = all_of(abs(added) == abs(literal) for added in leaves(additions))
    show(solver, "`additions` uses only the literal and its negation", own)

    holds, clause, term, old, new = (variable(name, bool) for name in ("holds", "clause", "term", "old", "new"))

    def prove(claim: str, state: list[Value], start: list[Value], step: Step, invariant: Value) -> None:
        Induction(claim=claim, state=state, start=start, steps=[step], candidates=[invariant], goal=invariant).prove(
            solver
        )

    copies = all_of(clause | any_of((added == literal) == holds for added in addition) for addition in additions)
    over_literals = Step(literal != 0, [term & holds, new & copies])
    prove("a clause's copies say: it or the term", [term, new], [True, True], over_literals, new == (clause | term))
    # Each step below uses what the induction before it has shown.
    over_clauses = Step(True, [old & clause, new & (clause | term)])
    prove("the new clauses say: the old or the term", [old, new], [True, True], over_clauses, new == (old | term))
    dnf, cnf = variable("dnf", bool), variable("cnf", bool)
    over_terms = Step(True, [dnf | term, cnf | term])
    prove("the clauses equal the terms", [dnf, cnf], [False, not gadget.start], over_terms, dnf == cnf)

    outline = (
        "by induction over a term's literals, over the clauses, and over the terms, the CNF equals the DNF",
        "each term adds at most one literal to a clause",
    )
    return Proof(outline, ("the TermGadget combinator, which builds the map and states the inductions",))
