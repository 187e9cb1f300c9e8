"""Which ranks of an index can be told apart."""

from collections.abc import Iterator

import pandas as pd

from pcareport.stats.analysis import Analysis
from pcareport.support.finding import Finding, Record

_MOST_NAMED = 4


class Contenders(Record):
    """The rows whose interval reaches one end, or that lie in the interval of the row at that end."""

    rows: list[str | int]
    """By name or number, from that end."""
    count: int


class RowsRanked(Finding):
    first: Contenders
    last: Contenders
    typical_places: int
    """That the median interval covers."""


def judge_ranks(analysis: Analysis) -> Iterator[Finding]:
    if ranking := analysis.rows.ranking:
        rows = ranking.rows.sort_values("rank", kind="stable")
        top, bottom = rows.iloc[0], rows.iloc[-1]
        yield RowsRanked(
            _contenders(rows[(rows["rank_low"] == 1) | (rows["rank"] <= top["rank_high"])]),
            _contenders(
                rows[(rows["rank_high"] >= bottom["rank"]) | (rows["rank"] >= bottom["rank_low"])][::-1]
            ),
            round((rows["rank_high"] - rows["rank_low"]).median()) + 1,
        )


def _contenders(rows: pd.DataFrame) -> Contenders:
    named = rows[:_MOST_NAMED]
    return Contenders(named["row" if named["id"].isna().any() else "id"].tolist(), len(rows))
