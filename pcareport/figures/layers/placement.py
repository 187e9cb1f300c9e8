"""Finds room for labels. Deterministic, and in points from the frame's bottom left corner."""

from dataclasses import dataclass

import numpy as np

from pcareport.support.arrays import Floats, Ints, Mask

_CELL = 1.5
_NEAR = np.array([0.0, 6, 12, 19])
_FAR = np.array([0.0, 6, 11, 17, 24, 33, 46, 62, 82, 108, 140, 180])
_ANGLES = np.radians(np.arange(0, 360, 15))
_NEIGHBOURS = 30

# What each fault costs, as the length of leader that is worth avoiding it.
_TURNED = 5
_COVERED_MARK = 0.8
_HOPELESS = 14
_COVERED_LINE = 0.6
_AMBIGUOUS = 30
_THROUGH_LABEL = 60
_THROUGH_LEADER = 25
_NOT_WORTH_IT = 38
_LEFT_OUT = 1000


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
    covers: bool
    """Whether it lies over some marks."""
    cost: float


def place(
    requests: list[Request], marks: Floats, lines: Floats, size: tuple[float, float]
) -> list[Spot | None]:
    """In order of importance. No label overlaps another or leaves the frame.

    `marks` are the centres of points, and `lines` are points along whatever else labels should keep off.
    """
    panel = _Panel(requests, marks, lines, size)
    orders = [list(range(len(requests)))]
    if all(request.needed for request in requests):
        # In a fan of arrows the first label can shut the others in, so also work round from either side.
        around = sorted(orders[0], key=lambda at: (requests[at].direction + np.pi / 2) % (2 * np.pi))
        orders += [around, around[::-1], orders[0][::-1]]
    tries: list[tuple[float, int, dict[int, Spot | None]]] = []
    for order in orders:
        panel.clear()
        spots = {at: panel.take(requests[at]) for at in order}
        tries.append((sum(spot.cost if spot else _LEFT_OUT for spot in spots.values()), len(tries), spots))
        if tries[-1][0] < _AMBIGUOUS:
            break
    return [min(tries)[2][at] for at in orders[0]]


def sampled(segments: Floats) -> Floats:
    """Points along line segments, close enough together to stand for them."""
    counts = np.minimum(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) / _CELL, 600).astype(int) + 2
    owner = np.repeat(np.arange(len(segments)), counts)
    share = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner]) / (counts[owner] - 1)
    points: Floats = segments[owner, 0] + share[:, None] * (segments[owner, 1] - segments[owner, 0])
    return points


class _Panel:
    def __init__(
        self, requests: list[Request], marks: Floats, lines: Floats, size: tuple[float, float]
    ) -> None:
        self.size = size
        self.anchors = np.array([[request.x, request.y] for request in requests])
        self.points = np.vstack([marks, self.anchors])
        corners = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
        rings = [[one.x, one.y] + corners * one.clearance * 0.55 for one in requests if one.clearance > 4]
        self.marks = _Coverage(np.vstack([(marks[:, None] + 1.5 * corners).reshape(-1, 2), *rings]), size)
        self.lines = _Coverage(lines, size)
        self.clear()

    def clear(self) -> None:
        self.labels: Floats = np.empty((0, 4))
        self.leaders: Floats = np.empty((0, 2, 2))

    def take(self, request: Request) -> Spot | None:
        boxes, leaders, reach, cost = _candidates(request)
        covered = self.marks.within(boxes)
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= self.size).all(axis=1)
        free &= request.needed | (covered == 0)
        free[free] = ~_overlap(boxes[free], self.labels)
        if not free.any():
            return None
        boxes, leaders, led = boxes[free], leaders[free], reach[free] > 0
        routes = leaders[:, :1] + np.linspace(0, 1, 10)[:, None] * (leaders[:, 1:] - leaders[:, :1])
        cut = _overlap(np.tile(routes.reshape(-1, 2), 2), self.labels).reshape(len(boxes), -1).any(axis=1)
        crossed = self.lines.within(boxes)
        cost = (
            cost[free]
            + _COVERED_MARK * np.minimum(covered[free], _HOPELESS)
            + _COVERED_LINE * crossed * (1 + request.needed)
            + _AMBIGUOUS * self._ambiguous(request, boxes, routes, led)
            + _THROUGH_LABEL * (led & cut | _overlap(boxes, np.tile(sampled(self.leaders), 2)))
            + _THROUGH_LEADER * (led & _cross(leaders, self.leaders))
        )
        best = cost.argmin()
        if not request.needed and cost[best] > _NOT_WORTH_IT:
            return None
        self.labels = np.vstack([self.labels, boxes[best] + [-2, -0.2, 2, 0.2]])
        if led[best]:
            self.leaders = np.vstack([self.leaders, leaders[best][None]])
        covers = bool(covered[free][best] or (request.needed and crossed[best]))
        return Spot(boxes[best], leaders[best] if led[best] else None, covers, float(cost[best]))

    def _ambiguous(self, request: Request, boxes: Floats, routes: Floats, led: Mask) -> Floats:
        """A label is read as the nearest point's, or as that of a point that its line runs through."""
        own, points = np.array([[request.x, request.y]]), self.anchors if request.needed else self.points
        away = np.linalg.norm(points - own, axis=1)
        nearest = np.argsort(away, kind="stable")[:_NEIGHBOURS]
        rivals = points[nearest[away[nearest] > 1]]
        rival = _gaps(boxes, rivals).min(axis=1, initial=np.inf)
        passed = _gaps(np.tile(routes[:, 1:].reshape(-1, 2), 2), rivals) < 2.5
        astray = 0.6 * (rival < 4.5) + passed.reshape(len(boxes), -1).any(axis=1)
        mistaken = np.clip((_gaps(boxes, own)[:, 0] + 2 - rival) / 2, 0, 1)
        return np.asarray(np.where(led, astray, mistaken))


