"""The look of every figure, and how one is saved."""

import io
import warnings

import matplotlib
from matplotlib.figure import Figure

# Text stays text: the viewer's fonts draw any script, and a $ in a label is no formula.
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "semetric",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
COLOURS = [f"C{number}" for number in (0, 1, 2, 3, 4, 5, 6, 8, 9)]
OTHER = "#999999"
LONGEST_LABEL = 26


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(
            text, format="svg", dpi=130, metadata=dict.fromkeys(["Date", "Creator", "Type"])
        )
    return text.getvalue()


def short(label: str) -> str:
    label = "".join(letter if letter.isprintable() else " " for letter in label)
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
