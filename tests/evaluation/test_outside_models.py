"""A Stable-Baselines3 model is played as it was trained, or refused by name."""

import collections
import copy
import functools
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
import yaml
from gymnasium import wrappers
from sb3_contrib import ARS, MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN
from stable_baselines3.common import vec_env
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor

from arcade_agents import evaluate, export_agent, load
from arcade_envs import load_game
from arcade_envs.play.match import Match
from arcade_envs.sb3 import make_vec_env

ID = "Arcade/Collector-v0"
OPTIONS = {"frameskip": 60}
SEEDS = [4, 5]


def lively(algorithm, env, policy="MlpPolicy", **arguments):
    """A briefly trained model, whose weights are then spread so that its actions follow what it sees."""
    model = algorithm(policy, env, seed=0, device="cpu", **arguments).learn(8)
    for name, parameter in model.policy.named_parameters():
        torch.nn.init.normal_(parameter, std=0.01 if "bias" in name else 4 / parameter[0].numel() ** 0.5)
    return model


def scores_in_own_env(model):
    """SB3's own loop, in the very environment that the model trained on."""
    venv, scores = model.get_env(), []
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    if venv.env_is_wrapped(wrappers.NormalizeObservation)[0]:
        venv.env_method("set_wrapper_attr", "update_running_mean", False)
    for seed in SEEDS:
        venv.seed(seed)
        seen, state, done = venv.reset(), None, [False]
        while not done[0]:
            actions, state = model.predict(seen, state, deterministic=True)
            seen, _, done, infos = venv.step(actions)
        scores.append(infos[0]["score"])
    return scores


def scores_of(agent, **arguments):
    return evaluate(agent, ID, seeds=SEEDS, **arguments).scores.tolist()


def watched_scores(agent):
    scores = []
    for seed in SEEDS:
        match = Match(load_game(ID), agent, seed=seed)
        while not match.over:
            match.advance()
        scores.append(match.states[0].score)
    return scores


def single(**options):
    return gym.make(ID, **OPTIONS | options)


def batch(**options):
    return make_vec_env(ID, 1, **OPTIONS | options)


def stacked(env):
    return wrappers.FlattenObservation(wrappers.FrameStackObservation(env, 3))


class Bonus(gym.Wrapper):
    def step(self, action):
        seen, reward, *rest = self.env.step(action)
        return seen, reward + 1, *rest


class Twice(gym.Wrapper):
    def step(self, action):
        first = self.env.step(action)
        return first if first[2] or first[3] else self.env.step(action)


