from pathlib import Path

import pytest

from tagwright.errors import TagwrightError
from tagwright.io.inputs import read

LEFT = [
    "The board met on Monday and then it chose Anna",
    "Berg to lead the firm through the coming year and",
    "to report.",
]
RIGHT = [
    "The shares fell sharply on the news, and Peter",
    "Olsen said that he would sell all of his holding in",
    "the firm.",
]
PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def texts(path):
    return [passage.text for passage in read(path)]


def line(text, x=50, y=600, font="Helvetica 10"):
    return f"BT /{font} Tf {x} {y} Td ({text}) Tj ET "


def column(lines, x=50, font="Helvetica 10"):
    return [line(text, x, 600 - 12 * number, font) for number, text in enumerate(lines)]


@pytest.mark.parametrize("rotation", [0, 90, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 700 0", "-1 0 0 -1 600 800", "0 -1 1 0 -100 800"])
def test_turned_text_reads_as_upright_text(make_pdf, turn, rotation):
    assert texts(make_pdf(f"{turn} cm " + "".join(column(LEFT)), f"/Rotate {rotation}")) == [" ".join(LEFT)]


def test_columns_that_were_drawn_a_row_at_a_time(make_pdf):
    rows = map("".join, zip(column(LEFT), column(RIGHT, 300), strict=True))
    assert texts(make_pdf("".join(rows))) == [" ".join(LEFT), " ".join(RIGHT)]


def test_the_long_cells_of_a_table_are_not_columns(make_pdf):
    tasks = ["Send the signed contract to Anna Berg", "Book the large hall for the firm Siemens"]
    remarks = ["Peter Olsen will check the terms first", "Maria Lopez has the keys to it by now"]
    rows = map("".join, zip(column(tasks), column(remarks, 300), strict=True))
    assert texts(make_pdf("".join(rows))) == [tasks[0], remarks[0], tasks[1], remarks[1]]


def test_a_wide_space_after_a_sentence_parts_no_cells_or_columns(make_pdf):
    drawn = line("The board met on Monday in Oslo.") + line("After a vote it chose Anna", 222)
    path = make_pdf(drawn + line("Berg to lead the firm.", y=588))
    assert texts(path) == ["The board met on Monday in Oslo. After a vote it chose Anna Berg to lead the firm."]


def test_a_name_runs_from_one_column_into_the_next(make_pdf):
    first, second = [RIGHT[1], RIGHT[1], LEFT[0]], LEFT[1:]
    assert texts(make_pdf("".join(column(first) + column(second, 300)))) == [" ".join(first + second)]


def test_monospaced_lines_stay_whole_and_apart(make_pdf):
    lines = ["Lena Vogt", "Card: 55-1020", "Points earned this visit: 120 of 400", "Omar Haddad", "Till: 4"]
    assert texts(make_pdf("".join(column(lines, font="Courier 10")))) == lines


def test_the_marks_of_notes_are_left_out(make_pdf):
    pieces = [("Siemens paid $500", "2"), (" to Anna Berg", "1,3"), (", on 1", "st"), (" May, and $19", "99")]
    drawn = "".join(f"/Helvetica 10 Tf 0 Ts ({base}) Tj /Helvetica 6 Tf 4 Ts ({mark}) Tj " for base, mark in pieces)
    assert texts(make_pdf(f"BT 50 600 Td {drawn} ET")) == ["Siemens paid $500 to Anna Berg, on 1st May, and $19.99"]


def test_a_font_s_own_raised_digits_are_marks_too():
    body, note = texts(Path(__file__).with_name("samples") / "footnote.pdf")
    assert body.startswith("Siemens paid $500 to Anna Berg, in 2019. José Müller’s office was first.")
    assert note == "Anna Berg said so."


def test_accents_that_are_drawn_apart_join_their_letters(make_pdf):
    # In the font's own encoding: \310 is a diaeresis, \302 an acute, \313 a cedilla and \365 an i with no dot.
    small = r"[(M)-110(\310)443(uller, Garc)27(\302)305(\365a, Fran)-83(\313)416(cois and)-445]TJ"
    capital = r"2.5 Ts (\302)Tj 0 Ts [500(Emile wrote x^2.)]TJ"
    path = make_pdf(f"BT /Helvetica 10 Tf 50 600 Td {small} {capital} ET")
    assert texts(path) == ["Müller, García, François and Émile wrote x^2."]


def test_filled_fields_and_comments_follow_their_page(make_pdf):
    objects = [
        "<</Subtype/Widget/Parent 6 0 R/Rect[100 590 300 610]>>",
        "<</FT/Tx/T(name)/V(Anna Berg)/Kids[5 0 R]>>",
        "<</Subtype/Text/Contents(Ask Maria Lopez.)/Rect[0 0 9 9]>>",
        "<</Subtype/FreeText/F 2/Contents(Hidden)/Rect[0 0 9 9]>>",
    ]
    path = make_pdf(line("Name:"), "/Annots[5 0 R 7 0 R 8 0 R]", "/AcroForm<</Fields[6 0 R]>>", objects)
    assert texts(path) == ["Name:", "Anna Berg", "Ask Maria Lopez."]


def test_a_scan_with_a_stamp_is_refused(make_pdf):
    with pytest.raises(TagwrightError, match=r"scanned\. Run OCR"):
        texts(make_pdf(PICTURE + line("Case 24-123 Document 12 Filed in Oslo Page 1 of 3", y=780)))


def test_a_few_words_on_a_picture_are_read_with_a_warning(make_pdf):
    inputs = read(make_pdf(PICTURE + line("Awarded to Anna Berg")))
    assert [each.text for each in inputs] == ["Awarded to Anna Berg"]
    assert "may be scanned" in inputs.notes[0]


def test_a_font_with_no_unicode_map_is_unreadable(make_pdf):
    font = "/Odd<</Subtype/Type0/Encoding/Identity-H/BaseFont/Odd/DescendantFonts[<</Subtype/CIDFontType2/DW 500>>]>>"
    glyphs = "".join(f"{ord(letter) - 29:04x}" for letter in "Anna Berg of Siemens flew to Oslo")
    garbled = f"BT /Odd 10 Tf 50 400 Td <{glyphs}> Tj ET "
    with pytest.raises(TagwrightError, match=r"unreadable.*OCR"):
        texts(make_pdf(garbled, fonts=font))
    inputs = read(make_pdf(line("Peter Olsen") + garbled, fonts=font))
    assert [each.text for each in inputs] == ["Peter Olsen"]
    assert "no Unicode map" in inputs.notes[0]
