"""Limits on what is read, far above what people type and far below what exhausts a machine."""

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 100
MAX_NAME_LENGTH = 64
MAX_VARIABLES = 1_000
MAX_DEGREE = 1_000
MAX_DIGITS = 100_000
MAX_EXPANSION_BITS = 2**27
MAX_EXPANDED_TERMS = 2_000_000
MAX_BITS_OF_TERMS = 2**32  # in all: a term takes a byte for every variable of the problem
MAX_DIGITS_IN_ALL = 50_000_000
MAX_PERMUTED_SYMBOLS = 500_000
MAX_FACTORS = 2_000
MAX_LISTED = 20_000  # constraints that the lists in one text stand for
MAX_DEFINED = 2_000  # quotients, roots, absolute values, and arguments of min and max

MAX_BITS = MAX_DIGITS * 10 // 3 + 64
MAX_BITS_IN_ALL = MAX_DIGITS_IN_ALL * 10 // 3
TOO_MANY_DIGITS = f"this makes numbers of over {MAX_DIGITS:,} digits"
TOO_MANY_DIGITS_IN_ALL = f"the numbers have over {MAX_DIGITS_IN_ALL:,} digits in all"
TOO_HIGH_A_DEGREE = f"the degree may be at most {MAX_DEGREE:,}"
TOO_MANY_SYMBOLS = f"written out, this has over {MAX_PERMUTED_SYMBOLS:,} symbols"
TOO_MANY_TERMS = f"this multiplies out to over {MAX_EXPANDED_TERMS:,} terms"
TOO_LARGE_IN_ALL = f"multiplied out, the formulas could take over {MAX_BITS_OF_TERMS >> 23} MiB"
