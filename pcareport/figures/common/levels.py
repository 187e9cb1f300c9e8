"""The levels of the analysed categories, as points among the rows."""

from collections import Counter

import numpy as np
import pandas as pd

from pcareport.figures.common.names import shorten_all
from pcareport.presentation.view import View
from pcareport.read.cells.levels import pool_name
from pcareport.read.cells.spelling import TRUTH
from pcareport.support.arrays import Ints

_ALWAYS_NAMED = 16


def level_frame(view: View, terms: Ints) -> pd.DataFrame:
    """Those that shape the plane most come first, since they get the best places for their labels."""
    plane, every = list(view.components), view.analysis.table.recipe.terms
    terms = terms[np.argsort(-(view.axes.correlations[terms][:, plane] ** 2).sum(axis=1), kind="stable")]
    uses = Counter(str(term.level).casefold() for term in every)

    def label(at: int) -> str:
        """A level is named alone only if that says whose it is."""
        level = str(every[at].level)
        speaks = (
            uses[level.casefold()] == 1
            and sum(map(str.isalpha, level)) > 3
            and level.lower() not in {*TRUTH, "other", "none", pool_name(view.content.language).lower()}
        )
        return level if speaks else view.content.label(every[at].name)

    data = pd.DataFrame(
        {"variable": [every[at].variable for at in terms], "level": [every[at].level for at in terms]}
    )
    data["share"] = view.axes.center[terms]
    data[view.component_names] = view.axes.level_scores[terms][:, plane]
    data[".label"], data[".needed"] = shorten_all(map(label, terms), 110, 8), data.index < _ALWAYS_NAMED
    return data
