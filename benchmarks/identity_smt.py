"""Puts a link to Z3 or cvc5, as SMT-LIB."""

import itertools
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from identity_peers import Opinion, UntoldError, bounds, opinion, rate

from hardcheck.kernel import tree
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Expr,
    Integers,
    OneOf,
    Reals,
    Relation,
    Statement,
)
from hardcheck.language.build import ZERO, call, subtract


class Value(NamedTuple):
    """Terms of the sort Real: the sizes, and the entry at some indices."""

    shape: tuple[str, ...]
    at: Callable[..., str]


def number(text: str) -> Value:
    return Value((), lambda *_: text)


def form(head: str, *parts: str) -> str:
    return f"({head} {' '.join(parts)})" if parts else head


class Script:
    """A link as SMT-LIB. Sums are recursive functions, arrays are functions of indices, and limits are quantifiers.

    It has no integrals, infinite sums, functions of vectors, inverses, or laws but those on two points.
    """

    def __init__(self, solver: str) -> None:
        self.solver, self.lines, self.serial = solver, list[str](), itertools.count()
        self.names: dict[str, Any] = {}
        # The variables of the quantifiers and sums around the present place, with their sorts.
        self.bound: list[tuple[str, str]] = []

    def of(self, link: Statement) -> str:
        for binding in link.bindings:
            facts = self.binding(binding, declare=True)
            self.lines += (form("assert", fact) for fact in facts)
        denial = form("assert", form("not", self.claim(link)))
        return "\n".join(["(set-logic ALL)", *self.lines, denial, "(check-sat)"])

    def fresh(self, whole: bool = False) -> tuple[tuple[str, str], str]:
        name = f"v{next(self.serial)}"
        return (name, "Int" if whole else "Real"), form("to_real", name) if whole else name

    def quantified(self, word: str, body: Callable[..., str], *wholes: bool) -> str:
        variables = [self.fresh(whole) for whole in wholes]
        self.bound += (variable for variable, _ in variables)
        text = body(*(term for _, term in variables))
        del self.bound[len(self.bound) - len(variables) :]
        return form(word, f"({' '.join(form(*variable) for variable, _ in variables)})", text) if wholes else text

    def each(self, shape: tuple[str, ...], fact: Callable[..., str]) -> str:
        def guarded(*at: str) -> str:
            return form(
                "=>", form("and true", *(f"(<= 1.0 {i} {n})" for i, n in zip(at, shape, strict=True))), fact(*at)
            )

        return self.quantified("forall", guarded, *[True] * len(shape)) if shape else fact()

    def inside(self, where: Integers | Reals | OneOf | None, x: str) -> str:
        if where is None or isinstance(where, OneOf):
            return form("or false", *(f"(= {x} {self.term(v)})" for v in where.values)) if where else f"(>= {x} 0.0)"
        whole = [f"(is_int {x})"] * (isinstance(where, Integers) and not x.startswith("(to_real"))
        return form("and true", "true", *whole, *(form(c.op, x, self.term(c.right)) for c in bounds(where, "")))

    def binding(self, x: tree.Binding, declare: bool = False) -> list[str]:
        if isinstance(x, tree.Condition):
            return [self.condition(x)]
        if isinstance(x, tree.Random) and x.law in ("Rademacher", "Bernoulli") and not x.copies:
            self.names[x.name] = x
            return []
        if isinstance(x, Integers | Reals | OneOf):
            variable, term = self.fresh(isinstance(x, Integers))
            if declare:
                self.lines.append(form("declare-const", *variable))
            else:
                self.bound.append(variable)
            self.names[x.name] = number(term)
            return [self.inside(x, term)]
        if isinstance(x, tree.Array) and not declare and x.space.entries and len(x.space.shape) == 1:
            self.bound.append((name := self.fresh()[0][0], "(Array Real Real)"))
            self.names[x.name] = v = Value((self.term(x.space.shape[0]),), lambda i: form("select", name, i))
            return (
                []
                if x.space.entries == Reals("")
                else [self.each(v.shape, lambda i: self.inside(x.space.entries, v.at(i)))]
            )
        if not declare or not isinstance(x, tree.Array | tree.Map) or any(s.shape for s in getattr(x, "sources", ())):
            raise UntoldError
        space, count = (x.space, 0) if isinstance(x, tree.Array) else (x.target, len(x.sources))
        name, shape = self.fresh()[0][0], tuple(map(self.term, space.shape))
        self.lines.append(f"(declare-fun {name} ({'Real ' * (count + len(shape))}) Real)")

        def function(*args: str) -> Value:
            return Value(shape, lambda *at: form(name, *args, *at[: len(shape)]))

        def member(*args: str) -> str:
            return self.each(shape, lambda *at: self.inside(space.entries, function(*args).at(*at)))

        self.names[x.name] = function if count else function()
        facts = [] if space.entries == Reals("") else [self.quantified("forall", member, *[False] * count)]
        return facts + [f"(= {self.fold('+', '1.0', shape[0], function().at)} 1.0)" for _ in shape if not space.entries]

    def fold(self, op: str, lower: str, upper: str, body: Callable[[str], str]) -> str:
        (name, _), outer = self.fresh()[0], list(self.bound)
        variable, k = self.fresh(True)
        self.bound.append(variable)
        before = form(name, *(each for each, _ in outer), f"(- {variable[0]} 1)")
        step = f"(ite (< {k} {lower}) {'0.0' if op == '+' else '1.0'} ({op} {before} {body(k)}))"
        self.lines.append(f"(define-fun-rec {name} ({' '.join(form(*each) for each in self.bound)}) Real {step})")
        self.bound.pop()
        return form(name, *(each for each, _ in outer), f"(to_int {upper})")

    def claim(self, link: Statement) -> str:
        relation = link.relation
        if link.approach:
            order, error, scale = rate(link)
            sides = {"=": call("abs", error), "<=": error, ">=": call("neg", error)}[relation.op], call("abs", scale)

            def within(c: str) -> str:
                above, below = (f"(<= {self.term(a)} (* {c} {self.term(b)}))" for a, b in (sides, sides[::-1]))
                return {"Theta": f"(and {above} {below})", "Omega": below}.get(order, above)

            return self.near(link.approach, within, every=order == "o")
        if isinstance(limit := relation.left, tree.Limit) and relation.op == "=" and relation.right != INFINITY:
            gap = call("abs", subtract(limit.body, relation.right))
            return self.near(limit.approach, lambda c: f"(<= {self.term(gap)} {c})", every=True)
        return self.condition(relation)

    def near(self, approach: tree.Approach, fact: Callable[[str], str], every: bool) -> str:
        def at(c: str, radius: str, x: str) -> str:
            self.names[approach.variable] = number(x)
            if approach.point in (INFINITY, MINUS_INFINITY):
                return f"(=> (> {x if approach.point == INFINITY else form('-', x)} {radius}) {fact(c)})"
            gap = f"(- {x} {self.term(approach.point)})"
            distance = {0: f"(abs {gap})", 1: gap, -1: f"(- {gap})"}[approach.side]
            return f"(=> (< 0.0 {distance} {radius}) {fact(c)})"

        def eventually(c: str) -> str:
            def beyond(radius: str) -> str:
                return f"(and (> {radius} 0.0) {self.quantified('forall', lambda x: at(c, radius, x), approach.whole)})"

            return f"({'=>' if every else 'and'} (> {c} 0.0) {self.quantified('exists', beyond, False)})"

        return self.quantified("forall" if every else "exists", eventually, False)

    def condition(self, node: Expr) -> str:
        match node:
            case Relation(op, left, right) if op in tree.RELATIONS:
                a, b = self.value(left), self.value(right)
                holds = self.each(a.shape or b.shape, lambda *at: form(op.strip("!"), a.at(*at), b.at(*at)))
                return form("not", holds) if op == "!=" else holds
            case tree.Ranged("all" | "any" as kind, body, bindings):
                depth = len(self.bound)
                guard = form("and true", *(fact for each in bindings for fact in self.binding(each)))
                text = form("=>" if kind == "all" else "and", guard, self.condition(body))
                variables, self.bound[depth:] = self.bound[depth:], []
                return f"({'forall' if kind == 'all' else 'exists'} ({' '.join(form(*x) for x in variables)}) {text})"
            case Call("symmetric", (matrix,)):
                return self.condition(Relation("=", matrix, call("transpose", matrix)))
            case Call("psd", (matrix,)):
                self.names["%size"], z = number(self.value(matrix).shape[0]), tree.Var("%z")
                positive = Relation(">=", call("dot", z, call("mul", matrix, z)), ZERO)
                vector = tree.Array(z.name, tree.Space(Reals(""), (tree.Var("%size"),)))
                parts = call("symmetric", matrix), tree.Ranged("all", positive, (vector,))
                return form("and", *map(self.condition, parts))
        raise UntoldError

    def term(self, node: Expr) -> str:
        return self.value(node).at()

    def value(self, node: Expr) -> Value:
        match node:
            case tree.Num(value):
                return number(f"(/ {value.numerator}.0 {value.denominator}.0)")
            case tree.Var(name) if isinstance(self.names[name], Value):
                return self.names[name]
            case Binder("Sum" | "Product" as kind, body, name, lower, upper):

                def summand(k: str) -> Value:
                    self.names[name] = number(k)
                    return self.value(body)

                op, ends = "+" if kind == "Sum" else "*", (self.term(lower), self.term(upper))
                return Value(summand("1.0").shape, lambda *at: self.fold(op, *ends, lambda k: summand(k).at(*at)))
            case Call("indicator", (condition,)):
                return number(f"(ite {self.condition(condition)} 1.0 0.0)")
            case Call("apply", (tree.Var(name), *args)):
                return self.names[name](*map(self.term, args))
            case Call("E", (body,)):
                return self.mean(body)
            case Call("pow", (base, tree.Num(n))) if n.denominator == 1:
                return number(form("* 1.0 1.0", *[self.term(base)] * int(n)))
            case Call("pow", (base, exponent)):
                return number(self.power(self.term(base), self.term(exponent)))
            case Call(name, args):
                return self.call(name, [self.value(each) for each in args])
        raise UntoldError

    def mean(self, body: Expr) -> Value:
        law = next((x for x in map(self.names.get, tree.free_variables(body)) if isinstance(x, tree.Random)), None)
        if law is None:
            return self.value(body)
        p, terms = self.term(law.parameters[0]) if law.parameters else "0.5", []
        for mass, x in ((p, "1.0"), (f"(- 1.0 {p})", "0.0" if law.parameters else "(- 1.0)")):
            self.names[law.name] = number(x)
            terms.append(form("*", mass, self.mean(body).at()))
        self.names[law.name] = law
        return number(form("+", *terms))

    def power(self, base: str, exponent: str) -> str:
        """cvc5 has no real exponent, and its exponential serves for a positive base only."""
        if self.solver == "Z3":
            return form("^", base, exponent)
        whole = self.fold("*", "1.0", exponent, lambda _: base)
        return f"(ite (> {base} 0.0) (exp (* {exponent} {self.logarithm(base)})) {whole})"

    def exponential(self, x: str) -> str:
        return form("^ euler" if self.solver == "Z3" else "exp", x)

    def logarithm(self, x: str) -> str:
        declaration = "(declare-fun ln (Real) Real)"
        self.lines[:0] = [declaration] * (declaration not in self.lines)
        inverts = f"(=> (> {x} 0.0) (= {self.exponential(f'(ln {x})')} {x}))"
        closed = f"(forall ({' '.join(form(*each) for each in self.bound)}) {inverts})" if self.bound else inverts
        self.lines.append(form("assert", closed))
        return f"(ln {x})"

    def dot(self, a: Value, b: Value) -> str:
        if not a.shape:
            return form("*", a.at(), b.at())
        return self.fold("+", "1.0", a.shape[0], lambda k: self.dot(self.row(a, k), self.row(b, k)))

    def row(self, a: Value, *indices: str) -> Value:
        return Value(a.shape[len(indices) :], lambda *at: a.at(*indices, *at))

    def times(self, a: Value, b: Value) -> Value:
        if not (a.shape and b.shape):
            return Value(a.shape or b.shape, lambda *at: form("*", a.at(*at), b.at(*at)))
        shape = (a.shape[0], *b.shape[1:])
        return Value(
            shape, lambda i, *j: self.fold("+", "1.0", a.shape[1], lambda k: f"(* {a.at(i, k)} {b.at(k, *j)})")
        )

    def call(self, name: str, args: list[Value]) -> Value:
        match name, args:
            case "add" | "neg" | "div", [first, *_]:
                op = {"add": "+", "neg": "-", "div": "/"}[name]
                return Value(first.shape, lambda *at: form(op, *(each.at(*at) for each in args)))
            case "mul", _:
                return reduce(self.times, args)
            case "at", [a, *indices]:
                return self.row(a, *(i.at() for i in indices))
            case "dot", [a, b]:
                return number(self.dot(a, b))
            case "norm" | "frobenius", [a]:
                return self.call("sqrt", [number(self.dot(a, a))])
            case "transpose", [a]:
                return Value(a.shape[::-1], lambda i, j: a.at(j, i))
            case "outer", [a, b]:
                return Value(a.shape + b.shape, lambda i, j: form("*", a.at(i), b.at(j)))
            case "trace", [a]:
                return number(self.fold("+", "1.0", a.shape[0], lambda k: a.at(k, k)))
            case "eye", [n]:
                return Value((n.at(), n.at()), lambda i, j: f"(ite (= {i} {j}) 1.0 0.0)")
        if any(each.shape for each in args):
            raise UntoldError
        return number(self.scalar(name, *(each.at() for each in args)))

    def scalar(self, name: str, x: str = "", *others: str) -> str:
        ours, y = self.solver == "Z3", others[0] if others else ""
        match name:
            case "max" | "min":
                return reduce(lambda a, b: f"(ite ({'>' if name == 'max' else '<'} {a} {b}) {a} {b})", others, x)
            case "exp" | "log":
                return self.exponential(x) if name == "exp" else self.logarithm(x)
            case "factorial" | "harmonic":
                op = "*" if name == "factorial" else "+"
                return self.fold(op, "1.0", x, lambda k: k if op == "*" else f"(/ 1.0 {k})")
            case "binomial":
                return f"(ite (< {y} 0.0) 0.0 {self.fold('*', '1.0', y, lambda k: f'(/ (+ {x} 1.0 (- {k})) {k})')})"
        known = {
            **{each: form(each, x) for each in ("abs", "sin", "cos", "tan")},
            **{each: form(each if ours else f"arc{each[1:]}", x) for each in ("asin", "acos", "atan")},
            "pi": "pi" if ours else "real.pi",
            "sqrt": f"(^ {x} 0.5)" if ours else f"(sqrt {x})",
            "tanh": f"(- 1.0 (/ 2.0 (+ 1.0 {self.exponential(f'(* 2.0 {x})')})))",
            "relu": f"(ite (> {x} 0.0) {x} 0.0)",
            "sign": f"(ite (> {x} 0.0) 1.0 (ite (< {x} 0.0) (- 1.0) 0.0))",
            "delta": f"(ite (= {x} {y}) 1.0 0.0)",
            "floor": f"(to_real (to_int {x}))",
            "ceiling": f"(- (to_real (to_int (- {x}))))",
            "Mod": f"(- {x} (* {y} (to_real (to_int (/ {x} {y})))))",
        }
        if name not in known:
            raise UntoldError
        return known[name]


def by_smt(solver: str, link: Statement, seconds: float) -> Opinion:
    """A model may rest on the solver's own value for x/0 or 0^0, so a wrong `sat` is not held against it."""
    script = Script(solver).of(link)
    if solver == "Z3":
        import z3

        z3.set_param("timeout", int(1000 * seconds))
        context = z3.Context()
        answer = z3.Z3_eval_smtlib2_string(context.ref(), script)
    else:
        import cvc5

        engine = cvc5.Solver(cvc5.TermManager())
        engine.setOption("nl-ext-tplanes", "true")
        engine.setOption("tlimit-per", str(int(1000 * seconds)))
        parser, answer = cvc5.InputParser(engine), ""
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "statement")
        while not (command := parser.nextCommand()).isNull():
            answer += command.invoke(engine, parser.getSymbolManager())
    if "error" in answer:
        raise ValueError(answer)
    return opinion({"unsat": True, "sat": False}.get(answer.strip()), False)
