"""The stages of a circuit as a picture: for each, the amplitudes as bars over the registers' values."""

import textwrap

from matplotlib.figure import Figure

from qrbm.errors import TooLargeError
from qrbm.inspection.stages import Stages
from qrbm.reporting.plot import GraphFigure

MAX_PANELS = 40
MOST_LABELLED_TERMS = 16
# Lengths are in inches.
_BARS, _ROW, _LETTER, _MARGIN = 0.75, 0.16, 0.066, 1.15


def plot_stages(stages: Stages) -> Figure:
    if len(stages) > MAX_PANELS:
        raise TooLargeError(
            f"{len(stages)} stages are past the limit of {MAX_PANELS} to plot; lower --open or --iterations"
        )
    indices = [stage.registers.get("index", [0]) for stage in stages]
    terms = 1 + max(int(index) for column in indices for index in column)
    labelled = terms <= MOST_LABELLED_TERMS
    tables = [
        {"amplitude": [f"{amplitude:+.3f}" for amplitude in stage.amplitudes]} | stage.texts()
        if labelled
        else {}
        for stage in stages
    ]
    longest = max((len(text) for table in tables for texts in table.values() for text in texts), default=0)
    width = max(4.0, terms * (0.12 + _LETTER * longest)) if labelled else 8.0
    height = 0.5 + _BARS + 0.15 + _ROW * max(1, *map(len, tables))
    columns = max(1, min(int(16 // (width + _MARGIN)), (len(stages) + 2) // 3))
    size = columns * (width + _MARGIN) + 0.2, 0.45 + -(-len(stages) // columns) * height
    figure = GraphFigure(figsize=size, dpi=110)
    figure.text(0.15 / size[0], 1 - 0.28 / size[1], stages.title, size=11, weight="bold")
    tallest = max(abs(amplitude) for stage in stages for amplitude in stage.amplitudes)
    for number, (stage, table, places) in enumerate(zip(stages, tables, indices, strict=True)):
        row, column = divmod(number, columns)
        left, top = _MARGIN + column * (width + _MARGIN), size[1] - 0.95 - row * height
        axes = figure.add_axes((left / size[0], (top - _BARS) / size[1], width / size[0], _BARS / size[1]))
        colours = ["#0072B2" if amplitude > 0 else "#D55E00" for amplitude in stage.amplitudes]
        axes.bar(places, stage.amplitudes, 0.5, color=colours)
        axes.axhline(0, color="black", lw=0.6)
        axes.set(xlim=(-0.5, terms - 0.5), ylim=(-tallest, tallest))
        axes.set_title(textwrap.fill(f"{number}. {stage.heading}", int(width / 0.07)), size=9, loc="left")
        if labelled:
            axes.set_axis_off()
        else:
            axes.set(xlabel="index", ylabel="amplitude")
        for line, (name, texts) in enumerate(table.items()):
            y = -(0.14 + line * _ROW) / _BARS
            for x, text, side in (
                (-0.5, name, "right"),
                *zip(places, texts, ["center"] * len(texts), strict=True),
            ):
                axes.text(
                    float(x), y, text, transform=axes.get_xaxis_transform(), ha=side, va="center", size=8
                )
    return figure
