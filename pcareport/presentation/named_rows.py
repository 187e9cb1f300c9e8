"""The rows that a report can name, which its page must be able to find however large the table is."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pcareport.presentation.content import Content
from pcareport.support.jsonable import jsonable

_NUMBER_KEYS = ("row", "rows", "row_number", "copy_of", "others")
_MOST_NAMESAKES = 20


def named_rows(content: Content) -> pd.DataFrame:
    """Each with `row`, `id`, `group` and its scores. It may hold a few that the text has no room for."""
    analysis = content.analysis
    side, score_names = analysis.rows, analysis.model.score_names
    points = side.scored.points
    evidence = [*(finding.evidence for finding in content.findings), *map(jsonable, content.questions)]
    mentions = set(_mentions(evidence))
    by_id = points[points["id"].isin([one for one in mentions if isinstance(one, str)])]
    parts = [
        side.scored.ends,
        *(influence.points for influence in side.influences),
        points[points["row"].isin([one for one in mentions if isinstance(one, int)])],
        by_id.groupby("id").head(_MOST_NAMESAKES),
    ]
    if (head := side.head) is not None:
        ids = [name if isinstance(name, str) else None for name in head.names()]
        first = pd.DataFrame(analysis.model.place(head.values).scores, columns=score_names)
        group = head.codes[:, 0] if analysis.table.group else -1
        parts.append(first.assign(row=head.rows, id=pd.Series(ids, dtype="str"), group=group))
    columns = ["row", "id", "group", *score_names]
    return pd.concat([part[columns] for part in parts], ignore_index=True).drop_duplicates("row")


def _mentions(evidence: Any, key: str = "") -> Iterator[str | int]:
    """Every text, since any may be an id, and the numbers that stand for rows."""
    if isinstance(evidence, Mapping):
        for name, value in evidence.items():
            yield from _mentions(value, name)
    elif isinstance(evidence, list | tuple):
        for value in evidence:
            yield from _mentions(value, key)
    elif isinstance(evidence, str) or (isinstance(evidence, int) and key in _NUMBER_KEYS):
        yield evidence
