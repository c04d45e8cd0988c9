"""Not-all-equal SAT reduces to Set-Splitting, for clauses of any width.

The elements are the 2n literals. The sets are each pair {x, not x}, and each clause. A literal's colour is its value.

Size: n variables and m clauses give 2n elements and n + m sets.
Edge cases: an empty clause becomes the empty set and a clause of one literal a singleton, and both sides are NO.
With no clauses only the pairs remain, and they can be split.
"""

from hardcheck import ClauseGadget, Reduction, ite

GADGET = ClauseGadget(
    not_all_equal=True,
    block=2,
    block_sets=[(0, 1)],
    positive=0,
    negative=1,
    block_colors=lambda value: [ite(value, 1, 0), ite(value, 0, 1)],
    value=lambda block, shared: block[0] == 1,
)

CLAIMS = [
    Reduction.from_gadget(
        "nae-sat-to-set-splitting",
        GADGET,
        statement="Each clause can have a true and a false literal iff the clauses and pairs {x, not x} can be split",
    )
]
