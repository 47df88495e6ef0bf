from itertools import pairwise
from xml.etree import ElementTree

from tagwright.decoding.tables import decode_tables
from tagwright.decoding.trellis import trellis_svg

CHARACTER_WIDTH = 7.9  # of common monospaced fonts at 13 pixels


def test_long_labels_are_whole_and_overlap_nothing():
    observations = ["internationalisation", "Donaudampfschifffahrtsgesellschaftskapitän", "<b>", "pneumonia-like"]
    states = ["A", "a state with a name that goes on and on"]
    svg = ElementTree.fromstring(trellis_svg(decode_tables("scores", observations, dict.fromkeys(states, 1), {}, {})))

    lines = {}
    for text in svg.findall(".//{*}text"):
        width = CHARACTER_WIDTH * len(text.text)
        left = float(text.get("x")) - width * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
        assert 0 <= left <= float(svg.get("width")) - width
        lines.setdefault(text.get("y"), []).append((left, left + width))
    for extents in lines.values():
        assert all(before[1] < after[0] for before, after in pairwise(sorted(extents)))
    written = "".join(svg.itertext()).replace(" ", "")
    assert all(label.replace(" ", "") in written for label in observations + states)
