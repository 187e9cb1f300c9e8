"""Whether a table has one value in each row, and the variables' names in a column."""

from pcareport.plan import thresholds as th
from pcareport.plan.evidence import Evidence
from pcareport.plan.findings import SuspectedLongTable
from pcareport.read.layout.long_form import long_form
from pcareport.read.thresholds import LONG_NUMERIC_COLUMNS
from pcareport.support.reasons import Reason


def seems_long(evidence: Evidence, *, sure: bool) -> SuspectedLongTable | None:
    options, names, numeric = evidence.request.options, evidence.names, evidence.draft.variables
    if options.names_from or options.transpose or len(numeric) > LONG_NUMERIC_COLUMNS:
        return None
    kinds = enumerate(evidence.draft.holds)
    labels = [
        at
        for at, kind in kinds
        if at not in numeric and kind not in (Reason.EMPTY, Reason.NESTED, Reason.SPARSE)
    ]
    # A scatter of rows would part the values of one observation.
    (first,) = next(
        evidence.cleaned.blocks.summaries(lambda block: [block], lambda first, _: first, "Reading the data")
    )
    found = long_form(first, names=names, numeric=numeric, labels=labels[: th.POSSIBLE_UNITS], sure=sure)
    return None if found is None else SuspectedLongTable(*(names[at] for at in found))
