"""Which findings the body gives as choices, and which as faults of the data. The appendix has the rest."""

from pcareport.findings import built_in, correlation, gaps, limits, outliers
from pcareport.plan import findings as planned
from pcareport.read import findings as reader
from pcareport.support.finding import Finding

CHOICES: tuple[type[Finding], ...] = (
    planned.MatrixRead,
    reader.NoHeader,
    reader.TableWidened,
    reader.RowsSelected,
    planned.RowsRemoved,
    planned.TotalsRows,
    planned.RowsDropped,
    planned.RowsWeighted,
    planned.TopVariable,
    planned.AnswersScored,
    planned.TicksRead,
    planned.CategoriesAnalysed,
    planned.RareLevelsPooled,
    planned.TotalsSetAside,
    planned.FormulasSetAside,
    planned.CopiesSetAside,
    planned.StructuralGapsSetAside,
    planned.ColumnsTransformed,
    planned.RowsDifferenced,
    correlation.CorrelationChosen,
    planned.LabelsMasked,
)

FAULTS: tuple[type[Finding], ...] = (
    planned.SuspectedTransposed,
    planned.SuspectedLongTable,
    planned.SuspectedMissingCode,
    planned.UnparsedCells,
    planned.UnreadableColumns,
    planned.LimitsSubstituted,
    planned.ValuesOutsideDomain,
    planned.UnseenLevels,
    gaps.ValuesImputed,
    reader.MetadataUnmatched,
    planned.DuplicateRows,
    planned.DuplicateIds,
    planned.SimilarLabels,
    planned.PossibleTotalsRow,
    planned.ConstantRowSum,
    planned.CopiedColumns,
    planned.SummedColumns,
    planned.LinearDependence,
    built_in.VariablesInSameOrder,
    limits.NearCopies,
    planned.MatrixMended,
    correlation.EmptyCellsCorrected,
    correlation.CorrelationsAtLimit,
    correlation.CorrelationsSmoothed,
    outliers.OutliersFound,
)
