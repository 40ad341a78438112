"""Holding out, stopping, devices and the progress bar."""

import numpy as np
import pytest
import torch

from benchmarks.network_data import curved_utility
from ordinal_affect import InputError, RankNet, from_ratings
from ordinal_affect.core import progress
from ordinal_affect.learners.networks.descent import choose_device
from ordinal_affect.learners.networks.holdout import hold_out


def held_out(y, seed=0):
    return hold_out(y, 0.2, np.random.default_rng(seed))


@pytest.mark.parametrize("as_list", [False, True])
def test_whole_groups_are_held_out_and_no_pair_is_lost(as_list):
    _, y = curved_utility(200, 0, n_groups=10)
    holdout = held_out(y.sample(10**6) if as_list else y)
    held = np.isin(y.groups, y.groups[holdout.rows])
    assert held.sum() == len(holdout.rows) == 40
    assert holdout.validation.n_pairs == y[held].n_pairs
    assert holdout.training.n_pairs == y[~held].n_pairs


def test_the_largest_group_is_always_trained_on():
    y = from_ratings(np.arange(110), groups=np.arange(110) >= 100)
    assert all(held_out(y, seed).rows.min() == 100 for seed in range(6))


def test_a_tiny_second_group_does_not_decide_when_to_stop():
    y = from_ratings(np.arange(202), groups=np.arange(202) >= 200)
    assert len(held_out(y).rows) == 40


def test_a_last_stretch_without_pairs_gives_way_to_random_items():
    y = from_ratings(np.arange(100) < 50, start=np.arange(100), end=np.arange(100) + 1)
    assert held_out(y).validation.n_pairs > 0


def test_one_group_gives_up_items_and_their_pairs():
    y = from_ratings(np.arange(100)).sample(300)
    holdout = held_out(y)
    assert len(holdout.rows) == 20
    assert not np.isin([holdout.training.winner, holdout.training.loser], holdout.rows).any()
    assert holdout.training.n_pairs + holdout.validation.n_pairs == 300


def test_one_group_in_time_gives_up_its_last_stretch():
    time = np.random.default_rng(0).permutation(100)
    y = from_ratings(np.arange(100), time=time, memory=3)
    assert sorted(time[held_out(y).rows]) == list(range(80, 100))


def test_training_stops_and_keeps_the_best_step():
    X, y = curved_utility(300, 0, n_groups=10)
    model = RankNet(patience=3, refit=False).fit(X, y)
    steps, losses = model.validation_loss_.T
    assert model.n_steps_ == steps[losses.argmin()] < steps[-1] < 200
    pairs, scores = y[model.validation_rows_].to_frame(), model.predict(X[model.validation_rows_])
    loss = np.logaddexp(0, scores[pairs.loser] - scores[pairs.winner]).mean()
    assert losses.min() == pytest.approx(loss, rel=1e-4)


def test_refitting_learns_from_the_held_out_groups_too():
    X, y = curved_utility(300, 0, n_groups=10)
    kept, refitted = (RankNet(patience=3, refit=refit).fit(X, y) for refit in (False, True))
    rows = kept.validation_rows_
    assert refitted.score(X[rows], y[rows]) > kept.score(X[rows], y[rows]) + 0.03


def test_too_few_items_to_hold_out_still_fit():
    model = RankNet().fit([[0.0], [1.0]], [1, 2])
    assert (model.n_steps_, len(model.validation_rows_)) == (200, 0)
    assert model.score([[0.0], [1.0]], [1, 2]) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_is_an_error_and_not_a_model():
    with pytest.raises(InputError, match="Lower learning_rate"):
        RankNet(learning_rate=1e9, max_steps=30).fit(*curved_utility(200, 0))


@pytest.mark.parametrize(("found", "expected"), [(True, "cuda"), (False, "cpu")])
def test_auto_asks_for_a_gpu_when_there_is_one(monkeypatch, found, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: found)
    monkeypatch.setattr(torch, "zeros", lambda size, device: type("Probe", (), {"device": device}))
    assert choose_device("auto").type == expected


@pytest.mark.parametrize("device", ["gpu", "cuda:99", None])
def test_an_unusable_device_is_named(device):
    with pytest.raises(InputError, match=f"device '?{device}"):
        RankNet(device=device).fit([[0.0], [1.0]], [1, 2])


@pytest.mark.parametrize(
    ("quiet_seconds", "terminal", "wanted", "shown"),
    [
        (0, True, True, True),
        (60, True, True, False),
        (0, False, True, False),
        (0, True, False, False),
    ],
)
def test_the_bar_is_for_long_fits_on_a_terminal(
    monkeypatch, capsys, quiet_seconds, terminal, wanted, shown
):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr("rich.console.Console.is_terminal", terminal)
    monkeypatch.setenv("TERM", "xterm")
    RankNet(max_steps=3, progress=wanted).fit([[0.0], [1.0]], [1, 2])
    out, err = capsys.readouterr()
    assert (out, "RankNet" in err, bool(err)) == ("", shown, shown)
