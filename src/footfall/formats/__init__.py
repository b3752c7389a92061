"""Tracks, labels and sales, in and out.

A reader turns a file into a `RawTable` (`raw.py`), `names.py` gives its columns their roles, and `table.py` makes
`Tracks` of it. `read.py` runs those steps, and `registry.py` lists the readers. `write.py` goes the other way.
"""
