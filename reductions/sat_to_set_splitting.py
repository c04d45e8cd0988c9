"""SAT reduces to Set-Splitting, for clauses of any width.

The elements are the 2n literals and one more, F. The sets are each pair {x, not x}, and each clause with F added.
A literal is true when its colour differs from F's.

Size: n variables and m clauses give 2n + 1 elements and n + m sets.
Edge cases: an empty clause becomes {F}, which cannot be split. A clause of one literal becomes a pair. With no
clauses only the pairs remain, and they can be split.
"""

from hardcheck import ClauseGadget, Reduction, ite

GADGET = ClauseGadget(
    block=2,
    block_sets=[(0, 1)],
    positive=0,
    negative=1,
    shared_colors=[0],
    in_clauses=[0],
    block_colors=lambda value: [ite(value, 1, 0), ite(value, 0, 1)],
    value=lambda block, shared: block[0] != shared[0],
)

CLAIMS = [
    Reduction.from_gadget(
        "sat-to-set-splitting",
        GADGET,
        statement="A formula is satisfiable iff the pairs {x, not x} and its clauses, each with F added, can be split",
    )
]