def _candidates(request: Request) -> tuple[Floats, Floats, Floats, Floats]:
    reach, turn = (grid.ravel() for grid in np.meshgrid(_FAR if request.needed else _NEAR, _ANGLES))
    heading = np.column_stack([np.cos(turn + request.direction), np.sin(turn + request.direction)])
    anchor, half = np.array([request.x, request.y]), np.array([request.width, request.height]) / 2
    ends = anchor + heading * (request.clearance + reach[:, None])
    # The box touches the end of the line with a corner, or with a side when the line is nearly straight.
    centres = ends + half * np.clip(heading * 2.5, -1, 1)
    leaders = np.stack([anchor + heading * (request.clearance - 1.5), ends - 0.7 * heading], axis=1)
    return np.hstack([centres - half, centres + half]), leaders, reach, reach + _TURNED * (1 - np.cos(turn))


def _overlap(boxes: Floats, others: Floats) -> Mask:
    left, bottom, right, top = boxes.T[:, :, None]
    met = (left < others[:, 2]) & (right > others[:, 0]) & (bottom < others[:, 3]) & (top > others[:, 1])
    return np.asarray(met.any(axis=1))


def _gaps(boxes: Floats, points: Floats) -> Floats:
    outside = np.maximum(np.maximum(boxes[:, None, :2] - points, points - boxes[:, None, 2:]), 0)
    gaps: Floats = np.hypot(outside[..., 0], outside[..., 1])
    return gaps


def _cross(segments: Floats, others: Floats) -> Mask:
    def straddles(one: Floats, other: Floats) -> Mask:
        along, ends = one[..., 1:, :] - one[..., :1, :], other - one[..., :1, :]
        sides = along[..., 0] * ends[..., 1] - along[..., 1] * ends[..., 0]
        return np.asarray(sides.prod(axis=-1) < 0)

    return np.asarray(
        (straddles(segments[:, None], others[None]) & straddles(others[None], segments[:, None])).any(axis=1)
    )


class _Coverage:
    """Counts the occupied cells in many boxes at once, from running totals over a grid."""

    def __init__(self, points: Floats, size: tuple[float, float]) -> None:
        self._last = (np.array(size) / _CELL).astype(int)
        grid = np.zeros(self._last + 2, dtype=np.float32)
        grid[1:, 1:][tuple(self._cells(points))] = 1
        self._totals = grid.cumsum(axis=0).cumsum(axis=1)

    def within(self, boxes: Floats) -> Floats:
        (left, bottom), (right, top) = self._cells(boxes[:, :2] + 0.4), self._cells(boxes[:, 2:] - 0.4) + 1
        totals = self._totals
        count: Floats = totals[right, top] - totals[left, top] - totals[right, bottom] + totals[left, bottom]
        return count

    def _cells(self, points: Floats) -> Ints:
        cells: Ints = np.clip(points / _CELL, 0, self._last).astype(int).T
        return cells
