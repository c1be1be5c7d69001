"""Saving Matplotlib figures."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from arcade_envs.storage.files import write_atomically

FORMATS = ("png", "svg", "pdf")


def check_path(path: Path) -> str:
    """The picture's format, after checking what can be checked before any episode is played."""
    kind = path.suffix[1:].lower()
    if kind not in FORMATS:
        raise ValueError(f"a plot is a .png, .svg or .pdf file, not {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to put the plot in")
    return kind


def save_figure(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=check_path(path), dpi=110)
    write_atomically(path, picture.getvalue())
