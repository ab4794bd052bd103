"""Spares a command that needs no DataFrame the import of pandas, which is a third of a short run."""

import sys


class _HidingPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def start_arrow_without_pandas() -> None:
    """The first time that pyarrow makes an array, it imports pandas to ask whether it was handed a Series.

    If that import fails it does not ask again, though it still imports pandas for a call that needs it. So this is
    only for the command line, where no table comes from pandas.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _HidingPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
