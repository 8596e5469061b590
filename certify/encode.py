"""Writes the JSON form of docs/format.md, which `certify.kernel.decode` reads."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from certify.kernel.claims import Claim, Point, Polynomial, Ring, Statement
from certify.kernel.decode import FORMAT, VERSION
from certify.kernel.proofs import Empty, Identity, Lemmas, Multiplier, Proof, Split, Square

_DEEPEST_INDENT = 12


def encode(claim: Claim, proof: Proof, witness: Point | None = None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "variables": list(claim.ring.names()),
        "constraints": [_statement(constraint) for constraint in claim.constraints],
        "claim": _statement(claim.conclusion),
        **({} if witness is None else {"witness": encode_point(witness, claim.ring)}),
        "proof": _proof(proof),
    }


def dump_json(document: dict[str, Any]) -> str:
    """JSON with one polynomial, statement or factor to a line."""
    return "".join(_layout(document, 0)) + "\n"


def _layout(value: Any, depth: int) -> Iterator[str]:
    parts = list(value.values()) if isinstance(value, dict) else value
    if depth and not _holds_parts(value, parts):
        yield json.dumps(value)
        return
    is_object = isinstance(value, dict)
    labels = [f"{json.dumps(key)}: " for key in value] if is_object else [""] * len(parts)
    margin = "\n" + " " * min(depth, _DEEPEST_INDENT)
    yield "{" if is_object else "["
    for index, (label, part) in enumerate(zip(labels, parts, strict=True)):
        yield f"{',' if index else ''}{margin} {label}"
        yield "".join(_layout(part, depth + 1))
    yield margin + ("}" if is_object else "]")


def _holds_parts(value: Any, parts: Any) -> bool:
    if not isinstance(value, dict | list) or not {dict, list} & set(map(type, parts)):
        return False
    return isinstance(value, list) or not value.keys() & {"fact", "square", "relation"}


def encode_point(point: Point, ring: Ring) -> dict[str, str]:
    return dict(zip(ring.names(), map(str, point), strict=True))


def encode_polynomial(polynomial: Polynomial, names: Sequence[str] = ()) -> dict[str, str]:
    names = tuple(names or polynomial.context().names())
    monomials = [_monomial(names, exponents) for exponents in polynomial.monoms()]
    return dict(zip(monomials, map(str, polynomial.coeffs()), strict=True))


@lru_cache(maxsize=2**14)
def _monomial(names: tuple[str, ...], exponents: tuple[int, ...]) -> str:
    powers = zip(names, exponents, strict=True)
    return "*".join(name if k == 1 else f"{name}^{k}" for name, k in powers if k) or "1"


def _statement(statement: Statement) -> dict[str, Any]:
    return {
        "left": encode_polynomial(statement.left),
        "relation": statement.relation,
        "right": encode_polynomial(statement.right),
    }


def _identity(identity: Identity) -> dict[str, Any]:
    factors = {
        f"f{index}": {"square": encode_polynomial(factor.base)}
        if isinstance(factor, Square)
        else {"fact": encode_polynomial(factor)}
        for index, factor in enumerate(identity.factors, 1)
    }
    multiples = [
        {"equality": encode_polynomial(m.equality), "times": encode_polynomial(m.times)}
        for m in identity.multiples
    ]
    return {
        "rule": "identity",
        "factors": factors,
        "terms": encode_polynomial(identity.terms, tuple(factors)),
        **({"multiples": multiples} if multiples else {}),
    }


def _proof(proof: Proof) -> dict[str, Any]:
    match proof:
        case Identity():
            return _identity(proof)
        case Split(form, nonnegative, nonpositive):
            return {
                "rule": "split",
                "form": encode_polynomial(form),
                "nonnegative": _proof(nonnegative),
                "nonpositive": _proof(nonpositive),
            }
        case Lemmas(lemmas, then):
            listed = [
                {"nonnegative": encode_polynomial(lemma.nonnegative), "proof": _proof(lemma.proof)}
                for lemma in lemmas
            ]
            return {"rule": "lemmas", "lemmas": listed, "then": _proof(then)}
        case Empty(contradiction):
            return {"rule": "empty", "proof": _proof(contradiction)}
        case Multiplier(multiplier, point, nonnegative, product):
            return {
                "rule": "multiplier",
                "multiplier": encode_polynomial(multiplier),
                "point": encode_point(point, multiplier.context()),
                "nonnegative": _proof(nonnegative),
                "product": _proof(product),
            }
