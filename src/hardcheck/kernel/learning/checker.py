"""The entry points for training certificates, and for a bare network."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from math import lcm

from ..evidence import Certificate, Established, Json, Rejected, integer, number_text, require
from .bounds import check_tree, copies
from .cones import check_cones
from .data import Data, listed, odd_sets, read_data, row_bits, truth_sets, whole
from .hypotheses import belongs, model_of, outputs, read_model
from .listings import better_terms, check_information_sets
from .refutations import refute_cnf, refute_dnf, refute_dnf_core, refute_intersection, refute_parity, refute_relu

# The label of the class that lies outside the intersection. A sign unit computes every Boolean function of two inputs
# but XOR and its negation, so it has at most one cell of +1, or at most one of -1, or ignores an input. Each way, one
# of the 3-node network's two classes is an intersection of two halfspaces, open or closed.
OUTER_CLASSES = {"halfspace": (-1,), "intersection": (-1,), "3-node": (-1, 1)}


def check_training(certificate: Certificate) -> Established:
    model, claim = certificate["model"], certificate["claim"]
    family, size = read_model(model)
    data = read_data(certificate["data"])
    require(family == "relu" or set(data.labels) <= {1, -1}, "class labels must be 1 or -1")
    require(claim in ("fits", "no-fit", "optimum", "bound"), "unknown claim")
    if claim == "no-fit":
        _check_no_fit(whole(data), family, size, certificate["refutations"])
        return Established("no-fit", f"no {model} hypothesis fits {_describe(data)}", model=model, lower_bound=1)
    network = certificate["network"]
    require(belongs(network, family, size), f"the network is not of the model {model}")
    if claim == "fits":
        return _check_fit(network, data, model)

    errors, bound = integer(certificate["errors"]), integer(certificate["lower_bound"])
    made = sum(value != label for value, label in zip(outputs(network, data), data.labels, strict=True))
    require(made == errors, f"the number of errors is {made}, not the one stated")
    require(claim == "bound" or bound == errors, "an optimum needs a lower bound equal to its errors")
    for outer, proof in _sides(family, certificate["bounds"]):
        _check_bound(whole(data), family, size, outer, proof, bound)
    least = f"exactly {errors}" if claim == "optimum" else f"at least {number_text(bound)} and at most {errors}"
    summary = f"the fewest errors of any {model} hypothesis on {_describe(data)} are {least}"
    return Established(claim, summary, model=model, errors=errors, lower_bound=bound)


def check_network(network: Json, data: Data) -> Established:
    """Check that a network of any shape fits. The rejection names the first row that it gets wrong."""
    return _check_fit(network, data, model_of(network))


def is_about(certificate: Certificate, data: Data) -> bool:
    """Whether a training certificate, already replayed, holds these rows with these labels, in any order."""
    own, data = whole(read_data(certificate["data"])), whole(data)
    sides = [whole(side, lcm(own.denominator, data.denominator) // side.denominator) for side in (own, data)]
    first, second = ((d.dimension, d.denominator, Counter(zip(d.rows, d.labels, strict=True))) for d in sides)
    return first == second


def _check_fit(network: Json, data: Data, model: str) -> Established:
    for index, (value, label) in enumerate(zip(outputs(network, data), data.labels, strict=True), 1):
        if value != label:
            found = f"the network gives {number_text(value)}, and its label is {number_text(label)}"
            raise Rejected(f"row {index} is misclassified: {found}")
    return Established("fits", f"this {model} hypothesis fits {_describe(data)}", model=model, errors=0, lower_bound=0)


def _check_bound(data: Data, family: str, size: int, outer: int, proof: Json, bound: int) -> None:
    classes = row_bits([[int(label)] for label in data.labels if family not in OUTER_CLASSES])
    if "cones" in proof and size == 1 and family in OUTER_CLASSES:
        check_cones(data, proof, bound)
    elif "sets" in proof and family == "parity":
        check_information_sets([*row_bits(odd_sets(data)).values(), classes[-1]], len(data.rows), proof["sets"], bound)
    elif "listing" in proof and family == "dnf":
        true = row_bits(truth_sets(data))
        literals = [(s * (j + 1), true[j] if s > 0 else ~true[j]) for j in true for s in (1, -1)]
        require(all(f is None for f in better_terms(literals, classes[1], classes[-1], size, bound)), "a DNF is better")
    else:
        odd = odd_sets(data) if family == "parity" else []
        refute = {"dnf": partial(refute_dnf_core, data, size), "parity": partial(refute_parity, data, odd)}
        cores = map(refute.get(family, partial(refute_intersection, data, size, outer)), listed(proof["cores"]))
        check_tree(copies(data), list(cores), proof["tree"], bound)


def _check_no_fit(data: Data, family: str, size: int, proofs: Json) -> None:
    if family == "dnf":
        refute_dnf(data, size, proofs[0])
    elif family == "cnf":
        refute_cnf(data, size, proofs[0])
    elif family == "parity":
        refute_parity(data, odd_sets(data), proofs[0])
    elif family == "relu":
        refute_relu(data, size, proofs)
    else:
        for outer, proof in _sides(family, proofs):
            refute_intersection(data, size, outer, proof)


def _sides(family: str, proofs: Json) -> Iterable[tuple[int, Json]]:
    """Each class that may lie outside the intersection, with the proof for that case."""
    require(family not in ("cnf", "relu"), f"no such claim can be certified for {family}")
    classes = OUTER_CLASSES.get(family, (1,))
    require(len(listed(proofs)) == len(classes), "a proof is needed for each class that may be the intersection")
    return zip(classes, proofs, strict=True)


def _describe(data: Data) -> str:
    rows, columns = len(data.rows), data.dimension
    return f"the data ({rows} row{'s' * (rows != 1)}, {number_text(columns)} column{'s' * (columns != 1)})"
