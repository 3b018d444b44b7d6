"""Lexical drift: the smoothed KL divergence of each input's words from the first input's.

No word becomes a Python object. Words are hashed in arrays, and one sort of (word, step) keys
gives every word's count at every step, so the cost does not grow with the number of steps.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harnesscard.trajectories.record import Passage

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


def _changes(passages: list[Passage], steps: int) -> tuple[NDArray[np.int64], ...]:
    """Return the word, the step and the size of each change in a count, by word and then step."""
    keys, sizes = _words([passage.text for passage in passages])
    # The low bits take the step, and below it whether the word leaves.
    bits = (2 * steps + 1).bit_length()
    signed = keys.view(np.int64)
    signed &= -1 << bits
    enters = [2 * passage.enters for passage in passages]
    leaves = [2 * p.leaves + 1 if p.leaves and p.leaves <= steps else 0 for p in passages]
    leaving = np.empty(0, np.int64)
    if any(leaves):
        marks = np.repeat(leaves, sizes)
        leaving = (signed | marks)[marks != 0]
    signed |= np.repeat(enters, sizes)
    events = np.concatenate([signed, leaving]) if len(leaving) else signed
    if not len(events):
        return events, events, events
    events.sort()
    bounds = np.flatnonzero(np.concatenate([[True], events[1:] != events[:-1], [True]]))
    distinct, size = events[bounds[:-1]], np.diff(bounds)
    if len(leaving):
        size *= 1 - 2 * (distinct & 1)
    return distinct >> bits, (distinct & ((1 << bits) - 1)) >> 1, size


def lexical_drift(passages: list[Passage], steps: int) -> NDArray[np.float64] | None:
    """Return the divergence at each step in nats, or None if the first input has no words.

    With counts c now and f at first, n and m words in all, and v distinct words in either input,
    it is Σ (c + 1) ln((c + 1) / (f + 1)) / (n + v) + ln((m + v) / (n + v)). A word in neither
    adds nothing to the sum, so the sum changes only by the words that enter or leave.
    """
    if not passages:
        return None
    word, step, change = _changes(passages, steps)
    if not len(word):
        return None
    bounds = np.flatnonzero(np.concatenate([[True], word[1:] != word[:-1], [True]]))
    heads, lengths = bounds[:-1], np.diff(bounds)
    first = np.where(step[heads] == 1, change[heads], 0)
    if not first.any():
        return None
    after = np.cumsum(change)
    after -= np.repeat(after[heads] - change[heads], lengths)
    before = after - change
    smoothed = np.arange(1.0, after.max() + 2)
    logs = np.log(smoothed)
    weighted, first_logs = smoothed * logs, np.repeat(logs[first], lengths)

    def running(values: NDArray[Any]) -> NDArray[np.float64]:
        return np.cumsum(np.bincount(step, values, steps + 1), dtype=np.float64)[1:]

    sums = running(weighted[after] - weighted[before] - change * first_logs) - logs[first].sum()
    # A word of the first input is among the distinct ones whatever its count.
    appears = (before == 0).view(np.int8) - (after == 0).view(np.int8)
    distinct = running(appears * (first_logs == 0)) + np.count_nonzero(first)
    words = running(change) + distinct
    drift = sums / words + np.log((first.sum() + distinct) / words)
    # Rounding in the running sums must not show as drift.
    return np.where(drift > 1e-12, drift, 0.0)
