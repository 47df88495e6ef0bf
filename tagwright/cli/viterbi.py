"""tagwright viterbi"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tagwright.cli import common
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

if TYPE_CHECKING:
    from tagwright.decoding.tables import Decoding

# What a file may say about a problem, beside the problem.
_REMARKS = ("name", "note", "expected")


def viterbi(
    file: Annotated[
        Path,
        Argument(help="JSON with kind, observations, start, transitions and emissions; or JSONL of several."),
    ],
    svg: Annotated[Path | None, Option(help="Draw the trellis here. Later problems get -2, -3 and so on.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the tool's structured result, a line for each problem.")
    ] = False,
) -> None:
    """Decode your own tables of probabilities or scores."""
    from tagwright.decoding.trellis import trellis_svg
    from tagwright.io.atomic import write_atomically
    from tagwright.io.writers import json_line
    from tagwright.tools.decoding import VITERBI, result_of

    if svg and (svg.is_dir() or not svg.name):
        raise TagwrightError(f"--svg {svg} is a folder. Name a file, such as trellis.svg.")
    if svg and svg.exists() and file.exists() and svg.samefile(file):
        raise TagwrightError(f"--svg {svg} is the input. Write somewhere else.")
    for number, problem in enumerate(_problems(file), 1):
        try:
            decoding = VITERBI.check({key: value for key, value in problem.items() if key not in _REMARKS}).decode()
        except TagwrightError as error:
            raise TagwrightError(f"{file}, problem {number}: {error}") from None
        if as_json:
            print(json_line(result_of(decoding, 0, sys.maxsize).structured()), end="")
        else:
            _print_grid(str(problem.get("name", "")), decoding)
        if svg:
            write_atomically(svg.with_stem(f"{svg.stem}-{number}") if number > 1 else svg, trellis_svg(decoding))


def _problems(file: Path) -> list[dict[str, Any]]:
    from tagwright.io.files import fault, kind_of, read_json_lines, read_lines

    lines = list(read_lines(file))
    try:
        whole = json.loads("".join(lines))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" and kind_of(file) != "jsonl":
            raise fault(file, error.lineno, f"not JSON ({error.msg}). Mend it.") from None
        whole = [record for _, record in read_json_lines(file, lines)]
    except (ValueError, RecursionError):
        raise TagwrightError(f"{file} is too deeply nested, or holds too long a number. Mend it.") from None
    problems = whole if isinstance(whole, list) else [whole]
    if not problems or not all(isinstance(problem, dict) for problem in problems):
        raise TagwrightError(
            f"{file} holds no JSON object. Write one with observations, start, transitions and emissions."
        )
    return problems


def _print_grid(name: str, decoding: "Decoding") -> None:
    from tagwright.decoding.trellis import cell_text
    from tagwright.io.terminal import table

    def cell(at: int, state: str, score: float) -> str:
        source = decoding.backpointers[at].get(state)
        star = "*" if state == decoding.path[at] else ""
        backpointer = f" <{source}" if source else ""
        return star + cell_text(decoding, score) + backpointer

    rows = (
        [
            observation,
            *(cell(at, *pair) for pair in zip(decoding.states, decoding.log_grid[at].tolist(), strict=True)),
        ]
        for at, observation in enumerate(decoding.observations)
    )
    common.console().print(table(name, ["", *decoding.states], rows))
    print(printable(f"Best path (*): {' '.join(decoding.path)}; < marks a backpointer."))
    print(f"Score {cell_text(decoding, decoding.log_score)}, posterior {decoding.posterior:.6g}\n")
