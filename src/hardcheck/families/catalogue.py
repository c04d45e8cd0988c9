"""The families by name, and a user's options turned into a plan that one of them can meet."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from hardcheck.formats.problem import DATA_FORMATS, FORMATS, format_named
from hardcheck.problems.data import MAX_CELLS
from hardcheck.problems.models import Model, parse_model
from hardcheck.runtime.errors import InputError

from .coloring import COLORING, SET_SPLITTING
from .family import Answer, Family, Request
from .linear import LINEAR
from .plan import Plan
from .statistical import STATISTICAL
from .xor import XOR

FAMILIES = {family.name: family for family in (LINEAR, XOR, SET_SPLITTING, COLORING, *STATISTICAL)}
MAX_COUNT = 100_000
MAX_SEED = 2**128


def make_plan(
    name: str,
    size: int | Iterable[int],
    *,
    answer: str | None = None,
    model: str | None = None,
    seed: int = 0,
    count: int = 1,
    formats: str | Iterable[str] = "csv",
    disguise: bool = False,
    parameters: Mapping[str, object] | None = None,
    blind: bool = False,
) -> Plan:
    """Raises InputError, before any work, unless the family can write what is asked."""
    family = FAMILIES.get(str(name).strip().lower().replace("_", "-").replace("colouring", "coloring"))
    if family is None:
        raise InputError(f"unknown family {name!r}: use {', '.join(FAMILIES)}")
    chosen = _formats(formats)
    answers: tuple[Answer | None, ...] = (None,)
    if family.models:
        answers = _answers(answer, blind)
    else:
        _refuse_certified_options(family, answer, model, disguise, chosen)
    given = size if isinstance(size, Iterable) and not isinstance(size, str | bytes) else [size]
    if not (sizes := sorted({_whole(each, "--size", 1, MAX_CELLS) for each in given})):
        raise InputError("--size needs at least one size")
    if len(sizes) * _whole(count, "--count", 1, MAX_COUNT) > MAX_COUNT:
        raise InputError(f"{len(sizes)} sizes of {count:,} instances each pass the limit of {MAX_COUNT:,}")
    first = Request(
        family,
        sizes[0],
        answers[0],
        _model(family, model, disguise) if family.models else None,
        _whole(seed, "--seed", 0, MAX_SEED),
        chosen,
        bool(disguise),
        {key: _setting(family, key, value) for key, value in (parameters or {}).items()},
        alike=blind or len(answers) > 1,
    )
    plan = Plan(first, tuple(sizes), answers, int(count), blind)
    for request in plan.requests():
        family.check(request)
    return plan


def _whole(value: object, flag: str, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{flag} must be a whole number from {least} to the limit of {most:,}, not {value!r}")
    return int(value)


def _formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    names = formats.replace(",", " ").split() if isinstance(formats, str) else formats
    if not (chosen := set(map(format_named, names))):
        raise InputError(f"--format needs at least one of {', '.join(FORMATS)}")
    return tuple(name for name in FORMATS if name in chosen)


def _answers(answer: str | None, blind: bool) -> tuple[Answer, ...]:
    match ("mixed" if blind else "yes") if answer is None else str(answer).strip().lower():
        case "yes":
            return ("yes",)
        case "no":
            return ("no",)
        case "mixed":
            return "yes", "no"
    raise InputError(f"--answer must be yes, no or mixed, not {answer!r}")


def _model(family: Family, text: str | None, disguise: bool) -> Model:
    model = parse_model("3-node" if text is None else text)
    if not family.offers(model):
        raise InputError(f"no reduction takes {family.name} to {model}; it offers {', '.join(family.models)}")
    if disguise and not model.threshold:
        raise InputError(f"--disguise needs 3-node or intersection:K: an affine map would spoil the bits of {model}")
    return model


def _refuse_certified_options(
    family: Family, answer: str | None, model: str | None, disguise: bool, formats: Iterable[str]
) -> None:
    given = [flag for flag, value in {"--answer": answer, "--model": model, "--disguise": disguise}.items() if value]
    if given:
        raise InputError(f"{family.name} is a statistical family, with a planted truth: it takes no {given[0]}")
    for name in formats:
        if name not in DATA_FORMATS:
            raise InputError(f"{family.name} has no model, so it has no {name} form; use {', '.join(DATA_FORMATS)}")


def _setting(family: Family, name: str, value: object) -> Any:
    for parameter in family.parameters:
        if parameter.name == name:
            try:
                return parameter.read(str(value).strip())
            except InputError as error:
                raise InputError(f"--set {name}: {error}") from None
    known = ", ".join(parameter.name for parameter in family.parameters)
    raise InputError(f"{family.name} has no parameter {name!r}; it has {known or 'none'}")
