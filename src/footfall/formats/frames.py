"""Tables that already have typed columns: polars, pandas, NumPy, Arrow and Parquet."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.limits import check_shape
from footfall.formats.names import by_place, distinct_names
from footfall.formats.raw import RawTable, TableFile
from footfall.formats.records import from_records

_FIX = "Pass a path, a pandas or polars frame, a NumPy array or a footfall.Collector"


def is_row(given: Any) -> bool:
    """Return whether `given` is one row of a table: a record, or a list of numbers."""
    if isinstance(given, Mapping):
        return any(np.isscalar(value) for value in given.values())
    return isinstance(given, list | tuple) and len(given) > 1 and all(isinstance(cell, Real) for cell in given)


def from_memory(given: Any, subject: str) -> RawTable:
    """Convert a data frame, an array, a mapping of columns or a list of rows."""
    if isinstance(given, list | tuple) and given and is_row(given[0]):
        if isinstance(given[0], Mapping):
            return from_records([given], subject)
        width = len(given[0])
        given = np.array(given) if all(is_row(row) and len(row) == width for row in given) else given
    if isinstance(given, np.ndarray) and given.dtype.names and given.ndim == 1:
        given = {name: given[name] for name in given.dtype.names}
    if isinstance(given, np.ndarray):
        if given.ndim != 2 or given.dtype.kind not in "iuf":
            cause = f"it has the shape {given.shape} and holds {given.dtype}, not rows of numbers"
            raise FootfallError("the array", cause, "Give a row of track_id, time, x and y for each observation")
        columns = {by_place(place): column.astype(float) for place, column in enumerate(given.T)}
        return RawTable(pl.DataFrame(columns), "the array", named=False)
    if hasattr(given, "iloc") and given.ndim == 2:
        named = not all(isinstance(label, int | np.integer) for label in given.columns) or given.shape[1] == 0
        return RawTable(_from_pandas(given), subject, named=named)
    if not isinstance(given, pl.DataFrame | pl.LazyFrame | Mapping) and not hasattr(given, "__arrow_c_stream__"):
        raise FootfallError(type(given).__name__, "this is not a table", _FIX)
    try:
        table = given if isinstance(given, pl.DataFrame | pl.LazyFrame) else pl.DataFrame(given, strict=False)
        return RawTable(_flat(table.lazy().collect()), subject)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise FootfallError(type(given).__name__, f"this is not a table ({str(error).splitlines()[0]})", _FIX) from None


def read_parquet(file: TableFile) -> RawTable:
    """Read only the columns that have a role, as the others, such as embeddings, may be most of the file."""
    try:
        table = pl.scan_parquet(file.path, glob=False)
        names = table.collect_schema().names()
        check_shape(file.subject, table.select(pl.len().cast(pl.Int64)).collect().item(), len(names))
        if file.has_columns(names) and not file.hints.columns:
            table = table.select(pl.nth(names.index(column.name)) for column in file.match(names).values())
        return RawTable(_flat(table.collect()), file.subject, path=file.path)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = f"it is not readable Parquet ({str(error).splitlines()[0]})"
        raise FootfallError(file.subject, cause, "Export it again") from None


def _flat(table: pl.DataFrame | list[pl.Series]) -> pl.DataFrame:
    """Return the columns under distinct names, with categories as text and a struct's fields as columns."""
    columns = [one for column in table for one in (column.struct.unnest() if column.dtype == pl.Struct else [column])]
    columns = [column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column for column in columns]
    names = distinct_names([column.name for column in columns])
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Convert column by column, as polars' own conversion needs pyarrow. A named index counts as columns."""
    columns = [_series(column).alias(str(label)) for label, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if (name := name or ("datetime" if values.dtype.kind in "mM" else None)) and name not in frame.columns:
            columns.append(_series(values.to_series()).alias(str(name)))
    return _flat(columns)


def _series(column: Any) -> pl.Series:
    if column.dtype.kind == "M" and (zone := column.dt.tz) is not None:
        if (name := getattr(zone, "key", None) or getattr(zone, "zone", None)) and "/" in name:
            utc = pl.Series(column.dt.tz_convert(None).to_numpy("datetime64[us]")).dt.replace_time_zone("UTC")
            return utc.dt.convert_time_zone(name)
    elif column.dtype.kind in "mM":
        return pl.Series(column.to_numpy("datetime64[us]" if column.dtype.kind == "M" else "timedelta64[us]"))
    elif (values := column.to_numpy()).dtype.kind in "iuf":
        return pl.Series(values)
    texts = [None if blank else str(value) for value, blank in zip(column, column.isna(), strict=True)]
    return pl.Series(texts, dtype=pl.String)
