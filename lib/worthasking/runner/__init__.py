"""The command line: a small layer over papermill."""
