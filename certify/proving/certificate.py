"""A claim with a proof that the kernel has accepted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certify.kernel.check import check
from certify.kernel.claims import Claim
from certify.kernel.points import Witness
from certify.kernel.proofs import Cases, Proof, Split
from certify.proving.export import render
from certify.proving.export.naming import DEFAULT_NAME, name_for
from certify.proving.proof.building import identities_of, parts_of, steps_of
from certify.proving.proof.encode import dump_json, encode
from certify.support.files import PathLike, check_outputs, write_files
from certify.support.pickling import Rechecked

SUFFIXES = (".json", ".tex", ".v", ".lean")


@dataclass(frozen=True, repr=False)
class Certificate(Rechecked):
    """Making one runs the kernel, which raises `Rejected`: to hold one is to hold a proof."""

    claim: Claim
    proof: Proof
    witness: Witness | None = None

    def __post_init__(self) -> None:
        check(self.claim, self.proof, self.witness)

    def __repr__(self) -> str:
        return f"Certificate(terms={self.terms}, cells={self.cells})"

    @property
    def terms(self) -> int:
        """The number of products and multiples in all of the proof's identities."""
        return sum(len(step.terms) + len(step.multiples) for step in identities_of(self.proof))

    @property
    def cells(self) -> int:
        """The number of cases into which the proof is split."""
        splits = (step for step in steps_of(self.proof) if isinstance(step, Split | Cases))
        return 1 + sum(len(parts_of(step)) - 1 for step in splits)

    def to_json(self) -> str:
        return dump_json(encode(self.claim, self.proof, self.witness))

    def to_sympy(self) -> tuple[Any, list[Any]]:
        """The conclusion, and the constraints with what is assumed, as SymPy relations."""
        from certify.proving.syntax.symbolic import claim_to_sympy

        return claim_to_sympy(self.claim)

    def render(self, suffix: str, name: str = DEFAULT_NAME) -> str:
        """The text of a file with this ending, one of `SUFFIXES`. `name` is the theorem's."""
        return self.to_json() if suffix == ".json" else render(self, suffix, name)

    def save(self, *paths: PathLike, name: str | None = None) -> None:
        """Write each file in the format that its ending names, all of them or none.

        In Coq and Lean the theorem is called `name`, or after its file.
        """
        write_files(self.files(*paths, name=name))

    def files(self, *paths: PathLike, name: str | None = None) -> dict[Path, str]:
        """What `save` would write."""
        check_outputs(paths, SUFFIXES)
        return {p: self.render(p.suffix.lower(), name_for(p, name)) for p in map(Path, paths)}
