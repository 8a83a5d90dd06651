"""Which labels are worth asking a person for."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worthasking.tables import read_table

__all__ = ["read_table"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `worthasking --help` does not wait for pandas.
    if name == "read_table":
        from worthasking.tables import read_table

        return read_table
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
