"""Shapley values of any function of rows, against a background of rows."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, comb

import numpy as np

from pulsecrete.core.arrays import Flags, Floats

MOST_EXACT_INPUTS = 12
_ORDERS = 128  # sampled above that, each also in reverse
_BLENDS_PER_CALL = 1 << 16


def shapley_values(predict: Callable[[Floats], Floats], rows: Floats, background: Floats) -> Floats:
    """Rows x inputs. For each row they add up to its prediction less the background's mean.

    Each pair of a row and a background row is its own game, in which only the inputs that differ
    can play. Leaving the others out is exact, and halves the work for each.
    """
    rows, original = _distinct(rows)
    own = np.repeat(rows, len(background), axis=0)
    other = np.tile(background, (len(rows), 1))
    differs = (own != other) & ~(np.isnan(own) & np.isnan(other))
    players = differs.sum(axis=1)
    values = np.zeros(own.shape)
    for count in np.unique(players[players > 0]).tolist():
        coalitions, weights = _game(count)
        pairs = np.flatnonzero(players == count)
        calls = ceil(len(pairs) * len(coalitions) / _BLENDS_PER_CALL)
        for part in np.array_split(pairs, calls):
            player = np.maximum(differs[part].cumsum(axis=1) - 1, 0)
            takes_own = coalitions[:, player].swapaxes(0, 1)
            blends = np.where(takes_own, own[part, None], other[part, None])
            worth = predict(blends.reshape(-1, own.shape[1])).reshape(len(part), len(coalitions))
            values[part] = np.take_along_axis(worth @ weights, player, axis=1) * differs[part]
    return values.reshape(len(rows), *background.shape).mean(axis=1)[original]


def _distinct(rows: Floats) -> tuple[Floats, np.ndarray]:
    _, first, original = np.unique(
        np.where(np.isnan(rows), np.inf, rows), axis=0, return_index=True, return_inverse=True
    )
    return rows[first], original.ravel()


@lru_cache(maxsize=32)
def _game(players: int) -> tuple[Flags, Floats]:
    """Coalitions x players: who is in, and the weight of its worth in each player's value."""
    if players <= MOST_EXACT_INPUTS:
        coalitions = (np.arange(1 << players)[:, None] >> np.arange(players)) & 1 == 1
        others = coalitions.sum(axis=1, keepdims=True) - coalitions
        chance = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
        return coalitions, np.where(coalitions, 1, -1) * chance[others]
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(players), (_ORDERS, 1)), axis=1)
    turns = np.vstack([turns, players - 1 - turns])[:, None]
    joined = np.arange(players + 1)[:, None]
    weights = (turns == joined - 1).astype(float) - (turns == joined)
    return (turns < joined).reshape(-1, players), weights.reshape(-1, players) / len(turns)
