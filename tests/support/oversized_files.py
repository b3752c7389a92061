"""Small or sparse files that are each past one limit, with what the refusal must say."""

import io
import zipfile

import polars as pl
from openpyxl import Workbook

HEADER = b"track_id,time,x,y\n"


def sparse_writer(head, size):
    def write(path):
        with path.open("wb") as file:
            file.write(head)
            file.truncate(size)

    return write


def bytes_writer(content):
    return lambda path: path.write_bytes(content)


def zip_bomb_writer(member):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/workbook.xml" if path.suffix == ".xlsx" else "readme", "")
            archive.writestr(member, b" " * (20 << 20))

    return write


def write_far_corner(path):
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def write_endless_parquet(path):
    from pyarrow import parquet

    nulls = pl.DataFrame({"track_id": pl.repeat(None, 10_100_000, eager=True)}).to_arrow()
    with parquet.ParquetWriter(path, nulls.schema) as writer:
        for _ in range(10):
            writer.write_table(nulls)


def write_nested_zip(path):
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", HEADER)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.csv", inner.getvalue())


_LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
_KEY_FRAME = '<box frame="{}" outside="0" keyframe="1" xtl="1" ytl="1" xbr="2" ybr="2"/>'
OVERSIZED = {
    "bytes.csv": (sparse_writer(HEADER * 300, 5 << 30), "at most 4 GB"),
    "rows.csv": (sparse_writer(HEADER + b"1,0,1,1\n" * 9000, 1 << 30), "100,000,000 rows"),
    "rows.parquet": (write_endless_parquet, "100,000,000 rows"),
    "columns.csv": (bytes_writer(HEADER[:-1] + b",a" * 3000 + b"\n"), "2,000 columns"),
    "columns.json": (bytes_writer(b"[" + b",".join(b'{"c%d":1}' % n for n in range(3000)) + b"]"), "2,000 columns"),
    "line.csv": (bytes_writer(b"1," * 500_000), "a line of over"),
    "bytes.json": (sparse_writer(b'[{"a":1},' * 900, 2 << 30), "at most 1 GB"),
    "bytes.xml": (sparse_writer(b"<annotations>" * 900, 2 << 30), "at most 1 GB"),
    "lists.json": (bytes_writer(b"[" * 100_000), "64 levels"),
    "records.json": (bytes_writer(b'{"a":' * 100_000), "64 levels"),
    "shallow.json": (bytes_writer(b'{"a":' * 70 + b"1" + b"}" * 70), "64 levels"),
    "depth.xml": (bytes_writer(b"<annotations>" * 100_000), "64 levels"),
    "element.xml": (bytes_writer(b'<annotations a="' + b"a" * (9 << 20)), "at most 8 MB"),
    "entities.xml": (
        bytes_writer(f'<!DOCTYPE a [<!ENTITY e0 "ha">{_LAUGHS}]><dataset>&e9;</dataset>'.encode()),
        "entities",
    ),
    "frames.xml": (
        bytes_writer(
            f"<annotations><track>{_KEY_FRAME.format(0)}{_KEY_FRAME.format(10**9)}</track></annotations>".encode()
        ),
        "filled in",
    ),
    "bomb.zip": (zip_bomb_writer("annotations.xml"), "300 times"),
    "bomb.xlsx": (zip_bomb_writer("xl/sharedStrings.xml"), "300 times"),
    "nested.zip": (write_nested_zip, "packed again"),
    "corner.xlsx": (write_far_corner, "20,000,000 cells"),
}
