import decimal
import random
from fractions import Fraction

import pytest

from certify.support.exact import to_decimal


@pytest.mark.parametrize("rounding", ["ROUND_HALF_EVEN", "ROUND_CEILING", "ROUND_FLOOR"])
def test_long_numbers_are_rounded_as_short_ones_are(rounding):
    rng, huge = random.Random(0), 10**4000
    numbers = [Fraction(rng.randrange(huge), rng.randrange(10**k)) for k in (5, 4000, 4100)]
    numbers += [Fraction(125 * huge + step) for step in (-1, 0, 1)] + [Fraction(1, huge)]
    for x in [*numbers, *(-x for x in numbers)]:
        expected = decimal.Context(2, rounding).divide(x.numerator, x.denominator)
        assert to_decimal(x, 2, rounding) == expected
