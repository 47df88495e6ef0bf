"""Which placeholder stands for which text."""

import hashlib
import json
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tagwright.document import Entity
from tagwright.errors import TagwrightError
from tagwright.io.atomic import write_atomically
from tagwright.masking.spans import replaced

FORMAT_VERSION = 1
_LITERAL = "TEXT"
"""The type of a text that only looks like a placeholder in use, and would be restored if it were left."""
_BRACKETS = (("<", ">"), (r"\\<", r"\\>"), ("&lt;", "&gt;"), (r"\[", r"\]"), (r"\{\{", r"\}\}"), ("[{⟨‹«]", "[}⟩›»]"))
_INSIDE = r" ?([A-Za-z]{1,20})(?:\\?_|[ -])?([0-9]{1,9}) ?"
# As models write them back: in other brackets or in none, in any case, or escaped for Markdown or HTML.
_PLACEHOLDER = re.compile(
    "|".join(opener + _INSIDE + closer for opener, closer in _BRACKETS)
    + r"|(?<![^\W_])(?<![a-z]_(?=[a-z]))([A-Za-z]{1,20})\\?_([0-9]{1,9})(?![^\W_])"
)
_LONGEST = 44
_UNFINISHED = re.compile(r"(?:[<\[{⟨‹«&\\][^>\]⟩›»\n]*|\w[\w\\]*)\Z")


class Mapping:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        """By name, such as PER_1."""
        self._names: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()
        self._reserved: set[str] = set()  # the names that some text held of its own
        self._outputs: set[str] = set()  # a digest of each masked text
        self._lock = threading.RLock()

    def placeholder(self, label: str, value: str, key: str | None = None) -> str:
        """Values that share a `key` share a placeholder, which restores as the first of them."""
        label = re.sub("[^A-Z]", "", label.upper())[:20] or "TERM"
        with self._lock:
            while (label, key or value) not in self._names:
                self._counts[label] += 1
                name = f"{label}_{self._counts[label]}"
                if name not in self._reserved and name not in self.values:
                    self.values[name] = value
                    self._names[label, key or value] = name
            return f"<{self._names[label, key or value]}>"

    def is_output(self, text: str) -> bool:
        return _digest(text) in self._outputs

    def hide(self, texts: Sequence[str], found: Sequence[list[Entity]], keep_lines: bool = False) -> list[str]:
        """Each text with placeholders for its entities. An entity with a `value` shares that spelling's placeholder.

        `keep_lines` repeats the line ends that an entity holds, so that later lines keep their numbers.
        """
        with self._lock:
            # Every look-alike is seen before any number is given out.
            literals = [list(self._reserve(text, entities)) for text, entities in zip(texts, found, strict=True)]
            masked = []
            for text, entities, others in zip(texts, found, literals, strict=True):
                spans = sorted(entities + others, key=lambda entity: entity.start)
                names = [self.placeholder(span.label, span.value or span.text) for span in spans]
                if keep_lines:
                    names = [name + "\n" * span.text.count("\n") for name, span in zip(names, spans, strict=True)]
                masked.append(replaced(text, spans, names))
                if spans:
                    self._outputs.add(_digest(masked[-1]))
            return masked

    def _reserve(self, text: str, entities: list[Entity]) -> Iterator[Entity]:
        """Keeps back the names that `text` holds outside its entities, and yields those that are already in use."""
        starts = [0, *(entity.end for entity in entities)]
        ends = [*(entity.start for entity in entities), len(text)]
        for start, end in zip(starts, ends, strict=True):
            for match in _PLACEHOLDER.finditer(text[start:end]):
                if _name(match) in self.values:
                    yield Entity(match[0], _LITERAL, start + match.start(), start + match.end())
                else:
                    self._reserved.add(_name(match))

    def restore(self, text: str) -> str:
        return _PLACEHOLDER.sub(self._value, text)

    def respelt(self, text: str) -> str:
        """With its placeholders as they were given out."""
        return _PLACEHOLDER.sub(lambda match: f"<{_name(match)}>" if _name(match) in self.values else match[0], text)

    def restore_stream(self, pieces: Iterable[str]) -> Iterator[str]:
        held, start = "", 0  # what lies before `start` has been given, and is kept as context
        for piece in pieces:
            held += piece
            unfinished = _UNFINISHED.search(held, max(start, len(held) - _LONGEST))
            cut = unfinished.start() if unfinished else len(held)
            cut = next(
                (each.start() for each in _PLACEHOLDER.finditer(held, start) if each.start() < cut < each.end()), cut
            )
            if cut > start:
                yield self._restore_between(held, start, cut)
                held, start = held[max(0, cut - 2) :], min(cut, 2)
        if start < len(held):
            yield self._restore_between(held, start, len(held))

    def _restore_between(self, text: str, start: int, end: int) -> str:
        matches = [match for match in _PLACEHOLDER.finditer(text, start) if match.end() <= end]
        spans = [Entity("", "", match.start() - start, match.end() - start) for match in matches]
        return replaced(text[start:end], spans, map(self._value, matches))

    def _value(self, match: re.Match[str]) -> str:
        return self.values.get(_name(match), match[0])

    def unknown(self, text: str) -> set[str]:
        """The placeholders in `text` that this mapping neither gave nor met in a text."""
        names = set(re.findall(r"<([A-Z]+_[0-9]+)>", text))
        return {name for name in names if name not in self.values and name not in self._reserved}

    @classmethod
    def load(cls, path: Path) -> "Mapping":
        mapping = cls()
        try:
            if not (content := path.read_bytes()):
                return mapping
            stored = json.loads(content)
            if stored["format_version"] > FORMAT_VERSION:
                raise TagwrightError(f"The mapping {path} is from a later release. Upgrade Tagwright to read it.")
            mapping.values = {name: "".join([value]) for name, value in stored["placeholders"].items()}
            mapping._reserved = set(stored["reserved"])
            mapping._outputs = set(stored["masked_texts"])
        except OSError as error:
            raise TagwrightError(f"Cannot read the mapping {path}: {error.strerror}. Check its path.") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise TagwrightError(f"{path} is not a mapping, or is damaged. Name another file.") from None
        mapping._names = {(name.rpartition("_")[0], value): name for name, value in reversed(mapping.values.items())}
        return mapping

    def save(self, path: Path) -> None:
        """Only its owner can read the file. One that holds anything that this mapping lacks is left alone."""
        with self._lock:
            earlier = Mapping.load(path) if path.exists() else Mapping()
            if not earlier.values.items() <= self.values.items() or not earlier._reserved.isdisjoint(self.values):
                raise TagwrightError(
                    f"{path} holds placeholders that would be lost. Start from that mapping, or save to another file."
                )
            stored = {
                "format_version": FORMAT_VERSION,
                "placeholders": self.values,
                "reserved": sorted(self._reserved | earlier._reserved),
                "masked_texts": sorted(self._outputs | earlier._outputs),
            }
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            path.chmod(0o600)  # before it holds anything: a file that is replaced keeps its permissions
            write_atomically(path, json.dumps(stored, indent=1))


def _name(match: re.Match[str]) -> str:
    label, number = filter(None, match.groups())
    return f"{label.upper()}_{int(number)}"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
