"""Predict the bounce and aim: meet the ball with the part of the paddle that earns the most hits."""

import math

import numpy as np

from arcade_envs.games.breakout import observation as see
from arcade_envs.games.breakout import rules
from arcade_envs.kit import FPS, Controls, Observation, State, compiled

HITS_A_PIXEL = 0.006  # what the ball's flight usually earns, and so what a slow return costs
LONGEST_FLIGHT = 2500.0  # px
MOST_AIMS = 8
LOST = -1000.0


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    draw_movers(obs, s)
    paddle, stride = s.paddle_x, s.params.paddle_speed / FPS * frameskip
    if s.ball_vy <= 0:
        return towards(rules.WIDTH / 2 - paddle, stride)
    frames_left = max(rules.PADDLE_Y - rules.BALL_SIZE - s.ball_y, 0.0) / s.ball_vy
    landing = see.between_walls(s.ball_x + s.ball_vx * frames_left) + rules.BALL_SIZE / 2
    reach = (s.params.paddle_width + rules.BALL_SIZE) / 2
    if frames_left > (reach / stride + 2) * frameskip:  # there is time to aim later
        return towards(landing - paddle, stride)

    best_worth, best_place = LOST, landing
    spacing = stride * math.ceil(2 * reach / stride / MOST_AIMS)
    first, last = (landing - reach - paddle) / spacing, (landing + reach - paddle) / spacing
    for moves in range(math.floor(first), math.ceil(last) + 1):
        worth = worth_of_return(obs, frameskip, s, paddle + moves * spacing)
        if worth > best_worth:
            best_worth, best_place = worth, paddle + moves * spacing
    return towards(best_place - paddle, stride)


@compiled
def towards(dx: float, stride: float) -> Controls:
    return Controls(float(np.sign(dx)) if abs(dx) > stride / 2 else 0.0, 0.0, False)


@compiled
def worth_of_return(obs: Observation, frameskip: int, s: State, place: float) -> float:
    """Take the paddle to `place`, and follow the ball up and back. Worth is hits, less the time they take."""
    draw_movers(obs, s)
    draw_bricks(obs, s)
    speed, stride = s.params.ball_speed / FPS, s.params.paddle_speed / FPS * frameskip
    controls, hits, returned = Controls(0.0, 0.0, False), 0.0, False
    for frame in range(int(LONGEST_FLIGHT / speed)):
        if not returned and frame % frameskip == 0:
            controls = towards(place - s.paddle_x, stride)
        reward = rules.tick(s, controls)
        if reward < 0:
            return LOST
        hits += reward
        returned = returned or s.ball_vy < 0
        if returned and s.ball_vy > 0 and s.ball_y > rules.WALL_BOTTOM:
            frames = frame + (rules.PADDLE_Y - s.ball_y) / s.ball_vy
            return hits - HITS_A_PIXEL * speed * frames
    return hits - HITS_A_PIXEL * LONGEST_FLIGHT


@compiled
def draw_movers(obs: Observation, s: State) -> None:
    s.params.paddle_width = max(obs[see.PADDLE_WIDTH] * see.WIDTH_SCALE, 1.0)
    s.params.paddle_speed = max(obs[see.PADDLE_SPEED] * see.SPEED_SCALE * FPS, 1.0)
    s.paddle_x = (obs[see.PADDLE_X] + 1) * rules.WIDTH / 2
    s.ball_x = s.paddle_x + obs[see.BALL_DX] * rules.WIDTH - rules.BALL_SIZE / 2
    s.ball_y = rules.PADDLE_Y - rules.BALL_SIZE - obs[see.BALL_HEIGHT] * rules.HEIGHT
    s.ball_vx, s.ball_vy = obs[see.BALL_VX] * see.SPEED_SCALE, obs[see.BALL_VY] * see.SPEED_SCALE
    s.params.ball_speed = max(math.hypot(s.ball_vx, s.ball_vy), 1.0) * FPS


@compiled
def draw_bricks(obs: Observation, s: State) -> None:
    for brick in range(len(s.health)):
        s.health[brick] = int(obs[see.BRICKS + brick] * rules.ROWS + 0.5)
