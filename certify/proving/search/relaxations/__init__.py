"""Linear programs over products of facts: their terms, their matrix and their exact solution."""
