"""Networks, panels and count tables, read from the files that researchers have."""
