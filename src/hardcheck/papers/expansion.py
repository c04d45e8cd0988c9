"""A whole document as one list of tokens: its files are read in order, and its macros are written out."""

import os
from collections.abc import Sequence
from pathlib import Path

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.text import read_text

from .macros import DEFINING, NO_VALUE, TRUE, Macro, read_definition
from .tokens import COMMENT, FAULT, Stream, Token, text_of, tokenize
from .vocabulary import DISPLAYS, HEADINGS, REFERENCES, commands, words

MAX_BYTES = 5 * 10**6
MAX_FILES = 2_000
MAX_TOKENS = 2 * 10**6
# For one call of a macro, with all the calls that it makes.
MAX_DEPTH, MAX_WRITTEN = 200, 100_000

_INCLUDING = commands(
    "input include subfile InputIfFileExists import subimport usepackage RequirePackage documentclass"
)
# Style files redefine these for their looks, in terms of TeX's insides.
_KEPT = {*HEADINGS, *REFERENCES, *DEFINING, *_INCLUDING, *commands("begin end label [ ] ( ) \\ left right item par")}
_KEPT |= commands("frac sqrt tag text paragraph subsubsection maketitle caption footnote cite proof endproof")
_KEPT |= commands("tiny scriptsize footnotesize small normalsize large Large")
_KEPT_ENVIRONMENTS = DISPLAYS | words("document proof")
_CONDITIONALS = commands("if ifx ifnum ifdim ifcase ifodd ifcat ifdefined ifcsname ifmmode ifvmode ifhmode ifpdf")


