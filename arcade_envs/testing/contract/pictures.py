"""Rendering, pixel observations, and play by hand."""

import time
from pathlib import Path

import numpy as np
import pytest

from arcade_envs.core.game import LEVELS, Game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.play.launch import arcade
from arcade_envs.play.scenes.playing import Playing
from arcade_envs.testing.tools import assert_same, make, make_batch, mixed_params, play, rollout


class Pictures:
    def test_rgb_array_shows_the_field_and_follows_the_game(self, game: Game) -> None:
        env = make(game, render_mode="rgb_array")
        env.reset(seed=0)
        first = env.render()
        assert (first.shape, first.dtype) == ((*(side + side % 2 for side in game.size[::-1]), 3), np.uint8)
        assert_same(env.render(), first)
        play(env, 5)
        assert (env.render() != first).any()

    def test_a_batch_renders_as_its_singles_do(self, game: Game) -> None:
        envs, single = make_batch(game, 2, render_mode="rgb_array"), make(game, render_mode="rgb_array")
        rollout(envs, 5)
        for row, picture in enumerate(envs.render()):
            single.restore_state(envs.clone_state(row))
            assert_same(picture, single.render())

    def test_drawing_leaves_the_game_alone_at_any_setting(self, game: Game) -> None:
        options = {
            "difficulty": np.arange(8) % LEVELS,
            "params": mixed_params(game, 8, np.random.default_rng(0)),
        }
        drawn = make_batch(game, 8, frameskip=50, obs_type="rgb", render_mode="rgb_array")
        unseen = make_batch(game, 8, frameskip=50)
        for envs in (drawn, unseen):
            envs.reset(seed=0, options=options)
        for seed in range(3):
            assert_same(
                [step[1:] for step in play(drawn, 15, seed)], [step[1:] for step in play(unseen, 15, seed)]
            )
            drawn.render()
        assert_same(drawn.engine.observe(pixels=False), unseen.observe())

    @pytest.mark.parametrize(
        ("obs_type", "size", "shape"), [("rgb", 64, (64, 64, 3)), ("grayscale", 84, (4, 84, 84))]
    )
    def test_pixels_show_what_the_player_does(
        self, game: Game, obs_type: str, size: int, shape: tuple[int, ...]
    ) -> None:
        envs = make_batch(game, 4, obs_type=obs_type, image_size=size)
        envs.reset(seed=[0] * 4)
        seen = np.array([step[0] for step in play(envs, 12)])
        assert (seen.shape[2:], seen.dtype) == (shape, np.uint8)
        assert (seen != seen[:, :1]).any()

    @pytest.mark.parametrize("obs_type", ["state", "rgb", "grayscale"])
    def test_a_stack_holds_this_episodes_latest_frames_oldest_first(self, game: Game, obs_type: str) -> None:
        options = {"obs_type": obs_type, "max_num_frames_per_episode": 28}
        stacks, frames = (rollout(make(game, frame_stack=depth, **options), 20) for depth in (3, 1))
        latest: list[np.ndarray] = []
        for stack, frame in zip(stacks, frames, strict=True):
            is_reset = len(frame) == 2
            latest = [frame[0]] * 3 if is_reset else [*latest[1:], frame[0]]
            assert_same(stack[0], np.concatenate(latest) if obs_type == "grayscale" else np.stack(latest))

    def test_the_keyboard_reaches_every_action(self, game: Game) -> None:
        assert set(make(game).get_keys_to_action().values()) >= set(range(1, len(game.actions)))

    def test_a_person_can_play_it_to_the_end_in_the_arcade(
        self, game: Game, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
    ) -> None:
        monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)  # for the high scores
        app = arcade(game.id, difficulty=LEVELS - 1, seed=0, muted=True)
        try:
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
            while not isinstance(playing := app.scenes[-1], Playing):  # the game compiles in the background
                app.update()
                time.sleep(0.02)
            ready = pygame.image.tobytes(app.draw(), "RGB")
            keys = next(keys for keys, action in make(game).get_keys_to_action().items() if action == 1)
            for key in keys:
                pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
            app.update(10)
            assert playing.match.states[0].frame == 10
            assert pygame.image.tobytes(app.draw(), "RGB") != ready
            for _ in range(game.max_frames // 60 + 10):
                if app.scenes[-1] is playing:
                    app.update(60)
            assert playing.match.over
            assert app.scenes[-1] is not playing
            app.draw()
        finally:
            app.close()
