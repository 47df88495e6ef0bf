"""Which public name lists hold a word, as the neural models look it up."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.folder import Tensors

# Each is a digit, in base 3, of a word's code: 0 is not listed, 1 listed, and 2 listed and well known.
NAME_KINDS = ("given", "surname", "place", "organisation")
NAME_CODES = 3 ** len(NAME_KINDS)


@dataclass(frozen=True)
class NameTable:
    hashes: Array  # (listed words,), sorted
    codes: Array  # (listed words,)

    @classmethod
    def of(cls, codes: dict[str, int]) -> "NameTable":
        hashes, first_places = np.unique(_hashes(codes), return_index=True)
        return cls(hashes, np.array(list(codes.values()), np.uint8)[first_places])

    @classmethod
    def from_tensors(cls, tensors: Tensors, prefix: str = "") -> "NameTable":
        return cls(tensors[f"{prefix}name_hashes"], tensors[f"{prefix}name_codes"])

    def tensors(self, prefix: str = "") -> Tensors:
        return {f"{prefix}name_hashes": self.hashes, f"{prefix}name_codes": self.codes}

    def codes_of(self, words: list[str]) -> Array:
        """(words,), whatever their case."""
        wanted = _hashes(words)
        places = np.minimum(self.hashes.searchsorted(wanted), len(self.hashes) - 1)
        return np.where(self.hashes[places] == wanted, self.codes[places], 0).astype(np.int64)


def listed_levels(codes: Array) -> Array:
    """(words, kinds): the digits of each code."""
    return np.asarray(codes[:, None] // 3 ** np.arange(len(NAME_KINDS)) % 3)


def _hashes(words: Iterable[str]) -> Array:
    return np.array([zlib.crc32(word.lower().encode("utf-8", "replace")) for word in words], np.uint32)
