"""Clips of agents and replays at true speed, as GIF or MP4. They need no display."""

import base64
import contextlib
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_choice, check_float, check_int, require_extra
from arcade_envs.core.game import FPS, Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.players.models import task_trained_on
from arcade_envs.play.match import Match, aftermath
from arcade_envs.replay import Replay
from arcade_envs.storage.files import user_path, write_atomically

__all__ = ["Clip", "clip", "format_of", "replay_clip"]

FORMATS = ("gif", "mp4")
MAX_SECONDS = 1800
GIF_FPS = 20  # a GIF counts time in hundredths of a second, so it cannot hold 30 or 60
PALETTE_SAMPLES = 40


@dataclass(frozen=True)
class Clip:
    """A finished video. A notebook shows it inline."""

    data: bytes = field(repr=False)
    format: str

    def save(self, path: str | os.PathLike[str]) -> None:
        if format_of(path) != self.format:
            raise ValueError(
                f"this clip was made with format={self.format!r}, so it cannot be saved as {path}"
            )
        write_atomically(user_path(path), self.data)

    def _repr_html_(self) -> str:
        encoded = base64.b64encode(self.data).decode()
        if self.format == "gif":
            return f'<img alt="A clip of the game" src="data:image/gif;base64,{encoded}">'
        return f'<video autoplay controls loop muted src="data:video/mp4;base64,{encoded}"></video>'


def format_of(path: str | os.PathLike[str]) -> str:
    """The format that a file's name asks for."""
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in FORMATS:
        raise ValueError(f"a video's name must end in .gif or .mp4, which {path} does not")
    return suffix


def clip(
    agent: Any,
    game: str | None = None,
    *,
    seconds: float = 10.0,
    start: float = 0.0,
    seed: int | None = 0,
    height: int | None = 300,
    format: str = "gif",
    **options: Any,
) -> Clip:
    """Film anything with `predict` for `seconds`, from `start` seconds in, with a new episode after each end.

    `game` is needed unless the agent knows its own. `height` is in pixels, or None for the field's own.
    `options` are those of `gymnasium.make`, such as `difficulty`, `params` and `opponent`. They
    override the task that the agent trained on.
    """
    trained = getattr(agent, "task", None) or task_trained_on(agent)
    game = game or getattr(trained or agent, "game", None)
    if game is None:
        raise ValueError("say which game this agent plays, as in clip(agent, 'flappy')")
    with contextlib.closing(Match(load_game(game), agent, seed=seed, **options)) as match:
        return film(match.game, match.forever(), seconds, start, height, format)


def replay_clip(
    replay: Replay,
    *,
    seconds: float | None = None,
    start: float = 0.0,
    height: int | None = 300,
    format: str = "gif",
) -> Clip:
    """Film a replay, to its end unless `seconds` is given."""
    if seconds is None and replay.frames / FPS - start > MAX_SECONDS:
        raise ValueError(
            f"this replay is longer than a clip can be ({MAX_SECONDS:,} s); give start and seconds"
        )

    def states() -> Iterator[np.ndarray]:
        for state in replay.states():
            yield state
        yield from aftermath(state)

    return film(replay.game, states(), MAX_SECONDS if seconds is None else seconds, start, height, format)


def film(
    game: Game, states: Iterable[np.ndarray], seconds: float, start: float, height: int | None, format: str
) -> Clip:
    """Encode a stretch of `states`, which come one for each frame."""
    require_extra("play", "pygame", "imageio_ffmpeg")
    check_choice("format", format, FORMATS)
    first = round(check_float("start", start, 0, 10 * MAX_SECONDS) * FPS)
    count = round(check_float("seconds", seconds, 0.1, MAX_SECONDS) * FPS)
    height = game.size[1] if height is None else check_int("height", height, 32, 2160)
    width = max(2, round(game.size[0] * height / game.size[1]))
    scale = f"scale={width}:{height}:flags={'area' if height < game.size[1] else 'neighbor'}"
    fps = GIF_FPS if format == "gif" else FPS
    chosen: Iterator[np.ndarray] = itertools.islice(states, first, first + count, FPS // fps)
    opening = next(chosen, None)
    if opening is None:
        raise ValueError(f"there is nothing to film from {start:g} s on: the game is over by then")
    chosen = itertools.chain([opening], chosen)

    with tempfile.TemporaryDirectory() as folder:
        output, palette = Path(folder, f"clip.{format}"), Path(folder, "palette.png")
        if format == "gif":
            # One palette and no dithering let each frame hold only the pixels that changed.
            kept = list(chosen)
            samples = kept[:: max(1, len(kept) // PALETTE_SAMPLES)]
            _encode(game, samples, fps, "-vf", f"{scale},palettegen", palette)
            recolour = f"[0]{scale}[scaled];[scaled][1]paletteuse=dither=none:diff_mode=rectangle"
            _encode(game, kept, fps, "-i", palette, "-lavfi", recolour, output)
        else:
            even = f"{scale},pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p"  # what every player can show
            _encode(game, chosen, fps, "-vf", even, "-preset", "veryfast", "-movflags", "faststart", output)
        return Clip(output.read_bytes(), format)


def _encode(game: Game, states: Iterable[np.ndarray], fps: int, *arguments: str | Path) -> None:
    from imageio_ffmpeg import get_ffmpeg_exe

    from arcade_envs.graphics.painter import Painter

    painter = Painter(game)
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {game.size[0]}x{game.size[1]} -r {fps} -i -".split()
    command = [get_ffmpeg_exe(), *source, *map(str, arguments)]
    with tempfile.TemporaryFile() as log:
        with (
            contextlib.suppress(BrokenPipeError),  # ffmpeg stopped early, and its log says why
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log) as ffmpeg,
        ):
            assert ffmpeg.stdin is not None
            for state in states:
                ffmpeg.stdin.write(painter.pixels(state).data)
        if ffmpeg.wait():
            log.seek(0)
            raise OSError(
                f"ffmpeg could not write the clip: {' '.join(log.read().decode(errors='replace').split())}"
            )
