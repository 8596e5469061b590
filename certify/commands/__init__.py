"""One module for each command: its function, and the result that it returns."""
