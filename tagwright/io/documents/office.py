"""The zip archive of XML parts that a Word file or a workbook is.

Elements are known by their local names, since Office's strict and usual forms differ only in namespaces.
"""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from tagwright.io.documents.bounded import Refusal

MOST_UNPACKED_BYTES = 100_000_000
# Office wraps a file that has a password in the container of its old formats, which starts with these bytes.
_OLD_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


@cache
def local(tag: Any) -> str:
    return str(tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if local(key) == name), "")


class Package:
    def __init__(self, file: IO[bytes], main_element: str) -> None:
        if file.read(len(_OLD_OFFICE_CONTAINER)) == _OLD_OFFICE_CONTAINER:
            raise Refusal("is encrypted, or in an old Office format. Save it again in today's, with no password.")
        self._archive = zipfile.ZipFile(file)
        # zipfile never unpacks more of a member than the archive declares, so the declared sizes can be trusted.
        if sum(member.file_size for member in self._archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Refusal(f"unpacks to more than the limit of {MOST_UNPACKED_BYTES // 10**6} MB. Split it.")
        self._names = {unquote(name).replace("\\", "/").lower(): name for name in self._archive.namelist()}
        self.main = next(part for kind, part in self._links("").values() if kind == "officeDocument")
        self.links = self._links(self.main)
        """The kind and the name of each part that the main one refers to, by the id that it uses."""
        _, root = next(etree.iterparse(self.open(self.main), ["start"], resolve_entities=False))
        if local(root.tag) != main_element:
            raise Refusal("is an Office file of another kind than its ending says. Give it its right ending.")

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._names[part])

    def parts(self, kind: str) -> list[str]:
        return list(dict.fromkeys(part for its, part in self.links.values() if its == kind and part in self._names))

    def elements(self, part: str, *names: str) -> Iterator[Any]:
        """Each outermost element of these names. It is then forgotten, so a long part takes little memory."""
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(self.open(part), tag=tags, resolve_entities=False, huge_tree=True):
            if next(element.iterancestors(*tags), None) is None:
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.elements(listing, "Relationship") if listing in self._names else ():
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", ""))))
            links[link.get("Id")] = posixpath.basename(link.get("Type")), target.lstrip("/").lower()
        return links
