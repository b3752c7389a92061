"""Excel workbooks, in and out."""

import zipfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.archive import check_expansion, opened_zip
from footfall.formats.limits import MAX_MARKUP_BYTES, MAX_SHEET_CELLS, check_shape
from footfall.formats.names import distinct_names, listed
from footfall.formats.raw import RawTable, TableFile
from footfall.formats.title_rows import HEADER_LINES, find_header, only_data_rows

SHEET_ROWS = 1_048_575  # below the header
CHUNK = 8 << 20


def read_workbook(file: TableFile) -> RawTable:
    """Read the sheet that has the columns. A long table may go on in sheets named as "tracks 2" is after "tracks"."""
    import fastexcel

    subject = file.subject
    with opened_zip(file.path, subject) as archive:
        parts = [member for member in archive.infolist() if "/media/" not in member.filename]
        check_expansion(parts, file.path, subject, MAX_MARKUP_BYTES)
        for part in parts:
            _check_extent(archive, part, subject)
    try:
        book = fastexcel.read_excel(file.path.read_bytes())
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        cells = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.width and sheet.visible == "visible"}
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = f"it is not a readable workbook ({str(error).partition(chr(10))[0]})"
        raise FootfallError(subject, cause, "Save it again as .xlsx") from None
    tables = {name: _below_header(table, file) for name, table in cells.items() if len(table)}
    if not tables:
        raise FootfallError(subject, "the workbook is empty", file.vocabulary.fix)
    fitting = [name for name, raw in tables.items() if file.has_columns(raw.table.columns)]
    first, *others = [name for name in fitting if len(tables[name].table)] or fitting[:1] or [next(iter(tables))]
    if not others:
        return tables[first]
    if [first, *others] != _sheet_names(first, len(others) + 1) or len(tables[first].table) < SHEET_ROWS:
        cause = f"several sheets have such a table ({listed([first, *others])})"
        raise FootfallError(subject, cause, "Save each on its own")
    return RawTable(pl.concat([tables[name].table for name in (first, *others)], how="diagonal"), subject)


def _below_header(cells: pl.DataFrame, file: TableFile) -> RawTable:
    check_shape(file.subject, *cells.shape)
    head = cells.head(HEADER_LINES).cast(pl.String).fill_null("").rows()
    header, _ = find_header(head, file)
    table = cells[header + 1 :].cast(pl.String)
    table.columns = distinct_names(head[header])
    preamble = "\n".join(map(" ".join, head[:header]))
    return only_data_rows(RawTable(table, file.subject, header + 2, preamble=preamble, path=file.path))


def _check_extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo, subject: object) -> None:
    """Raise if a sheet reaches over too many cells, as one value in a far corner of a small file may."""
    rows = columns = 0
    with archive.open(part) as file:
        while chunk := file.read(CHUNK) + file.readline(200):
            cells = pl.Series([chunk.decode("latin-1")]).str.extract_all(r"""\sr=["'][A-Za-z]+\d+["'][^<>/]*>""")[0]
            letters, digits = cells.str.extract_groups(r"""["']([A-Za-z]+)(\d+)""").struct.unnest()
            rows = max([rows, *digits.cast(pl.Float64).top_k(1)])
            for name in letters.unique().str.to_uppercase():
                columns = max(columns, sum((ord(letter) - 64) * 26**n for n, letter in enumerate(name[:-9:-1])))
            if rows * columns > MAX_SHEET_CELLS:
                cause = f"a sheet's values may reach over at most {MAX_SHEET_CELLS:,} cells"
                raise FootfallError(subject, cause, "Delete stray values far from the table, or save it as CSV")


def write_workbook(path: Path, tables: Mapping[str, pl.DataFrame]) -> None:
    """Write a sheet for each table. Text is never taken for a formula, a link or a number."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True, "use_zip64": True}
    book = Workbook(path, options | {"constant_memory": True, "tmpdir": path.parent})
    book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same tables give the same bytes
    bold = book.add_format({"bold": True})
    moment, day = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd"))
    for name, table in tables.items():
        table = table.with_columns(pl.selectors.datetime().dt.replace_time_zone(None))
        pages = list(table.iter_slices(SHEET_ROWS)) or [table]
        for title, page in zip(_sheet_names(name, len(pages)), pages, strict=True):
            sheet = book.add_worksheet(title)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 0)
            for place, column in enumerate(page):
                wide = column.dtype.is_temporal() or column.dtype == pl.String
                style = day if column.dtype == pl.Date else moment if column.dtype.is_temporal() else None
                sheet.set_column(place, place, max(len(column.name) + 3, 20 if wide else 10), style)
            sheet.write_row(0, 0, page.columns, bold)
            for number, row in enumerate(page.iter_rows(), 1):
                sheet.write_row(number, 0, row)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _sheet_names(name: str, count: int) -> list[str]:
    return [name, *(f"{name} {number}" for number in range(2, count + 1))]
