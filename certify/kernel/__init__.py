"""The trusted part: what a claim is, what a proof is, and whether one establishes the other.

Read `claims`, `proofs` and `check` in that order. `decode` reads the same objects from JSON, and
`limits` refuses work that would exhaust memory. Nothing here uses floats or the rest of certify.
"""
