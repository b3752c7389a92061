"""Assigns the sales in a file to the shops that are compared."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.sales import Sales
from footfall.measures.timeline import Timeline

# Words that name a time or a kind of folder, and so no other shop than the one in the file.
_NO_PLACE = re.compile(
    r"\d+|[qw]|results?|out(put)?|reports?|counts?|footfall|shop|store|door|front|camera|live|last|this|before|after"
    r"|days?|weeks?|months?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?"
    r"|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)


def assign_sales(files: Sequence[Sales], names: Sequence[str], timelines: Sequence[Timeline]) -> list[Sales | None]:
    """Return each camera's own sales, if any: by the order of the files, by the shop column, or by date."""
    if len(files) > 1:
        if len(files) != len(names):
            cause = f"there are {len(files)} files for {len(names)} to compare ({', '.join(names)})"
            raise FootfallError("sales", cause, "Give one file for all, or one for each in that order")
        cameras = zip(files, names, timelines, strict=True)
        return [assign_sales([file], [name], [timeline])[0] for file, name, timeline in cameras]
    (sales,) = files
    shops = sorted({row.shop for row in sales.rows} - {""})
    own = [_shop_named(name, shops) for name in names]
    if shops and not any(own) and (len(shops) > 1 or any(_names_a_shop(name) for name in names)):
        cause = f"none of its shops ({listed(shops)}) is in the name of a result ({listed(names)})"
        fix = f'Check that it is the right file, and give each result its shop\'s name, as in --name "{shops[0]}"'
        raise FootfallError(sales.path, cause, fix)
    for one, other in combinations(range(len(names)), 2):
        shared = own[one] == own[other] and (own[one] or not any(own))
        if shared and len(intervals.intersection(timelines[one].seen, timelines[other].seen)):
            cause = f"it does not say which of {names[one]} and {names[other]} each sale belongs to"
            raise FootfallError(sales.path, cause, "Add a shop column with those names, or give --sales once for each")
    if not any(own):
        return [sales] * len(names)
    return [replace(sales, rows=[row for row in sales.rows if row.shop == shop]) if shop else None for shop in own]


def _shop_named(name: str, shops: Sequence[str]) -> str | None:
    """Return the shop that is in the name, or else the only one that begins with it: "Leeds Briggate" for "leeds"."""
    words = " ".join(_words(name))
    within = [shop for shop in shops if _words(shop) and f" {' '.join(_words(shop))} " in f" {words} "]
    place = _place_words(name)
    longer = [shop for shop in shops if place and _place_words(shop)[: len(place)] == place]
    return max(within, key=len) if within else longer[0] if len(longer) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _place_words(name: str) -> list[str]:
    return [word for word in _words(name) if not _NO_PLACE.fullmatch(word)]


def _names_a_shop(name: str) -> bool:
    return bool(_place_words(name) or re.search(r"(?i)(shop|store)[\W_]*\d", name))
