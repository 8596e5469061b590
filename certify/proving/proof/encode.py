"""Writes the JSON form of docs/format.md, which `certify.kernel.decode` reads."""

import json
from collections.abc import Sequence
from typing import Any

from certify.kernel.claims import (
    Claim,
    Definition,
    Formula,
    Operation,
    Point,
    Polynomial,
    Ring,
    SparseTerms,
    Statement,
    Unreadable,
    written_terms,
)
from certify.kernel.decode import FORMAT
from certify.kernel.points import Enclosure, Witness
from certify.kernel.proofs import (
    Cases,
    Divide,
    Each,
    Empty,
    Identity,
    Lemma,
    Lemmas,
    Multiplier,
    Permutation,
    Proof,
    Split,
    Square,
    Symmetry,
)
from certify.kernel.values import NAME
from certify.proving.proof.building import steps_of

_DEEPEST_INDENT = 12
_ON_ONE_LINE = {"fact", "square", "relation", "sign", "operator"}
_one_line = json.JSONEncoder(check_circular=False).encode
_Facts = dict[int, dict[str, str]]  # by their `id`, since cells cite the same ones again and again


def encode(claim: Claim, proof: Proof, witness: Witness | None = None) -> dict[str, Any]:
    names = claim.ring.names()
    if len(set(filter(NAME.fullmatch, names))) < len(names):
        raise Unreadable("variables", f"these names cannot be stored: {names!s:.200}")
    conclusions = list(map(_statement, claim.conclusions))
    defined = names[len(claim.variables) :]
    return {
        "format": FORMAT,
        "version": 1 if fits_first_version(claim, proof, witness) else 2,
        "variables": list(claim.variables),
        **_if_any(integers=[name for name in names if name in claim.integers]),
        "constraints": list(map(_statement, claim.constraints)),
        **_if_any(assumed=list(map(_statement, claim.assumed))),
        "claim": conclusions if claim.further else conclusions[0],
        **_if_any(definitions=list(map(_definition, defined, claim.definitions))),
        **_witness(witness, claim.ring),
        "proof": _proof(proof, names, {}),
    }


def fits_first_version(claim: Claim, proof: Proof, witness: Witness | None = None) -> bool:
    """Such a certificate is written as version 1, which more checkers read."""

    def is_old(step: Proof) -> bool:
        match step:
            case Identity(over=()) | Split(kind="closed") | Empty() | Multiplier():
                return True
            case Lemmas(lemmas):
                return all(lemma.sign == ">=" and lemma.given is None for lemma in lemmas)
        return False

    statements = (*claim.constraints, claim.conclusion)
    return (
        not (claim.further or claim.definitions or claim.integers or isinstance(witness, Enclosure))
        and all(s.written is None and s.relation in ("<=", ">=", "=") for s in statements)
        and all(map(is_old, steps_of(proof)))
    )


def _if_any(**parts: Any) -> dict[str, Any]:
    return {key: part for key, part in parts.items() if part}


def dump_json(document: dict[str, Any]) -> str:
    """JSON with one polynomial, statement or factor to a line."""
    pieces: list[str] = []
    _layout(document, 0, pieces)
    return "".join([*pieces, "\n"])


def _layout(value: Any, depth: int, pieces: list[str]) -> None:
    is_object = isinstance(value, dict)
    margin = "\n" + " " * min(depth, _DEEPEST_INDENT)
    pieces.append("{" if is_object else "[")
    for index, (key, part) in enumerate(value.items() if is_object else enumerate(value)):
        label = f"{_one_line(key)}: " if is_object else ""
        pieces.append(f"{',' if index else ''}{margin} {label}")
        if _holds_parts(part):
            _layout(part, depth + 1, pieces)
        else:
            pieces.append(_one_line(part))
    pieces.append(margin + ("}" if is_object else "]"))


def _holds_parts(value: Any) -> bool:
    if isinstance(value, dict):
        if not _ON_ONE_LINE.isdisjoint(value):
            return False
        value = value.values()
    elif not isinstance(value, list):
        return False
    return not {dict, list}.isdisjoint(map(type, value))


def encode_point(point: Point, ring: Ring) -> dict[str, str]:
    return dict(zip(ring.names(), map(str, point), strict=True))


def _witness(witness: Witness | None, ring: Ring) -> dict[str, Any]:
    if not isinstance(witness, Enclosure):
        return {} if witness is None else {"witness": encode_point(witness, ring)}
    box = {"free": [ring.names()[i] for i in witness.free], "radius": str(witness.radius)}
    return {"witness": encode_point(witness.centre, ring), "enclosure": box}


