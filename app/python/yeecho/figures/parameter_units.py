"""The units of a config's parameters, as far as its formulas imply them."""

import ast
from collections import Counter
from typing import Any

import numpy as np

# A unit is its powers of m, T, eV and s. In an equation, these names stand for those four.
BASE = ("[m]", "[T]", "[eV]", "[s]")
RESULTS = {
    "density_m3": {"[m]": -3},
    "magnetic_field_t": {"[T]": 1},
    "temperature_ev": {"[eV]": 1},
    "collision_rate_per_s": {"[s]": -1},
    "displacement_m": {"[m]": 1},
}
VARIABLES = {"x": {"[m]": 1}, "y": {"[m]": 1}, "t": {"[s]": 1}, "psi_n": {}, "pi": {}}
NAMES = {
    (0, 0, 0, 0): "",
    (1, 0, 0, 0): "m",
    (-1, 0, 0, 0): "m⁻¹",
    (-3, 0, 0, 0): "m⁻³",
    (-4, 0, 0, 0): "m⁻⁴",
    (0, 1, 0, 0): "T",
    (0, 0, 1, 0): "eV",
    (-1, 0, 1, 0): "eV/m",
    (0, 0, 0, -1): "s⁻¹",
}
KEEP_THEIR_UNIT = {"min", "max", "abs", "hypot", "mod"}
PURE_NUMBERS = (0.5, 1, 2)

Powers = Counter[str]


def _product(a: Powers, b: Powers, power: Any) -> Powers:
    product = a.copy()
    product.update({name: power * own for name, own in b.items()})
    return product


def _powers(node: ast.expr, equations: list[Powers], is_term: bool = False) -> Powers:
    """The unit of an expression, in those of the unknowns. Each equation sums to no unit."""

    def alike(*terms: ast.expr) -> Powers:
        first, *others = (_powers(term, equations, True) for term in terms)
        equations.extend(_product(first, other, -1) for other in others)
        return first

    match node:
        case ast.Name(name):
            return Counter(VARIABLES.get(name, {name: 1}))
        case ast.Constant(value) if value in PURE_NUMBERS and not is_term:
            return Counter()
        case ast.UnaryOp(_, operand):
            return _powers(operand, equations, is_term)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return alike(left, right)
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            power = 1 if isinstance(operator, ast.Mult) else -1
            return _product(_powers(left, equations), _powers(right, equations), power)
        case ast.BinOp(left, ast.Pow(), ast.Constant(exponent)):
            return _product(Counter(), _powers(left, equations), exponent)
        case ast.Call(ast.Name(name), arguments) if name in KEEP_THEIR_UNIT:
            return alike(*arguments)
        case ast.Call(ast.Name(name), arguments) if name not in ("sqrt", "pow", "sign", "atan2"):
            equations.extend(_powers(argument, equations) for argument in arguments)
            return Counter()
    return Counter({ast.dump(node, include_attributes=True): 1})  # Any other unit is unknown.


def parameter_units(config: dict[str, Any]) -> dict[str, str]:
    """The unit of each parameter that has a certain one, by its name in lower case."""
    equations: list[Powers] = []
    for key, value in config["plasma"].items():
        for formula in value.values() if isinstance(value, dict) else [value]:
            if key.lower() not in RESULTS or not isinstance(formula, str):
                continue
            try:
                tree = ast.parse(formula.lower().replace("^", "**").strip(), mode="eval")
            except SyntaxError:  # Such as a condition.
                continue
            result = Counter(RESULTS[key.lower()])
            equations.append(_product(_powers(tree.body, equations), result, -1))
    unknowns = sorted(set().union(*equations) - set(BASE))
    if not unknowns:
        return {}
    matrix, given = (
        np.array([[row[name] for name in names] for row in equations], float)
        for names in (unknowns, BASE)
    )
    inverse = np.linalg.pinv(matrix)
    powers = np.round(-inverse @ given)
    certain = np.isclose(np.diag(inverse @ matrix), 1)
    is_consistent = np.allclose(matrix @ inverse @ given, given)
    return {
        name: NAMES[tuple(own)]
        for name, own, is_certain in zip(unknowns, powers.astype(int), certain, strict=True)
        if name.isidentifier() and is_certain and is_consistent and tuple(own) in NAMES
    }
