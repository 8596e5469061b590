"""Limits on what is read, far above what people type and far below what exhausts a machine."""

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 100
MAX_NAME_LENGTH = 64
MAX_VARIABLES = 1_000
MAX_DEGREE = 1_000
MAX_DIGITS = 100_000
MAX_EXPANSION_BITS = 2**27
MAX_EXPANDED_TERMS = 2_000_000
