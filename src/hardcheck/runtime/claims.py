"""What a Python module may list in `CLAIMS`."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Protocol, runtime_checkable

from .results import CheckResult, jsonable

Kind = Literal["identity", "reduction", "bound"]
Expectation = Literal["proved", "refuted", "undefined", "checked"]


@dataclass(frozen=True)
class Effort:
    """How hard a claim should try. Its worker is killed soon after `seconds`."""

    seconds: float
    thorough: bool = False


@runtime_checkable
class Checkable(Protocol):
    """Anything that `verify` can run."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def expect(self) -> Expectation: ...
    @property
    def timeout(self) -> float | None: ...
    def run(self, effort: Effort) -> CheckResult: ...


@dataclass(frozen=True)
class Claim:
    """A finite computation, for what the statement language cannot say.

    `search` goes through `scope` and returns a counterexample as {name: value}, or None if it finds none.
    The verdict is `refuted` or `checked`, never `proved`.

    >>> Claim("small-squares", "n^2 >= n", scope="n <= 9",
    ...       search=lambda: next(({"n": n} for n in range(10) if n * n < n), None)).expect
    'checked'
    """

    name: str
    statement: str
    _: KW_ONLY
    scope: str
    search: Callable[[], Mapping[str, object] | None]
    kind: Kind = "identity"
    expect: Expectation = "checked"
    trusted: tuple[str, ...] = ()
    timeout: float | None = None

    def run(self, effort: Effort) -> CheckResult:
        found = self.search()
        trusted = ("the claim's own Python code", *self.trusted)
        if found is None:
            return CheckResult("checked", self.statement, self.scope, trusted=trusted)
        if not isinstance(found, Mapping):
            raise TypeError(f"search must return a counterexample as a dict, or None; it returned {found!r}")
        return CheckResult("refuted", self.statement, "one point", trusted=trusted, counterexample=jsonable(found))
