from certify.building import identity_of
from certify.certificate import Certificate
from certify.kernel.claims import Claim, Statement
from certify.search.domain import Domain


def bound(model, mean, sense, tolerance, budget):
    claim = Claim(model.constraints, Statement(mean, "<=" if sense == "max" else ">=", mean))
    return Certificate(claim, identity_of([], {}), Domain(mean, model.constraints).complete({}))
