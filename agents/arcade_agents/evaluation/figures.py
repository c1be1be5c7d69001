"""Saving Matplotlib figures."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from arcade_envs.storage.files import check_writable, write_atomically

FORMATS = ("png", "svg", "pdf")


def check_path(path: Path) -> str:
    """The picture's format, after checking what can be checked before any episode is played."""
    kind = path.suffix[1:].lower()
    if kind not in FORMATS:
        raise ValueError(f"a plot is a .png, .svg or .pdf file, not {path}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to put the plot in")
    check_writable(path)
    return kind


def save_figure(figure: Figure, path: Path) -> None:
    write_atomically(path, encode_figure(figure, check_path(path)))


def encode_figure(figure: Figure, kind: str, title: str | None = None) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110, metadata={"Title": title} if title else None)
    return picture.getvalue()