def _formula(formula: Formula) -> Any:
    if isinstance(formula, Operation):
        return [formula.operator, *map(_formula, formula.operands)]
    return str(formula)


def _statement(statement: Statement) -> dict[str, Any]:
    if statement.written is None:
        left, right = written_terms(statement.left), written_terms(statement.right)
    else:
        left, right = map(_formula, statement.written)
    return {"left": left, "relation": statement.relation, "right": right}


def _definition(name: str, definition: Definition) -> dict[str, Any]:
    return {
        "name": name,
        "operator": definition.operator,
        "arguments": [written_terms(argument) for argument in definition.arguments],
        **_if_any(index=definition.index),
    }


def _permutations(permutations: Sequence[Permutation], names: Sequence[str]) -> list[Any]:
    return [{names[i]: names[j] for i, j in enumerate(p) if i != j} for p in permutations]


def _identity(identity: Identity, names: Sequence[str], facts: _Facts) -> dict[str, Any]:
    for factor in identity.factors:
        if not isinstance(factor, Square) and id(factor) not in facts:
            facts[id(factor)] = written_terms(factor)
    factors = {
        f"f{index}": {"square": written_terms(factor.base)}
        if isinstance(factor, Square)
        else {"fact": dict(facts[id(factor)])}
        for index, factor in enumerate(identity.factors, 1)
    }
    multiples = [
        {"equality": written_terms(m.equality), "times": written_terms(m.times)}
        for m in identity.multiples
    ]
    return {
        "rule": "identity",
        "factors": factors,
        "terms": _written_products(identity.terms),
        **_if_any(multiples=multiples, over=_permutations(identity.over, names)),
    }


def _written_products(terms: Polynomial | SparseTerms) -> dict[str, str]:
    if not isinstance(terms, tuple):
        return written_terms(terms)
    return {
        "*".join([f"f{i + 1}^{k}" if k > 1 else f"f{i + 1}" for i, k in powers]) or "1": str(weight)
        for powers, weight in terms
    }


def _lemma(lemma: Lemma, names: Sequence[str], facts: _Facts) -> dict[str, Any]:
    given = [{"polynomial": written_terms(p), "sign": sign} for p, sign in lemma.given or ()]
    return {
        "nonnegative": written_terms(lemma.nonnegative),
        **({} if lemma.given is None else {"given": given}),
        **({} if lemma.sign == ">=" else {"sign": lemma.sign}),
        **_if_any(over=_permutations(lemma.over, names)),
        "proof": _proof(lemma.proof, names, facts),
    }


def _proof(proof: Proof, names: Sequence[str], facts: _Facts) -> Any:
    def step(rule: str, keys: dict[str, Any], **parts: Proof) -> dict[str, Any]:
        return {
            "rule": rule,
            **keys,
            **{key: _proof(part, names, facts) for key, part in parts.items()},
        }

    match proof:
        case Identity():
            return _identity(proof, names, facts)
        case Split(form, nonnegative, nonpositive, kind):
            keys = {"form": written_terms(form), **({} if kind == "closed" else {"kind": kind})}
            return step("split", keys, nonnegative=nonnegative, nonpositive=nonpositive)
        case Cases(factors, parts):
            cases = [
                {"zero": written_terms(factor), "proof": _proof(part, names, facts)}
                for factor, part in zip(factors, parts, strict=True)
            ]
            return step("cases", {"cases": cases})
        case Lemmas(lemmas, then):
            return step(
                "lemmas", {"lemmas": [_lemma(lemma, names, facts) for lemma in lemmas]}, then=then
            )
        case Empty(contradiction):
            return step("empty", {}, proof=contradiction)
        case Multiplier(multiplier, point, nonnegative, product):
            inside = encode_point(point, multiplier.context())
            keys = {"multiplier": written_terms(multiplier), "point": inside}
            return step("multiplier", keys, nonnegative=nonnegative, product=product)
        case Divide(divisor, positive, product):
            keys = {"divisor": written_terms(divisor)}
            return step("divide", keys, positive=positive, product=product)
        case Symmetry(permutations, form, then):
            listed = _permutations(permutations, names)
            return step(
                "symmetry", {"permutations": listed, "form": written_terms(form)}, then=then
            )
        case Each(parts):
            steps = [_proof(part, names, facts) for part in parts]
            return steps if len(steps) > 1 else steps[0]
