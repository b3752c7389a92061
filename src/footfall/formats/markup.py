"""XML as a stream of elements. Entities are refused, and nothing is ever fetched."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from footfall.errors import FootfallError
from footfall.formats.limits import MAX_DEPTH, MAX_MARKUP_BYTES, check_bytes, too_deep

CHUNK = 1 << 18
MAX_ELEMENT_BYTES = 8 << 20


@dataclass(slots=True)
class Element:
    """An XML element without its children, so that a large file is never held whole."""

    tag: str
    attributes: dict[str, str]
    ancestors: tuple[Element, ...]  # from the root down
    text: str = ""

    def within(self, *tags: str) -> bool:
        """Return whether its nearest ancestors have these tags."""
        return tuple(one.tag for one in self.ancestors[-len(tags) :]) == tags


class _Target:
    """Receives the events of the parser."""

    def __init__(self, subject: object) -> None:
        self.subject, self.open, self.closed = subject, list[Element](), list[Element]()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise too_deep(self.subject)
        self.open.append(Element(tag.rpartition("}")[2], attributes, tuple(self.open)))

    def data(self, text: str) -> None:
        if len(self.open[-1].text) < 1000:
            self.open[-1].text += text

    def end(self, tag: str) -> None:
        self.closed.append(self.open.pop())


def elements(path: Path, subject: object) -> Iterator[Element]:
    """Yield each element of a file as it ends, so children come before their parent."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, ParseError

    check_bytes(subject, path.stat().st_size, MAX_MARKUP_BYTES, "an XML file")
    target, pending_bytes = _Target(subject), 0
    parser = DefusedXMLParser(target=target)
    try:
        with path.open("rb") as file:
            chunk = file.read(CHUNK).lstrip()
            while chunk:
                parser.feed(chunk)
                if (pending_bytes := 0 if target.closed else pending_bytes + CHUNK) > MAX_ELEMENT_BYTES:
                    cause = f"an XML element may hold at most {MAX_ELEMENT_BYTES >> 20} MB of text"
                    raise FootfallError(subject, cause, "Check that it is the right file")
                yield from target.closed
                target.closed.clear()
                chunk = file.read(CHUNK)
        parser.close()
        yield from target.closed
    except DefusedXmlException:
        cause = "it declares XML entities, which are never expanded"
        raise FootfallError(subject, cause, "Remove its DOCTYPE, or export it again") from None
    except (ParseError, LookupError, ValueError) as error:
        raise FootfallError(subject, f"it is not well-formed XML ({error})", "Export it again") from None
