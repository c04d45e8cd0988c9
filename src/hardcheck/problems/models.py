"""The classes of hypotheses that can be trained."""

from dataclasses import dataclass

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.learning.checker import OUTER_CLASSES
from hardcheck.kernel.learning.data import Data, sign_columns
from hardcheck.kernel.learning.hypotheses import MAX_SIZE, read_model
from hardcheck.runtime.errors import InputError

MODELS = "halfspace, intersection:K, 3-node, dnf:K, cnf:K, parity or relu:K"


@dataclass(frozen=True)
class Model:
    """A family and its K: the number of planes, terms or hidden units, or the width of a clause."""

    family: str
    size: int

    def __str__(self) -> str:
        return self.family if self.family in ("halfspace", "3-node", "parity") else f"{self.family}:{self.size}"

    @property
    def threshold(self) -> bool:
        """Whether it is a network of sign units."""
        return self.family in OUTER_CLASSES

    @property
    def inner_classes(self) -> tuple[int, ...]:
        """For a network of sign units: the classes that may lie in the intersection of its halfspaces."""
        return tuple(-outer for outer in OUTER_CLASSES[self.family])

    @property
    def boolean(self) -> bool:
        return self.family in ("dnf", "cnf", "parity")


def parse_model(text: str) -> Model:
    """Read a model's name, in any letter case.

    >>> parse_model("DNF:3")
    Model(family='dnf', size=3)
    """
    try:
        return Model(*read_model("".join(str(text).lower().split())))
    except Rejected:
        raise InputError(f"unknown model {text!r}: use {MODELS}, with K from 1 to {MAX_SIZE}") from None


def check_task(model: Model, data: Data, minimize: bool) -> None:
    """Refuse what cannot be asked of a model."""
    if minimize and model.family in ("cnf", "relu"):
        raise InputError(f"errors can be minimized for every model but cnf:K and relu:K, so not for {model}")
    if model.family != "relu" and not set(data.labels) <= {1, -1}:
        raise InputError(f"{model} needs the labels 1 and -1")
    if model.boolean:
        try:
            sign_columns(data)
        except Rejected as error:
            raise InputError(f"{model} needs columns of 0/1 or of -1/1, but {error}") from None
