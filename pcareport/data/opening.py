"""The entry points: anything that holds a table becomes a Source."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcareport.data.files import dataset_name
from pcareport.data.source import Category, Chunk, Column, Recipe, Role, Source, T, Table
from pcareport.errors import InputError
from pcareport.options import Options


@dataclass(frozen=True)
class _OneChunk:
    table: Table
    chunk: Chunk
    remote: bool = False

    def fold(self, summarise: Callable[[Chunk], T], merge: Callable[[T, T], T], step: str) -> T:
        return summarise(self.chunk)

    def chunks(self) -> Iterator[Chunk]:
        yield self.chunk


def _read(data: Any, options: Options, variables: tuple[str, ...], every_row: bool) -> Source:
    path = Path(data) if isinstance(data, str | Path) else None
    frame = (pd.read_csv(path) if path else pd.DataFrame(data)).rename(columns=str)
    numeric = list(frame.select_dtypes("number"))
    named = {options.group, options.id, *options.exclude, *options.supplementary}
    active = list(variables) or [c for c in numeric if c not in named and c != "year"]
    text = [c for c in frame if c not in numeric and c not in options.exclude]
    id_ = options.id or next((c for c in text if frame[c].is_unique), None)
    labels = [c for c in text if c != id_]
    group = options.group or next(iter(labels), None)
    labels = [group, *(c for c in labels if c != group)] if group else []
    numbers = [c for c in numeric if c in options.supplementary]
    if len(active) < 2:
        raise InputError("A PCA needs at least two numeric columns.")
    values = frame[active].to_numpy(float)
    gaps = np.isnan(values)
    keep = every_row | ~(gaps.any(axis=1) if options.missing == "drop" else gaps.all(axis=1))
    used = frame[keep]
    coded = [pd.factorize(used[c], sort=True) for c in labels]
    chunk = Chunk(
        np.flatnonzero(keep) + 1,
        values[keep],
        used[numbers].to_numpy(float),
        np.array([codes for codes, _ in coded], int).reshape(len(labels), len(used)).T,
        pa.array(used[id_].astype(str).tolist()) if id_ and not options.anonymous else None,
    )
    roles: dict[Any, Role] = dict.fromkeys([*labels, *numbers], "supplementary")
    roles |= {group: "group", id_: "id"}
    roles |= dict.fromkeys(active, "active")
    table = Table(
        name=dataset_name(path) if path else "data",
        file=path.name if path else None,
        sha256=hashlib.sha256(path.read_bytes() if path else values.tobytes()).hexdigest(),
        rows_read=len(frame),
        rows_used=len(used),
        columns=tuple(Column(str(c), roles.get(c, "ignored"), "by its type") for c in frame),
        recipe=Recipe(tuple(active), id_),
        numbers=tuple(numbers),
        categories=tuple(Category(c, tuple(map(str, v))) for c, (_, v) in zip(labels, coded, strict=True)),
        group=group,
    )
    return _OneChunk(table, chunk)


@contextmanager
def open_table(data: Any, options: Options) -> Iterator[Source]:
    yield _read(data, options, options.columns, False)


@contextmanager
def open_with_recipe(data: Any, recipe: Recipe, options: Options, *, every_row: bool) -> Iterator[Source]:
    yield _read(data, options, recipe.variables, every_row)
