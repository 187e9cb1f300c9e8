"""Finds room for labels. Deterministic, and in points from the frame's bottom left corner."""

from dataclasses import dataclass

import numpy as np

from pcareport.arrays import Floats, Mask

_CELL = 1.5
_NEAR = np.array([0.0, 5, 11, 19])
_FAR = np.array([0.0, 4, 9, 15, 23, 33, 46, 62, 82, 108, 140, 180])
_ANGLES = np.radians(np.arange(0, 360, 15))


@dataclass(frozen=True)
class Request:
    x: float
    y: float
    width: float
    height: float
    needed: bool
    """A needed label covers marks if it must. Another is left out."""
    direction: float = 0
    """The preferred side, in radians."""
    clearance: float = 3.5


@dataclass(frozen=True)
class Spot:
    box: Floats
    """Left, bottom, right, top."""
    leader: Floats | None
    """A line from the point to the label, if they are apart."""


def place(
    requests: list[Request], marks: Floats, lines: Floats, size: tuple[float, float]
) -> list[Spot | None]:
    """In order of importance. No label overlaps another or leaves the frame."""
    ink = _Ink(marks, lines, size)
    taken, leaders = np.empty((0, 4)), np.empty((0, 2))
    spots: list[Spot | None] = []
    for request in requests:
        boxes, starts, ends, reach, cost = _candidates(request)
        covered = ink.within(boxes)
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= size).all(axis=1)
        free &= request.needed | (covered == 0)
        free[free] = ~_overlap(boxes[free], taken) & ~_overlap(boxes[free], np.hstack([leaders, leaders]))
        at = np.flatnonzero(free)
        if not len(at):
            spots.append(None)
            continue
        # A label beside somebody else's point would be read as theirs, unless a line says otherwise.
        crowded = ink.marks_within(boxes[at] + [-3, -2, 3, 2]) > ink.marks_within(
            boxes[at] + [-3, -2, 3, 2], request
        )
        routes = _along(starts[at], ends[at], 8)
        crossing = _overlap(np.tile(routes.reshape(-1, 2), 2), taken).reshape(len(at), -1).any(axis=1)
        crossing &= reach[at] > 0
        total = cost[at] + 1.5 * covered[at] + 60 * crossing + 9 * (crowded & (reach[at] == 0))
        best = at[total.argmin()]
        if not request.needed and total.min() > 40:
            spots.append(None)
            continue
        leader = np.array([starts[best], ends[best]]) if reach[best] > 0 else None
        taken = np.vstack([taken, boxes[best] + [-1.5, -0.2, 1.5, 0.2]])
        if leader is not None:
            leaders = np.vstack([leaders, _along(leader[:1], leader[1:], int(reach[best] / 4) + 2)[0]])
        spots.append(Spot(boxes[best], leader))
    return spots


def sampled(segments: Floats) -> Floats:
    """Points along line segments, close enough together to stand for them."""
    counts = np.minimum(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) / _CELL, 600).astype(int) + 2
    owner = np.repeat(np.arange(len(segments)), counts)
    share = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner]) / (counts[owner] - 1)
    return segments[owner, 0] + share[:, None] * (segments[owner, 1] - segments[owner, 0])


def _candidates(request: Request) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    reach, turn = (grid.ravel() for grid in np.meshgrid(_FAR if request.needed else _NEAR, _ANGLES))
    heading = np.column_stack([np.cos(turn + request.direction), np.sin(turn + request.direction)])
    anchor, half = np.array([request.x, request.y]), np.array([request.width, request.height]) / 2
    ends = anchor + heading * (request.clearance + reach[:, None])
    # The box touches the end of the line with a corner, or with a side when the line is nearly straight.
    centres = ends + half * np.clip(heading * 2.5, -1, 1)
    cost = reach + 5 * (1 - np.cos(turn))
    return np.hstack([centres - half, centres + half]), anchor + heading * 2.5, ends, reach, cost


def _along(starts: Floats, ends: Floats, count: int) -> Floats:
    return starts[:, None] + np.linspace(0, 1, count)[:, None] * (ends - starts)[:, None]


def _overlap(boxes: Floats, others: Floats) -> Mask:
    left, bottom, right, top = boxes.T[:, :, None]
    met = (left < others[:, 2]) & (right > others[:, 0]) & (bottom < others[:, 3]) & (top > others[:, 1])
    return np.asarray(met.any(axis=1))


class _Ink:
    """Counts what lies in many boxes at once, from running totals over a grid."""

    def __init__(self, marks: Floats, lines: Floats, size: tuple[float, float]) -> None:
        self._last = (np.array(size) / _CELL).astype(int) + 1
        bodies = (marks[:, None] + [[-1.3, -1.3], [-1.3, 1.3], [1.3, -1.3], [1.3, 1.3]]).reshape(-1, 2)
        self._all = self._totals(np.vstack([bodies, lines]))
        self._marks = self._totals(marks)

    def within(self, boxes: Floats) -> Floats:
        return self._count(self._all, boxes)

    def marks_within(self, boxes: Floats, only: Request | None = None) -> Floats:
        if only is None:
            return self._count(self._marks, boxes)
        point = np.array([[only.x, only.y, only.x, only.y]])
        return _overlap(boxes + np.array([-1, -1, 1, 1]) * _CELL, point) * 1.0

    def _cells(self, points: Floats) -> tuple[np.ndarray, ...]:
        return tuple(np.clip(points / _CELL, 0, self._last - 1).astype(int).T)

    def _totals(self, points: Floats) -> Floats:
        grid = np.zeros(self._last + 1, dtype=np.float32)
        grid[1:, 1:][self._cells(points)] = 1
        return grid.cumsum(axis=0).cumsum(axis=1)

    def _count(self, totals: Floats, boxes: Floats) -> Floats:
        (left, bottom), (right, top) = self._cells(boxes[:, :2]), self._cells(boxes[:, 2:])
        count: Floats = totals[right + 1, top + 1] - totals[left, top + 1] - totals[right + 1, bottom]
        return count + totals[left, bottom]