ENVIRONMENTS = {
    "make": single,
    "own task": lambda: single(difficulty=2, params={"fall_scale": 3.0}),
    "time limit": lambda: single(max_episode_steps=20),
    "native stack": lambda: single(frame_stack=3),
    "stack, then normalise": lambda: vec_env.VecNormalize(vec_env.VecFrameStack(batch(), 3)),
    "normalise, then stack": lambda: vec_env.VecFrameStack(vec_env.VecNormalize(batch(), clip_obs=1), 3),
    "stacked pictures": lambda: vec_env.VecFrameStack(batch(obs_type="rgb", image_size=36), 2),
    "gymnasium's stack": lambda: stacked(single()),
    "gymnasium's normaliser": lambda: wrappers.NormalizeObservation(single()),
    "same space": lambda: wrappers.TransformObservation(single(), np.negative, None),
    "actions": lambda: wrappers.TransformAction(single(), lambda action: 5 - action, None),
    "rewards": lambda: Bonus(single()),
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_model_is_played_behind_the_wrappers_that_it_trained_behind(name):
    model = lively(A2C, ENVIRONMENTS[name](), "CnnPolicy" if "pictures" in name else "MlpPolicy")
    assert scores_of(model) == watched_scores(model) == scores_in_own_env(model)


@pytest.mark.parametrize("wrap", [Twice, lambda env: wrappers.DelayObservation(env, 2)])
def test_a_wrapper_that_cannot_be_reproduced_is_named_and_can_be_given(wrap):
    model = lively(A2C, wrap(single()))
    with pytest.raises(ValueError, match=type(wrap(single())).__name__):
        scores_of(model)
    assert scores_of(model, wrappers=[wrap]) == scores_in_own_env(model)


@pytest.mark.parametrize(
    ("trained_behind", "given"),
    [
        (
            lambda: stacked(single()),
            [functools.partial(wrappers.FrameStackObservation, stack_size=3), wrappers.FlattenObservation],
        ),
        (lambda: vec_env.VecFrameStack(batch(), 3), lambda venv: vec_env.VecFrameStack(venv, 3)),
        (lambda: wrappers.FlattenObservation(single(frame_stack=2)), [wrappers.vector.FlattenObservation]),
    ],
    ids=["gymnasium", "sb3", "vector"],
)
def test_a_reloaded_model_asks_for_its_wrappers(trained_behind, given, tmp_path):
    model = lively(A2C, trained_behind())
    model.save(tmp_path / "model.zip")
    reloaded = A2C.load(tmp_path / "model.zip", device="cpu")
    with pytest.raises(ValueError, match="wrappers="):
        scores_of(reloaded)
    assert scores_of(reloaded, wrappers=given) == scores_in_own_env(model)


def test_given_wrappers_leave_the_models_other_wrappers_in_place():
    model = lively(A2C, ENVIRONMENTS["same space"]())
    assert scores_of(model, wrappers=[Bonus]) == scores_in_own_env(model)


def test_a_noisy_wrapper_repeats_from_the_seed():
    def noisy(env):
        return wrappers.TransformObservation(env, lambda seen: seen + np.random.rand(), None)  # noqa: NPY002

    model = lively(A2C, single())
    assert scores_of(model, wrappers=noisy) == scores_of(model, wrappers=noisy) != scores_of(model)


def test_a_model_that_learned_with_masks_plays_only_with_them():
    def masked(env):
        return ActionMasker(env, lambda _: np.arange(6) == 0)

    model = lively(MaskablePPO, masked(single()), n_steps=8, batch_size=8, n_epochs=1)
    with pytest.raises(ValueError, match="action masks"):
        scores_of(model)
    idle = type("Idle", (), {"predict": lambda self, seen: np.zeros(len(seen), int)})()
    assert scores_of(model, wrappers=masked) == scores_of(idle, **OPTIONS)


def test_given_wrappers_may_end_episodes_and_change_rewards():
    given = [functools.partial(wrappers.TimeLimit, max_episode_steps=5), Bonus]
    result = evaluate(load("scripted", ID), ID, 2, wrappers=given)
    assert (result.lengths.tolist(), result.returns.tolist(), result.normalised) == ([5, 5], [5, 5], None)


@pytest.mark.parametrize("algorithm", [A2C, DQN])
@pytest.mark.parametrize(
    "options", [{}, {"obs_type": "grayscale", "frame_stack": 3, "image_size": 36}], ids=str
)
def test_a_zip_and_an_export_know_their_task(algorithm, options, tmp_path):
    small = {"buffer_size": 16} if algorithm is DQN else {}
    model = lively(
        algorithm, single(difficulty=1, **options), "CnnPolicy" if options else "MlpPolicy", **small
    )
    model.save(tmp_path / "model.zip")
    export_agent(model, ID, tmp_path / "agent.safetensors")
    expected = scores_in_own_env(model)
    assert scores_of(algorithm.load(tmp_path / "model.zip", device="cpu")) == expected
    for name in ("model.zip", "agent.safetensors"):
        assert scores_of(load(tmp_path / name, trusted=True)) == expected
        assert scores_of(load(tmp_path / name, trusted=True, **options)) == expected


def test_a_zip_that_was_trained_further_is_asked_for_its_task(tmp_path):
    path = tmp_path / "model.zip"
    lively(A2C, single()).save(path)
    A2C.load(path, env=single(frameskip=30), device="cpu").learn(8).save(path)
    for attempt in (lambda: load(path, ID, trusted=True), lambda: scores_of(A2C.load(path, device="cpu"))):
        with pytest.raises(ValueError, match="does not record the frameskip"):
            attempt()
    assert evaluate(load(path, ID, trusted=True, frameskip=30), ID, 1).lengths.tolist() == [120]


def test_a_zip_with_no_label_is_asked_for_what_it_cannot_tell(command, tmp_path):
    view = {"obs_type": "grayscale", "frame_stack": 3, "image_size": 36}
    model = lively(A2C, single(**view), "CnnPolicy")
    del model.action_space.arcade_envs
    model.save(tmp_path / "old.zip")
    words = ["eval", "collector", "--agent", "old.zip", "--trusted", "--episodes", 1, "--json"]
    code, printed = command(*words)
    assert (code, "frameskip or the obs_type" in printed) == (1, True)
    printed = command(*words, "--option", "frameskip=60", "--option", "obs_type=grayscale")[1]
    assert json.loads(printed)["results"][0]["options"] == view | OPTIONS
    model.options = view | OPTIONS
    model.save(tmp_path / "told.zip")
    assert load(tmp_path / "told.zip", ID, trusted=True).options == view | OPTIONS


@pytest.mark.parametrize("algorithm", [A2C, DQN])
def test_a_zip_from_behind_a_normaliser_is_refused_whatever_its_values(algorithm, tmp_path):
    model = lively(algorithm, vec_env.VecNormalize(batch(), clip_obs=0.5))
    model.save(tmp_path / "model.zip")
    for attempt in (
        lambda: load(tmp_path / "model.zip", trusted=True),
        lambda: load(tmp_path, trusted=True),
        lambda: scores_of(algorithm.load(tmp_path / "model.zip", device="cpu")),
    ):
        with pytest.raises(ValueError, match="normalised observations"):
            attempt()
    model.get_vec_normalize_env().save(tmp_path / "vecnormalize.pkl")
    for source in (tmp_path, tmp_path / "model.zip"):
        assert scores_of(load(source, trusted=True)) == scores_in_own_env(model)


def test_fresh_statistics_and_other_wrappers_do_not_stand_in_for_a_normaliser(tmp_path):
    lively(DQN, vec_env.VecNormalize(batch()), buffer_size=16).save(tmp_path / "model.zip")
    reloaded = DQN.load(tmp_path / "model.zip", device="cpu")
    for given in (vec_env.VecNormalize, vec_env.VecMonitor):
        with pytest.raises(ValueError, match="normalised observations"):
            scores_of(reloaded, wrappers=given)


@pytest.mark.parametrize("wrap", [vec_env.VecCheckNan, vec_env.VecNormalize])
@pytest.mark.parametrize("game", ["flappy", "breakout"])
def test_checkpoints_from_a_callback_open_with_their_own_statistics(game, wrap, tmp_path):
    model = DQN("MlpPolicy", wrap(make_vec_env(game, 4, seed=0)), buffer_size=256, device="cpu")
    model.learn(80, CheckpointCallback(10, tmp_path, save_vecnormalize=True))
    first, last = (load(tmp_path / f"rl_model_{steps}_steps.zip", trusted=True).tensors for steps in (40, 80))
    if wrap is vec_env.VecNormalize:
        assert first["observation.mean"].tolist() != last["observation.mean"].tolist()
        np.testing.assert_allclose(last["observation.mean"], model.env.obs_rms.mean, atol=1e-6)
    else:
        assert "observation.mean" not in last


def test_a_normaliser_of_rewards_alone_is_not_missed(tmp_path):
    model = lively(A2C, vec_env.VecNormalize(batch(), norm_obs=False))
    model.save(tmp_path / "model.zip")
    assert scores_of(load(tmp_path / "model.zip", trusted=True)) == scores_in_own_env(model)


@pytest.mark.parametrize("labelled", [True, False])
def test_an_rl_zoo_folder_opens_when_trusted(labelled, tmp_path):
    model = lively(A2C, vec_env.VecFrameStack(vec_env.VecNormalize(batch()), 2))
    if not labelled:
        del model.action_space.arcade_envs
    folder = tmp_path / "Arcade-Collector-v0_1"
    (inner := folder / "Arcade-Collector-v0").mkdir(parents=True)
    for name in ("Arcade-Collector-v0.zip", "best_model.zip"):
        model.save(folder / name)
    model.get_vec_normalize_env().save(inner / "vecnormalize.pkl")
    (inner / "config.yml").write_text(yaml.dump(collections.OrderedDict(frame_stack=2, normalize=True)))
    (inner / "args.yml").write_text(yaml.dump(collections.OrderedDict(env=ID, env_kwargs=OPTIONS)))
    with pytest.raises(ValueError, match="trusted"):
        load(folder)
    expected = scores_in_own_env(model)
    for source in (folder, folder / "best_model.zip"):
        agent = copy.deepcopy(pickle.loads(pickle.dumps(load(source, trusted=True))))
        assert scores_of(agent) == watched_scores(agent) == expected


def test_settings_are_read_from_other_processes():
    for wrap, refused in ((wrappers.RecordEpisodeStatistics, False), (Twice, True)):
        venv = vec_env.SubprocVecEnv([lambda wrap=wrap: wrap(gym.make(ID, frameskip=60))], "fork")
        model = A2C("MlpPolicy", venv, device="cpu")
        if refused:
            with pytest.raises(ValueError, match="Twice"):
                scores_of(model)
        else:
            assert evaluate(model, ID, 1).lengths.tolist() == [60]
        venv.close()


@pytest.mark.parametrize("width", [73, 8])
def test_a_recurrent_model_plays_with_its_memory_and_is_not_exported_without_it(width, tmp_path):
    network = {"policy_kwargs": {"lstm_hidden_size": width}, "n_steps": 8, "batch_size": 8, "n_epochs": 1}
    model = lively(RecurrentPPO, single(), "MlpLstmPolicy", **network)
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="LSTM"):
        export_agent(model, ID)
    from_zip = load(tmp_path / "model.zip", trusted=True)
    assert scores_of(from_zip) == watched_scores(model) == scores_in_own_env(model)


