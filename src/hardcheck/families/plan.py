"""What one `generate` command asks for: its instances, their names and their answers."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from hardcheck.kernel.evidence import number_text

from .family import Answer, Request

# Fewer seeds than this can be tried one by one.
_GUESSABLE = 2**64


class Item(NamedTuple):
    """One instance to make."""

    name: str
    request: Request
    number: int
    blind: bool

    @property
    def files(self) -> dict[str, str]:
        return {kind: f"{self.name}.{kind}" for kind in self.request.formats}

    @property
    def certificate(self) -> str | None:
        return f"{self.name}.certificate.json" if self.request.model else None

    @property
    def file_names(self) -> list[str]:
        return [*self.files.values(), *filter(None, [self.certificate])]


@dataclass(frozen=True)
class Plan:
    """`count` instances of each size, each with one of the `answers`. In all else they are like `first`."""

    first: Request
    sizes: tuple[int, ...]
    answers: tuple[Answer | None, ...]
    count: int
    blind: bool

    def requests(self) -> Iterator[Request]:
        return (replace(self.first, size=size, answer=answer) for size in self.sizes for answer in self.answers)

    def items(self) -> list[Item]:
        """The tag keeps apart the names of different commands. It leaves out what only adds instances or files."""
        tag = sha256(shlex.join(self._options()).encode()).hexdigest()[:8]
        items = []
        for size in self.sizes:
            requests = [replace(self.first, size=size, answer=answer) for answer in self.answers]
            for number in range(self.count):
                request = requests[0].random(number, "answer").choice(requests)
                items.append(Item(f"{request.family.name}-{size}-{tag}-{number:04}", request, number, self.blind))
        return items

    @property
    def command(self) -> str:
        """The command line in one spelling, less what changes no byte: the folders, jobs and time limit."""
        words = ["hardcheck", "generate", self.first.family.name, "--size", ",".join(map(str, self.sizes))]
        return shlex.join(
            [*words, "--count", str(self.count), "--format", ",".join(self.first.formats), *self._options()]
        )

    def _options(self) -> list[str]:
        first, words = self.first, []
        if first.answer:
            words += ["--answer", "mixed" if len(self.answers) > 1 else first.answer, "--model", str(first.model)]
        words += ["--seed", str(first.seed), *["--disguise"] * first.disguise, *["--blind", "KEY"] * self.blind]
        for name, value in sorted(first.settings.items()):
            words += ["--set", f"{name}={value if isinstance(value, str) else number_text(value)}"]
        return words

    def caveats(self) -> tuple[str, ...]:
        """How these instances are easier, or their answers less secret, than a user might think."""
        found = [self.first.family.caveat(request) for request in self.requests()]
        if self.blind and self.first.seed < _GUESSABLE:
            found.append("Whoever guesses this --seed can make the key again. Leave it out to draw a secret one.")
        return tuple(dict.fromkeys(filter(None, found)))
