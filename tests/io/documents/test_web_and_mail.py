import base64
import quopri
from email.message import EmailMessage

import pytest

from tagwright.io.inputs import read


@pytest.fixture
def texts(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [passage.text for passage in read(tmp_path / name)]

    return saved


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("$500<sup>2</sup> in 2019<sup>3, 4</sup> to Berg<sup>[a]</sup>.", "$500 in 2019 to Berg."),
        ("$500<sup><a href=#n>25</a></sup> and $500<sup>12</sup>", "$500 and $500"),
        ("Berg<sup><a href=#n><span>[</span>1<span>]</span></a></sup> left", "Berg left"),
        ("<sup>1</sup>Anna Berg<sup>2</sup>left", "Anna Berg left"),
        ("$19<sup>99</sup>, <sup>$</sup>5<sup>.50</sup>, €3.<sup>95</sup>", "$19.99, $5.50, €3.95"),
        ("$19<span style='vertical-align: super'>99</span>", "$19.99"),
        ("40 m<sup>2</sup>, 10<sup>-6</sup>, 2010<sup>6</sup>", "40 m², 10⁻⁶, 2010"),
        ("1<sup>st</sup> May, Acme<sup>TM</sup>, 2<sup>1</sup>/<sub>2</sub>", "1st May, Acme™, 2 1/2"),
        ("<b>$19</b><b class=cents>12</b> or $19.<sup class=cents>12</sup>", "$19.12 or $19.12"),
        ("Call<sup>555-0100</sup> <sup>4.5</sup>", "Call 555-0100 4.5"),
        ("Oslo<sup>new</sup>", "Oslo new"),
        ("<span>Ber</span><span>g</span>, <b>Mc</b><b>Kay</b>, <b>You</b>Tube", "Berg, McKay, YouTube"),
        ("<b>$</b><b>1</b><b>5</b>", "$15"),
        ("<span>Anna</span><span>Berg</span><time>3 May</time>", "Anna Berg 3 May"),
        ("<del>$50</del><ins>$40</ins>", "$50 $40"),
        ("<a>Oslo</a><a>Berlin</a>", "Oslo|Berlin"),
        ("<nav><a>Oslo</a> <a>Berlin</a></nav>", "Oslo|Berlin"),
        ("<span>Anna Berg</span><span>Peter Olsen</span>", "Anna Berg|Peter Olsen"),
        ("Anna <img alt='A map'>Berg<input value=Tom><input type=hidden value=No>", "Anna Berg|A map|Tom"),
    ],
)
def test_a_page_reads_as_it_is_seen(texts, html, shown):
    assert texts("a.html", html) == shown.split("|")


@pytest.mark.parametrize(
    ("kind", "transfer", "encode"),
    [
        ("message/rfc822", "base64", base64.encodebytes),
        ("message/rfc822", "quoted-printable", quopri.encodestring),
        ("application/octet-stream; name=b.eml", "base64", base64.encodebytes),
    ],
)
def test_an_encoded_forward_is_read(texts, kind, transfer, encode):
    inner = encode("Subject: Oslo\nContent-Type: text/plain; charset=utf-8\n\nJosé left.\n".encode())
    outer = f"Subject: Fwd\nContent-Type: {kind}\nContent-Transfer-Encoding: {transfer}\n\n"
    assert texts("a.eml", outer.encode() + inner) == ["Fwd", "Oslo", "José left."]


@pytest.mark.parametrize("html", ["<img src=cid:1>", "<img src=cid:1 alt=Logo><p>Unsubscribe"])
def test_the_plain_part_is_read_where_the_html_is_a_picture(texts, html):
    message = EmailMessage()
    message.set_content("Peter Olsen flew to Berlin and met Siemens.")
    message.add_alternative(html, subtype="html")
    assert texts("a.eml", message.as_bytes()) == ["Peter Olsen flew to Berlin and met Siemens."]


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1"])
def test_a_subject_of_raw_bytes(texts, encoding):
    content = "Subject: José\n Müller\nContent-Type: text/plain; charset=iso-8859-1\n\nHi"
    assert texts("a.eml", content.encode(encoding)) == ["José Müller", "Hi"]


def test_quoted_lines_lose_their_marks(texts):
    content = "From: a@example.org\r\n\r\nYes\r\n> Ask Peter\r\n> Olsen\r\n> > 2 > 1\r\n>> Anna"
    assert texts("a.eml", content) == ["Yes", "Ask Peter\nOlsen", "2 > 1\nAnna"]
