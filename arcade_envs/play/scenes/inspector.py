"""The panel beside a watched agent: what it observes, what it does, and what it makes of its chances."""

import math
from collections import deque

import numpy as np

from arcade_envs.core.controller import nearest_action
from arcade_envs.core.game import Game
from arcade_envs.engine.players.pilot import Pilot
from arcade_envs.graphics.art.lettering import ADVANCE
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play import stage as ui
from arcade_envs.play.match import controls_held

PADDING = 14
WIDEST_FIELD, WIDEST_PANEL, LOWEST_PANEL = 600, 520, 480
MOST_ACTIONS = 6
VALUES_KEPT = 150
TRACK = ui.mix(ui.PANEL, ui.EDGE, 0.5)


def _side_by_side(width: int, height: int) -> tuple[pygame.Rect, pygame.Rect]:
    """The field's place and the panel's, centred together."""
    field = pygame.Rect(0, 0, min(width, WIDEST_FIELD), ui.BODY.height)
    panel = pygame.Rect(0, 0, min(ui.STAGE.width - field.width - 3 * PADDING, WIDEST_PANEL), 0)
    panel.height = min(max(height, LOWEST_PANEL), ui.BODY.height) + 4
    field.midleft = (ui.STAGE.width - field.width - PADDING - panel.width) // 2, ui.BODY.centery
    panel.midleft = field.right + PADDING, ui.BODY.centery
    return field, panel


class Inspector:
    def __init__(self, pilot: Pilot, game: Game) -> None:
        self._pilot, self._game = pilot, game
        self._accent = game.look.accent
        self._inspected = -1
        self.probabilities: np.ndarray | None = None
        self.values: deque[float] = deque(maxlen=VALUES_KEPT)

    def draw(self, stage: pygame.Surface) -> pygame.Rect:
        """Returns the room that is left for the field."""
        self._inspect()
        field, area = _side_by_side(*self._game.size)
        ui.panel(stage, area)
        room = area.inflate(-2 * PADDING, -2 * PADDING)
        y = self._draw_action(stage, room)
        if self.values:
            y = self._draw_value(stage, pygame.Rect(room.left, y, room.width, 44))
        ui.write(stage, "OBSERVES", (room.left, y), self._accent, anchor="topleft")
        rest = pygame.Rect(room.left, y + 28, room.width, room.bottom - y - 28)
        if self._pilot.options.obs_type == "state":
            self._draw_vector(stage, rest)
        else:
            self._draw_images(stage, rest)
        return field

    def _inspect(self) -> None:
        pilot = self._pilot
        if self._inspected != pilot.next_frame[0] and hasattr(pilot.agent, "inspect"):
            self._inspected = pilot.next_frame[0]
            probabilities, value = pilot.agent.inspect(pilot.observations[0])
            self.probabilities = None if probabilities is None else np.nan_to_num(np.ravel(probabilities))
            if value is not None and np.isfinite(value):
                self.values.append(np.asarray(value).item())

    def _draw_action(self, stage: pygame.Surface, room: pygame.Rect) -> int:
        controls, meanings = controls_held(self._pilot), self._pilot.actions.meanings
        chosen = nearest_action(controls, meanings)
        sticks = f"{controls.x:+.2f} {controls.y:+.2f} {'FIRE' if controls.fire else '':4}"
        ui.write(stage, "ACTION", room.topleft, self._accent, anchor="topleft")
        words = sticks if self._pilot.actions.continuous else meanings[chosen]
        ui.write(stage, words, (room.left + 108, room.top), anchor="topleft")
        y = room.top + ui.LINE + 4
        if self.probabilities is None:
            return y + 6
        likeliest = np.argsort(-self.probabilities, kind="stable")[:MOST_ACTIONS]
        indent = ui.text_width(max(meanings, key=len)) + 8
        for index in likeliest if len(meanings) > MOST_ACTIONS else range(len(meanings)):
            share, colour = self.probabilities[index], ui.GOLD if index == chosen else ui.GREY
            ui.write(stage, meanings[index], (room.left, y), colour, anchor="topleft")
            ui.write(stage, f"{share:.0%}", (room.right, y), colour, anchor="topright")
            track = pygame.Rect(room.left + indent, y + 1, room.width - indent - 56, 12)
            stage.fill(TRACK, track)
            stage.fill(colour, (*track.topleft, round(share * track.width), track.height))
            y += 20
        return y + 10

    def _draw_value(self, stage: pygame.Surface, area: pygame.Rect) -> int:
        ui.write(stage, "VALUE", area.topleft, self._accent, anchor="topleft")
        ui.write(stage, f"{self.values[-1]:+.2f}", area.move(0, 22).topleft, anchor="topleft")
        chart = pygame.Rect(area.left + 108, area.top, area.width - 108, area.height - 4)
        stage.fill(TRACK, chart)
        if len(self.values) > 1:
            values = np.array(self.values)
            heights = (values - values.min()) / max(np.ptp(values), 1e-6)
            xs = chart.right - 1 - np.arange(len(values))[::-1] * (chart.width - 1) / (VALUES_KEPT - 1)
            points = np.column_stack([xs, chart.bottom - 4 - heights * (chart.height - 8)])
            pygame.draw.aalines(stage, ui.GOLD, False, points.tolist())
        return area.bottom + 8

    def _draw_vector(self, stage: pygame.Surface, area: pygame.Rect) -> None:
        """Each entry's name, and a bar from zero, in the largest lettering that lets them all fit."""
        names = self._game.observation_names
        for scale, pitch in ((2, 20), (1, 10)):
            columns = math.ceil(len(names) / (area.height // pitch))
            width = area.width // columns
            indent = max(map(len, names)) * ADVANCE * scale + 6
            if width - indent >= 60:
                break
        rows = math.ceil(len(names) / columns)
        pitch, indent = min(area.height // rows, pitch * 8 // 5), min(indent, width * 2 // 3)
        number_width = 36 * scale * (width - indent >= 70 * scale)
        newest = self._pilot.observations[0].reshape(-1, len(names))[-1]
        for index, (name, value) in enumerate(zip(names, newest.tolist(), strict=True)):
            x, y = area.left + index // rows * width, area.top + index % rows * pitch
            ui.write(stage, name[: indent // (ADVANCE * scale)], (x, y), ui.GREY, scale, "topleft")
            track = pygame.Rect(x + indent, y, width - indent - number_width - 8, 7 * scale)
            stage.fill(TRACK, track)
            length = round(value * track.width / 2)
            bar = (track.centerx + min(length, 0), y, max(abs(length), 1), track.height)
            stage.fill(ui.BLUE if value >= 0 else ui.RED, bar)
            if number_width:
                ui.write(stage, f"{value:+.2f}", (track.right + 6 * scale, y), ui.WHITE, scale, "topleft")

    def _draw_images(self, stage: pygame.Surface, area: pygame.Rect) -> None:
        """The image, or a stack's frames from oldest to newest."""
        seen, size = self._pilot.observations[0], self._pilot.options.image_size
        if self._pilot.options.obs_type == "grayscale":
            seen = np.repeat(seen[..., None], 3, axis=-1)
        images = seen.reshape(-1, size, size, 3)
        across = math.ceil(math.sqrt(len(images)))
        cell = min(area.size) // across
        for index, image in enumerate(images):
            surface = pygame.surfarray.make_surface(image.swapaxes(0, 1))
            corner = area.left + index % across * cell, area.top + index // across * cell
            stage.blit(pygame.transform.scale(surface, (cell - 4, cell - 4)), corner)
