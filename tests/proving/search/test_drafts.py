"""An identity that the search gathers must fit in a file."""

import pytest
from flint import fmpq

import certify
from certify.kernel.claims import Claim, Statement, ring_of
from certify.kernel.limits import MAX_NAMES, total
from certify.kernel.proofs import Square
from certify.proving.certificate import Certificate
from certify.proving.search.cell import Cell, Side
from certify.proving.search.fact_table import FactTable
from certify.proving.search.lifted import exact
from certify.proving.search.lifted.exact import Draft


@pytest.mark.parametrize("most", [exact._MOST_SQUARES, 2 * MAX_NAMES])
def test_more_squares_than_an_identity_may_name_are_saved_and_verified(most, tmp_path, monkeypatch):
    monkeypatch.setattr(exact, "_MOST_SQUARES", most)
    ring = ring_of(["x"])
    x, zero, one = ring.gen(0), ring.constant(0), ring.constant(1)
    bases = [x - k for k in range(MAX_NAMES + 1)]
    goal = total([base**2 for base in bases], ring)
    cell = Cell(ring, (Side(fmpq(0), x),), (Side(fmpq(1), 1 - x),))
    draft = Draft(FactTable(goal, [], []), cell)
    for base in bases:
        draft.add(fmpq(1), (draft.numbered(Square(base)),))
    assert draft.completed(goal) == 0
    box = Statement(x, ">=", zero), Statement(x, "<=", one)
    certificate = Certificate(Claim(box, Statement(goal, ">=", zero)), draft.proof(fmpq(0)))
    certificate.save(tmp_path / "wide.json")
    assert certify.verify(tmp_path / "wide.json").valid
