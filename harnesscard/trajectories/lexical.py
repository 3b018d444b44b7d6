"""Lexical drift: the smoothed KL divergence of each input's words from the first input's.

No word becomes a Python object. Words are hashed in arrays, and one sort of (word, step) keys
gives every word's count at every step, so the cost does not grow with the number of steps.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harnesscard.trajectories.record import Passage

Integers = NDArray[np.int64]

_WORD_BYTES = 32
_FOLD = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 0
    for byte in bytes(range(256)).lower()
)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_ONES, _TOPS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)


def _until_zero(chunks: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Clear each chunk from its first zero byte on, and return the places of those with none."""
    zeros = chunks - _ONES
    zeros &= ~chunks
    zeros &= _TOPS
    whole = np.flatnonzero(zeros == 0)
    zeros ^= zeros - np.uint64(1)
    chunks &= zeros
    return whole


def _words(texts: list[str]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Return a hash of each word of the texts, and how many words each text has."""
    parts = [text.encode("utf-8", "surrogatepass") for text in texts]
    folded = b" ".join([b"", *parts, b" " * _WORD_BYTES]).translate(_FOLD)
    inside = np.frombuffer(folded, np.uint8) != 0
    starts = np.flatnonzero(inside[1:] > inside[:-1])
    edges = np.cumsum(np.fromiter(map(len, parts), np.intp, len(parts)) + 1)
    # The eight bytes that follow each position, as one number.
    eights: NDArray[np.uint64] = np.ndarray((len(folded) - 8,), "<u8", folded, 1, (1,))
    hashes = eights[starts]
    longer = _until_zero(hashes)
    hashes *= _MIX
    for offset in range(8, _WORD_BYTES, 8):
        chunks = eights[starts[longer] + offset]
        still_longer = _until_zero(chunks)
        so_far = hashes[longer]
        hashes[longer] = ((so_far ^ (so_far >> np.uint64(29))) + chunks) * _MIX
        longer = longer[still_longer]
    return hashes, np.diff(np.searchsorted(starts, edges), prepend=0)


def _events(passages: list[Passage], steps: int, bits: int) -> tuple[Integers, Integers]:
    """Return a sorted key for each word that enters or leaves, and the size of each input.

    A key's low `bits` hold the step, and below it whether the word leaves.
    """
    hashes, sizes = _words([passage.text for passage in passages])
    keys = hashes.view(np.int64)
    keys &= -1 << bits
    enters = np.array([passage.enters for passage in passages])
    leaves = np.array([passage.leaves or steps + 1 for passage in passages])
    moved = np.bincount(enters, sizes, steps + 2) - np.bincount(leaves, sizes, steps + 2)
    goes = leaves <= steps
    leaving = keys[np.repeat(goes, sizes)] | np.repeat(2 * leaves[goes] + 1, sizes[goes])
    keys |= np.repeat(2 * enters, sizes)
    if len(leaving):
        keys = np.concatenate([keys, leaving])
    keys.sort()
    return keys, np.cumsum(moved[1:-1]).astype(np.int64)


def _runs(values: Integers) -> tuple[Integers, Integers]:
    """Return where each run of equal values starts, and its length."""
    differs = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:-1])
    bounds = np.flatnonzero(differs)
    return bounds[:-1], bounds[1:] - bounds[:-1]


def lexical_drift(passages: list[Passage], steps: int) -> NDArray[np.float64] | None:
    """Return the divergence at each step in nats, or None if the first input has no words.

    With counts c now and f at first, n and m words in all, and v distinct words in either input,
    it is Σ (c + 1) ln((c + 1) / (f + 1)) / (n + v) + ln((m + v) / (n + v)). A word in neither
    adds nothing to the sum, so the sum changes only by the words that enter or leave.
    """
    if not passages:
        return None
    bits = (2 * steps + 1).bit_length()
    events, words = _events(passages, steps, bits)
    if not words[0]:
        return None
    starts, change = _runs(events)
    keys = events.take(starts)
    moment = keys & ((1 << bits) - 1)
    if len(events) > words[-1]:
        change *= np.tile([1, -1], steps + 1).take(moment)
    heads, lengths = _runs(keys >> bits)
    first = np.where(moment[heads] == 2, change[heads], 0)
    after = np.cumsum(change)
    after -= np.repeat(after[heads] - change[heads], lengths)
    before = after - change

    def running(values: NDArray[Any]) -> NDArray[np.float64]:
        return np.cumsum(np.bincount(moment, values, 2 * steps + 2), dtype=np.float64)[3::2]

    smoothed = np.arange(1.0, after.max() + 2)
    logs = np.log(smoothed)
    weighted, first_logs = smoothed * logs, np.repeat(logs[first], lengths)
    terms = weighted.take(after)
    terms -= weighted.take(before)
    terms -= change * first_logs
    sums = running(terms) - logs[first].sum()
    # A word of the first input is among the distinct ones whatever its count.
    appears = ((before == 0).view(np.int8) - (after == 0).view(np.int8)) * (first_logs == 0)
    distinct = running(appears) + np.count_nonzero(first)
    drift = sums / (words + distinct) + np.log((words[0] + distinct) / (words + distinct))
    # Rounding in the running sums must not show as drift.
    return np.where(drift > 1e-12, drift, 0.0)