def test_an_export_that_would_act_otherwise_is_refused():
    class Contrary(ActorCriticPolicy):
        def _predict(self, observation, deterministic=False):
            return super()._predict(-observation, deterministic)

    with pytest.raises(ValueError, match="Contrary"):
        export_agent(lively(A2C, single(), Contrary), ID)
    with pytest.raises(ValueError, match="VecFrameStack"):
        export_agent(lively(A2C, vec_env.VecFrameStack(batch(), 2)), ID)


def test_an_export_is_checked_even_if_the_model_has_one_favourite_action():
    class Doubled(FlattenExtractor):
        def forward(self, observations):
            return 2 * super().forward(observations)

    model = lively(A2C, single(), policy_kwargs={"features_extractor_class": Doubled})
    model.policy.action_net.bias.data[0] = 30
    with pytest.raises(ValueError, match="cannot hold"):
        export_agent(model, ID)


@pytest.mark.parametrize("algorithm", [A2C, ARS])
def test_a_zip_that_only_torch_can_run_plays_and_pickles(algorithm, tmp_path):
    network = {"policy_kwargs": {"activation_fn": lambda: torch.nn.LeakyReLU(0.2)}}
    model = lively(algorithm, single(), **network, **({"n_delta": 1} if algorithm is ARS else {}))
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=r"slope=0\.2|ARSPolicy"):
        export_agent(model, ID)
    agent = pickle.loads(pickle.dumps(load(tmp_path / "model.zip", trusted=True)))
    assert scores_of(agent) == scores_in_own_env(model)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # torch's own, as its compiler is imported
def test_a_compiled_policy_exports(tmp_path):
    model = lively(A2C, single(frame_stack=2))
    model.policy = torch.compile(model.policy, backend="eager")
    model.save(tmp_path / "model.zip")
    from_zip = load(tmp_path / "model.zip", trusted=True)
    assert scores_of(export_agent(model, ID)) == scores_of(from_zip) == scores_in_own_env(model)


@pytest.mark.parametrize("algorithm", [A2C, DQN])
def test_sampled_play_repeats_from_the_seed(algorithm):
    model = algorithm("MlpPolicy", single(), device="cpu")
    model.exploration_rate = 0.5
    exploration = model.action_space.np_random.bit_generator.state
    first, again, other = (scores_of(model, deterministic=False, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert model.action_space.np_random.bit_generator.state == exploration
