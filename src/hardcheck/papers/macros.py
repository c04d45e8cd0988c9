"""The ways in which authors define macros, and what a call of one is replaced by."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .tokens import Stream, Token, text_of, tokenize

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


@dataclass(frozen=True)
class Parameter:
    """With a `default` it is optional, in square brackets. A `flag` is a token that may be there, such as a star."""

    default: Sequence[Token] | None = None
    delimiter: tuple[str, ...] = ()
    flag: str = ""

    def read(self, stream: Stream) -> Sequence[Token]:
        if self.flag:
            return [Token(TRUE if stream.accept(self.flag) else FALSE)]
        if self.default is not None:
            given = stream.optional()
            return self.default if given is None else given
        return stream.until(*self.delimiter) if self.delimiter else stream.argument()


@dataclass(frozen=True)
class Macro:
    """`prefix` must follow the name. The body of a `primitive` is a command of LaTeX's own, and is not expanded."""

    body: Sequence[Token]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    primitive: bool = False

    def called(self, call: Token, stream: Stream) -> list[Token]:
        """Takes the arguments from `stream`. They keep their own places."""
        before = stream.pending[-_LOOK_AHEAD:] if self.parameters else []
        count = len(stream.pending)
        for text in self.prefix:
            stream.accept(text)
        arguments = [parameter.read(stream) for parameter in self.parameters]
        taken = before[max(len(before) - (count - len(stream.pending)), 0) :]
        end = max([call.end, *(token.end for token in taken if token.file == call.file)])
        place = (call.file, call.line, call.start, end, call.depth + 1)
        written: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in "123456789":
                index = int(token.text) - 1
                if index < len(arguments):
                    own = arguments[index] is not self.parameters[index].default
                    written += [each if own and each.file else Token(each.text, *place) for each in arguments[index]]
            else:
                written.append(Token(token.text, *place))
        return written


_LOOK_AHEAD = 400
_PLAIN = Parameter()
_SIZED = (Parameter(flag="*"), Parameter(default=()))
Defined = Iterator[tuple[str, Macro]]


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """`[2][default]`."""
    count = text_of(stream.optional() or ()).strip()
    default = stream.optional()
    parameters = [_PLAIN] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    return (Parameter(default), *parameters[1:]) if parameters else ()


def _specified(stream: Stream) -> tuple[Parameter, ...]:
    """The arguments of `\\NewDocumentCommand`, such as `s O{2} m`."""
    letters, parameters = Stream(stream.argument()), []
    while letters.peek():
        match letters.pop().text:
            case "m":
                parameters.append(_PLAIN)
            case "o":
                parameters.append(Parameter([Token(NO_VALUE)]))
            case "O":
                parameters.append(Parameter(letters.argument()))
            case "s":
                parameters.append(Parameter(flag="*"))
            case "t":
                parameters.append(Parameter(flag=letters.name()))
    return tuple(parameters)


def _command(stream: Stream) -> Defined:
    stream.accept("*")
    name, parameters = stream.name(), _counted(stream)
    yield name, Macro(stream.argument(), parameters)


def _document_command(stream: Stream) -> Defined:
    name, parameters = stream.name(), _specified(stream)
    yield name, Macro(stream.argument(), parameters)


def _def(stream: Stream) -> Defined:
    name = stream.name()
    prefix, *parts = " ".join(token.text for token in stream.until("{")).split("#")
    parameters = tuple(Parameter(delimiter=tuple(part.split()[1:])) for part in parts)
    yield name, Macro(stream.until("}"), parameters, tuple(prefix.split()))


def _operator(stream: Stream) -> Defined:
    stream.accept("*")
    yield stream.name(), Macro([Token("\\operatorname"), Token("{"), *stream.argument(), Token("}")])


def _delimiter(stream: Stream, extended: bool = False) -> Defined:
    name = stream.name()
    parameters = _counted(stream) if extended else (_PLAIN,)
    left, right = stream.argument(), stream.argument()
    body = stream.argument() if extended else tokenize("#1")
    # The star and the size come first, so the author's parameters move up by two.
    moved = [
        Token(str(int(token.text) + 2)) if at and body[at - 1].text == "#" and token.text in "1234567" else token
        for at, token in enumerate(body)
    ]
    yield name, Macro([Token("\\left"), *left, *moved, Token("\\right"), *right], (*_SIZED, *parameters))


def _environment(stream: Stream, specified: bool = False) -> Defined:
    stream.accept("*")
    name = stream.name()
    parameters = _specified(stream) if specified else _counted(stream)
    yield f"begin {name}", Macro(stream.argument(), parameters)
    yield f"end {name}", Macro(stream.argument())


def read_definition(command: str, stream: Stream) -> Defined:
    """The macros that one of DEFINING makes. An environment is two, `begin NAME` and `end NAME`."""
    if command.endswith("nvironment"):
        return _environment(stream, "Document" in command)
    if "Delimiter" in command:
        return _delimiter(stream, command.endswith("X"))
    if command.endswith("def"):
        return _def(stream)
    return (_operator if "Operator" in command else _document_command if "Document" in command else _command)(stream)


DEFINING = frozenset(
    r"""\newcommand \renewcommand \providecommand \DeclareRobustCommand \newrobustcmd \renewrobustcmd \def \gdef \edef
    \xdef \DeclareMathOperator \DeclarePairedDelimiter \DeclarePairedDelimiterX \newenvironment \renewenvironment
    \NewDocumentCommand \RenewDocumentCommand \DeclareDocumentCommand \ProvideDocumentCommand
    \NewDocumentEnvironment \RenewDocumentEnvironment""".split()  # noqa: SIM905
)