class Expansion:
    """`tokens` is the result. `\\begin{name}` and `\\end{name}` are one token each."""

    def __init__(self, main: Path, root: Path | None = None) -> None:
        self.folder = main.absolute().parent
        self.roots = [os.path.realpath(folder) for folder in (self.folder, root) if folder]
        self.macros: dict[str, Macro] = {}
        self.flags = {"\\iftrue": True, "\\iffalse": False}
        # The title of each environment that `\newtheorem` made.
        self.theorems: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.paths: list[Path] = []
        self.warnings: list[str] = []
        self.tokens: list[Token] = []
        self._stream = Stream()
        self._open: list[str] = []
        self._hidden: list[dict[str, Macro]] = []
        self._bytes = self._total = self._written = 0
        self._call = Token("")
        self._read(main, main.name)
        self._run()

    def warn(self, token: Token, message: str) -> None:
        if not token.file.endswith(".cls"):  # A class is not the author's, and is mostly TeX's insides.
            self.warnings.append(f"{token.place}: {message}")

    def _read(self, path: Path, name: str) -> None:
        self._bytes += path.stat().st_size if path.is_file() else 0
        text = read_text(path) if self._bytes <= MAX_BYTES else ""
        if max(self._bytes, len(text)) > MAX_BYTES or len(self.paths) >= MAX_FILES:
            raise InputError(f"{name}: the document passes the limit of 5 MB, or of {MAX_FILES:,} files")
        self.texts[name] = text
        self.paths.append(path)
        self._open.append(name)
        self._stream.push([*tokenize(text, name), Token(" ", name), Token(_END_OF_FILE, name)])

    def _include(self, token: Token) -> None:
        stream, command = self._stream, token.text
        stream.optional()
        if stream.peek() == "{":
            given = self._plain(stream.argument())
        else:
            given = ""
            while stream and len(stream.pending[-1].text) == 1 and stream.pending[-1].text not in " }":
                given += stream.pop().text
        given = os.path.join(given, stream.name()) if command.endswith("import") else given
        suffix = ".cls" if command == "\\documentclass" else ".sty" if command.endswith("ackage") else ".tex"
        for name in reversed(given.split(",")) if suffix == ".sty" else [given]:
            name = name.strip().strip('"')
            folders = (self.folder, (self.folder / token.file).parent)
            options = [folder / each for folder in folders for each in (name + suffix, name)[: 1 + (suffix == ".tex")]]
            inside = [path for path in options if self._may_read(path)]
            if path := next(filter(os.path.isfile, inside), None):
                self._follow(token, path, once=suffix != ".tex")
            elif options[0] not in inside:
                self.warn(token, f"{name} is outside the document's folder and is not read; --root DIR allows it")
            elif suffix == ".tex":
                self.warn(token, f"{name} is missing")

    def _may_read(self, path: Path) -> bool:
        return "\0" not in str(path) and any(Path(os.path.realpath(path)).is_relative_to(root) for root in self.roots)

    def _follow(self, token: Token, path: Path, once: bool) -> None:
        name = Path(os.path.relpath(path, self.folder)).as_posix()
        if once and name in self.texts:
            return
        if name in self._open:
            return self.warn(token, f"{name} includes itself, and is read once")
        try:
            self._read(path, name)
        except InputError as error:
            if self._bytes > MAX_BYTES or len(self.paths) >= MAX_FILES:
                raise
            self.warn(token, str(error))

    def _plain(self, tokens: Sequence[Token]) -> str:
        """A name, which may be spelled with macros that take nothing."""
        for _ in range(4):
            bodies = (self.macros[each.text].body if each.text in self.macros else [each] for each in tokens[:300])
            tokens = [token for body in bodies for token in body]
        return "".join(token.text for token in tokens).strip()

    def _define(self, name: str, macro: Macro, local: bool = True) -> None:
        if name in _KEPT or name.partition(" ")[2].rstrip("*") in _KEPT_ENVIRONMENTS:
            return
        if local and self._hidden and name in self.macros:
            self._hidden[-1].setdefault(name, self.macros[name])
        self.macros[name] = macro

    def _expand(self, token: Token, name: str, after: Sequence[Token] = ()) -> None:
        macro = self.macros[name]
        if macro.primitive:
            self.tokens += [token.saying(each.text) for each in macro.body]
            return
        if not token.depth:
            self._call, self._written = token, 0
        written = macro.called(token, self._stream)
        self._written += len(written) + 1
        self._total += len(written) + 1
        if self._total > MAX_TOKENS:
            raise InputError(f"{token.place}: the document's macros pass the limit of {MAX_TOKENS:,} tokens")
        if token.depth < MAX_DEPTH and self._written < MAX_WRITTEN:
            return self._stream.push([*written, *after])
        called = name.split()[-1] if self._call.text in ("\\begin", "\\end") else self._call.text
        cause = f"the macro {called} never ends, or passes the limit on expansion, and was cut off"
        self.warn(self._call, cause)
        fault = Macro([Token(FAULT + cause)], primitive=True)
        self.macros |= dict.fromkeys({name, self._call.text} & self.macros.keys(), fault)
        while self._stream and self._stream.pending[-1].depth:
            self._stream.pop()
        while self.tokens and self.tokens[-1].depth and self.tokens[-1].start == self._call.start:
            self.tokens.pop()
        self.tokens.append(self._call.saying(FAULT + cause))

    def _skip_branch(self, *ends: str) -> None:
        depth = 0
        while self._stream and self._stream.pending[-1].text != _END_OF_FILE:
            text = self._stream.pop().text
            if not depth and text in ends:
                return
            depth += (text in self.flags or text in _CONDITIONALS) - (text == "\\fi")

    def _holds(self, command: str) -> bool:
        """A test that only TeX could make is taken to hold."""
        if command == "\\ifdefined":
            return self._stream.name() in self.macros
        if command == "\\ifx":
            first, second = (self._stream.pop().text for _ in range(2))
            return self._plain([Token(first)]) == self._plain([Token(second)]) or (
                "undefined" in first + second and not {first, second} & self.macros.keys()
            )
        return self.flags.get(command, True)

    def _choose(self, command: str) -> None:
        """`\\IfValueTF` and its like, whose names end with the branches that they have."""
        given = text_of(self._stream.argument())
        test = command.rstrip("TF")
        holds = given == TRUE if "Boolean" in test else (given == NO_VALUE) == ("NoValue" in test)
        branches = {letter: self._stream.argument() for letter in command[len(test) :]}
        self._stream.push(branches.get("T" if holds else "F", []))

    def _environment(self, token: Token) -> None:
        name = self._plain(self._stream.argument())
        end = max(token.end, self._stream.pending[-1].start if self._stream and not token.depth else 0)
        mark, macro = token._replace(text=f"{token.text}{{{name}}}", end=end), f"{token.text[1:]} {name}"
        if name == "document" and token.text == "\\end" and len(self._open) == 1:
            self._stream.pending.clear()
        elif token.text == "\\begin":
            self._keep(mark)
            if macro in self.macros:
                self._expand(token, macro)
        elif macro in self.macros:
            self._expand(token, macro, [mark])
        else:
            self._keep(mark)

    def _keep(self, token: Token) -> None:
        """After the preamble, a group or an environment gives back the macros that were redefined in it."""
        text = token.text
        if text == "\\begin{document}" or (self._hidden and (text == "{" or text.startswith("\\begin{"))):
            self._hidden.append({})
        elif len(self._hidden) > 1 and (text == "}" or text.startswith("\\end{")):
            self.macros |= self._hidden.pop()
        self.tokens.append(token)

    def _comment(self, token: Token) -> None:
        """A comment may use the author's macros. Its tokens follow it, up to an empty comment."""
        self.tokens.append(token.saying(COMMENT + "("))
        inner = (token.saying(each.text) for each in tokenize(token.text[len(COMMENT) :]))
        self._stream.push([*inner, token.saying(_END_OF_COMMENT)])

    def _run(self) -> None:
        stream = self._stream
        while stream.pending:
            token = stream.pending.pop()
            text = token.text
            if len(text) == 1 and text not in "{}":
                self.tokens.append(token)
            elif text in self.macros:
                self._expand(token, text)
            elif not self._obey(token):
                self._keep(token)

    def _obey(self, token: Token) -> bool:
        """Whether the token is a command about files, macros or branches. If so, it is carried out."""
        stream, text = self._stream, token.text
        if text in DEFINING:
            for name, macro in read_definition(text, stream):
                if not (text.lower().startswith("\\provide") and name in self.macros):
                    self._define(name, macro, local=text not in ("\\gdef", "\\xdef"))
        elif text in ("\\begin", "\\end"):
            self._environment(token)
        elif text in _INCLUDING:
            self._include(token)
        elif text == "\\let":
            name, _, other = stream.name(), stream.accept("="), stream.name()
            self._define(name, self.macros.get(other) or Macro([Token(other)], primitive=other not in _KEPT))
        elif text == "\\newtheorem":
            stream.accept("*")
            name, _ = stream.name(), stream.optional()
            self.theorems[name] = self._plain(stream.argument())
        elif text == "\\newif":
            self.flags[stream.name()] = False
        elif text.endswith(("true", "false")) and (flag := "\\if" + text[1 : -4 - text.endswith("se")]) in self.flags:
            self.flags[flag] = text.endswith("true")
        elif text in self.flags or text in _CONDITIONALS:
            if not self._holds(text):
                self._skip_branch("\\else", "\\fi")
        elif text == "\\else":
            self._skip_branch("\\fi")
        elif text.rstrip("TF") in ("\\IfBoolean", "\\IfValue", "\\IfNoValue"):
            self._choose(text)
        elif text in ("\\@ifstar", "\\@ifnextchar"):
            wanted = "*" if text == "\\@ifstar" else stream.name()
            yes, no = stream.argument(), stream.argument()
            stream.push(yes if (stream.accept("*") if text == "\\@ifstar" else stream.peek() == wanted) else no)
        elif text == "\\csname":
            stream.push([token.saying("\\" + self._plain(stream.until("\\endcsname")))])
        elif text == "\\expandafter":
            first = stream.pop()
            if stream.peek() == "\\csname":
                self._obey(stream.pop())
            stream.push([first])
        elif text == "\\endinput":
            while stream and stream.pending[-1].text != _END_OF_FILE:
                stream.pop()
        elif text == _END_OF_FILE:
            self._open = self._open[: self._open.index(token.file)] if token.file in self._open else self._open
        elif text == _END_OF_COMMENT:
            self.tokens.append(token.saying(COMMENT + ")"))
        elif text.startswith(COMMENT):
            self._comment(token)
        else:
            return text == "\\fi"
        return True


_END_OF_FILE, _END_OF_COMMENT = "%end", "%end of comment"
