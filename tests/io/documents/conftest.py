"""Builders of the smallest PDFs, Word files and workbooks that hold a given content."""

import zipfile
import zlib

import pytest

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:r="{OFFICE}" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
FONTS = "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for name in ("Helvetica", "Courier"))


@pytest.fixture
def make_pdf(tmp_path):
    """`page` and `catalog` add entries to those dictionaries, and `objects` are numbered from 5."""

    def make(content, page="", catalog="", objects=(), fonts="", name="a.pdf"):
        packed = zlib.compress(content.encode("latin-1"), 1)
        bodies = [
            f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
            b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page}".encode()
            + f"/Resources<</Font<<{FONTS}{fonts}>>>>>>".encode(),
            b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(packed), packed),
            *(each.encode("latin-1") for each in objects),
        ]
        numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(bodies, 1))
        (tmp_path / name).write_bytes(b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>\n%%EOF")
        return tmp_path / name

    return make


@pytest.fixture
def make_office(tmp_path):
    """`parts` are by their kind, which is also the id by which the main part refers to them."""

    def make(name, main, parts, prefix=OFFICE):
        def links(targets):
            each = (f'<Relationship Id="{kind}" Type="{prefix}/{kind}" Target="{to}"/>' for kind, to in targets)
            return f"<Relationships>{''.join(each)}</Relationships>"

        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("_rels/.rels", links([("officeDocument", "in/main.xml")]))
            archive.writestr("in/main.xml", main)
            archive.writestr("in/_rels/main.xml.rels", links(zip(parts, parts, strict=True)))
            for kind, content in parts.items():
                archive.writestr(f"in/{kind}", content)
        return tmp_path / name

    return make


@pytest.fixture
def make_docx(make_office):
    def make(body, styles="", name="a.docx", **parts):
        main = f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
        return make_office(name, main, {"styles": f"<w:styles {NAMESPACES}>{styles}</w:styles>", **parts})

    return make
