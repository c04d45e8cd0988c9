"""Reads the plain statement language."""

import re
import sys
from collections.abc import Collection, Mapping
from fractions import Fraction

from hardcheck.kernel import tree
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.tree import Binding, Call, Expr, Relation, Statement
from hardcheck.kernel.wellformed import validate
from hardcheck.runtime.errors import InputError

Definitions = Mapping[str, object]
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]\w*|\.\.|\*\*|[<>!]=|\S", re.ASCII)


class _Parser:
    def __init__(self, text: str) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        self.text, self.at = text, 0
        self.tokens = [(match.group(), match.start()) for match in _TOKEN.finditer(text)] + [("", len(text))]

    def error(self, cause: str) -> InputError:
        return InputError(f"{cause}\n  {self.text}\n  {' ' * self.tokens[self.at][1]}^")

    def take(self, *texts: str) -> str:
        text = self.tokens[self.at][0]
        if text not in texts:
            return ""
        self.at += 1
        return text

    def need(self, *texts: str) -> str:
        if not (text := self.take(*texts)):
            raise self.error(f"expected {' or '.join(texts)}")
        return text

    def end(self) -> None:
        if self.tokens[self.at][0]:
            raise self.error("unexpected text")

    def relation(self) -> Relation:
        left = self.sum()
        return Relation(self.need(*tree.RELATIONS), left, self.sum())

    def sum(self) -> Expr:
        terms = [self.signed()]
        while sign := self.take("+", "-"):
            terms.append(self.signed() if sign == "+" else Call("neg", (self.signed(),)))
        return Call("add", tuple(terms)) if len(terms) > 1 else terms[0]

    def signed(self) -> Expr:
        if self.take("-"):
            return Call("neg", (self.signed(),))
        factors = [self.power()]
        while True:
            operator = self.take("*", "/")
            if operator == "*":
                factors.append(self.power())
                continue
            product = Call("mul", tuple(factors)) if len(factors) > 1 else factors[0]
            if not operator:
                return product
            factors = [Call("div", (product, self.power()))]

    def power(self) -> Expr:
        if self.take("-"):
            return Call("neg", (self.power(),))
        base = self.atom()
        if self.take("!"):
            base = Call("factorial", (base,))
        return Call("pow", (base, self.power())) if self.take("^", "**") else base

    def listed(self) -> tuple[Expr, ...]:
        items = [self.sum()]
        while self.take(","):
            items.append(self.sum())
        return tuple(items)

    def atom(self) -> Expr:
        text = self.tokens[self.at][0]
        if self.take("("):
            inner = self.sum()
            self.need(")")
            return inner
        if not text.isalnum() and not re.match(r"\w", text):
            raise self.error("expected an expression")
        self.at += 1
        if text[0].isdigit():
            return tree.Num(Fraction(text))
        if not self.take("("):
            return Call(text) if text in ("pi", "oo") else tree.Var(text)
        node: Expr
        if text in tree.BINDERS:
            body = self.sum()
            self.need(",")
            self.need("(")
            variable, lower, upper = self.listed()
            self.need(")")
            assert isinstance(variable, tree.Var)
            node = tree.Binder(text, body, variable.name, lower, upper)
        elif text == "indicator":
            node = Call(text, (self.relation(),))
        else:
            node = Call("He" if text == "hermite_prob" else text, self.listed())
        self.need(")")
        return node

    def binding(self) -> Binding:
        name = self.tokens[self.at][0]
        if not name or self.tokens[self.at + 1][0] not in ("in", "~"):
            return self.relation()
        self.at += 1
        if self.need("in", "~") == "~":
            law = self.atom()
            assert isinstance(law, Call)
            return tree.Random(name, law.function, law.args)
        if letter := self.take("R", "Z"):
            return tree.Reals(name) if letter == "R" else tree.Integers(name)
        if self.take("{"):
            values = self.listed()
            self.need("}")
            return tree.OneOf(name, values)
        start = self.at
        if opening := self.take("(", "["):
            low = self.sum()
            if self.take(","):
                high = self.sum()
                ends = None if low == tree.MINUS_INFINITY else low, None if high == tree.INFINITY else high
                return tree.Reals(name, *ends, opening == "[", self.need(")", "]") == "]")
            self.at = start
        lower = None if self.tokens[self.at][0] == ".." else self.sum()
        self.need("..")
        return tree.Integers(name, lower, None if self.tokens[self.at][0] in (",", "") else self.sum())


def read_statement(text: str, definitions: Definitions | None = None) -> Statement:
    parser = _Parser(text)
    relation, bindings = parser.relation(), []
    if parser.take("for"):
        bindings.append(parser.binding())
        while parser.take(","):
            bindings.append(parser.binding())
    parser.end()
    statement = Statement(relation, tuple(bindings))
    try:
        validate(statement)
    except Rejected as error:
        raise InputError(str(error)) from None
    return statement


def read_expression(
    text: str, variables: Collection[str] | None = None, definitions: Definitions | None = None
) -> Expr:
    parser = _Parser(text)
    expression = parser.sum()
    parser.end()
    if variables is not None and (unbound := tree.free_variables(expression) - set(variables)):
        raise InputError(f"{min(unbound)} is not bound")
    return expression
