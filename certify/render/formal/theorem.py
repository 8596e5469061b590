"""The parts of an exported file, which each assistant's module puts in its own frame."""

from dataclasses import dataclass
from importlib.resources import files

from certify.building import steps_of
from certify.certificate import Certificate
from certify.kernel.proofs import Multiplier
from certify.render.formal.dialect import Dialect, TooLarge, require
from certify.render.formal.statements import StatementWriter
from certify.render.formal.steps import MAX_WIDTH, Steps
from certify.render.refusal import refusal


@dataclass(frozen=True)
class Theorem:
    variables: list[str]
    statements: list[str]  # the constraints, then the conclusion
    rules: str
    steps: str
    last_step: str


def theorem_of(certificate: Certificate, dialect: Dialect) -> Theorem:
    try:
        return _theorem_of(certificate, dialect)
    except TooLarge as cause:
        raise refusal(certificate, dialect.name, str(cause)) from None


def _theorem_of(certificate: Certificate, dialect: Dialect) -> Theorem:
    claim = certificate.claim
    statements = [*claim.constraints, claim.conclusion]
    require(claim.ring.nvars(), MAX_WIDTH, "it has {} variables")
    size = sum(len(statement.left) + len(statement.right) for statement in statements)
    require(size, dialect.limits.claim_terms, "the claim and its constraints have {} terms")
    steps = Steps(claim, dialect)
    last_step = steps.prove(certificate.proof)
    variables = dialect.identifiers(claim.ring.names())
    written = list(map(StatementWriter(dialect, variables).statement, statements))
    *constraints, conclusion = (statement.data for statement in written)
    listed = dialect.listed(f"\n  {constraint}" for constraint in constraints)
    data = [
        dialect.definition.format(name=f"constraints : {dialect.statements}", body=listed),
        dialect.definition.format(name="conclusion", body=conclusion),
    ]
    has_multiplier = any(isinstance(step, Multiplier) for step in steps_of(certificate.proof))
    parts = ["rules", "multiplier"] if has_multiplier else ["rules"]
    rules = "\n".join(
        files(__package__).joinpath(p + dialect.suffix).read_text("utf-8") for p in parts
    )
    texts = [statement.text for statement in written]
    return Theorem(variables, texts, rules, "\n".join(data + steps.lines), last_step)
