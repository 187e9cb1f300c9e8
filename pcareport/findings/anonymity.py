"""Which findings an anonymous report may hold. The type decides, and one that is not listed is withheld."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from pcareport import rules
from pcareport.findings import (
    built_in,
    changes,
    clusters,
    comparisons,
    components,
    correlation,
    course,
    customs,
    gaps,
    groups,
    influence,
    items,
    levels,
    limits,
    meaning,
    outliers,
    pairs,
    profiles,
    relations,
    sensitivity,
    time,
    variables,
)
from pcareport.plan import findings as planned
from pcareport.plan import questions
from pcareport.plan.source import Table
from pcareport.read import findings as reader
from pcareport.support.finding import Finding

F = TypeVar("F", bound=Finding)

SAFE: set[type[Finding]] = {
    planned.AnchorsRead,
    planned.AnswersScored,
    planned.TicksRead,
    planned.CategoriesAnalysed,
    planned.CategoriesLeftOut,
    planned.CodedColumns,
    planned.ConstantColumns,
    planned.CoordinatesSetAside,
    planned.CopiedColumns,
    planned.CopiesSetAside,
    planned.DecimalComma,
    reader.Delimiter,
    reader.DescriptionRow,
    planned.DummiesSetAside,
    planned.FollowUpSetAside,
    planned.FooterRows,
    planned.LabelsMasked,
    planned.LimitsSubstituted,
    planned.LinearDependence,
    planned.MatrixMended,
    planned.MatrixRead,
    reader.MetadataJoined,
    planned.MostlyEmptyColumns,
    reader.NoHeader,
    planned.NonItemsSetAside,
    planned.NumbersSetAside,
    reader.NumericHeader,
    planned.PointsSetAside,
    planned.RareLevelsHidden,
    planned.RareLevelsPooled,
    planned.ResponsesSetAside,
    reader.RowNames,
    planned.RowsDifferenced,
    reader.RowsSelected,
    planned.RowsWeighted,
    reader.SheetChosen,
    planned.SingleGroup,
    planned.SummedColumns,
    planned.SuspectedLongTable,
    planned.SuspectedTransposed,
    reader.TableWidened,
    reader.TalliesLeftOut,
    reader.TextEncoding,
    planned.ThousandsSeparator,
    reader.TitleRows,
    planned.TopVariable,
    planned.TotalsSetAside,
    planned.UnitsInCells,
    reader.UnitsRow,
    planned.UnreadableColumns,
    planned.WeightsSetAside,
    planned.ColumnsTransformed,
    planned.FormulasSetAside,
    planned.NonMembersSetAside,
    planned.StructuralGapsSetAside,
    planned.ValuesOutsideDomain,
    questions.MeasurementOrNot,
    questions.NameNoLongerFits,
    built_in.SharedZeros,
    built_in.VariablesInSameOrder,
    changes.NoDrift,
    changes.RowsWithinLimits,
    clusters.ClustersFound,
    clusters.NoClusters,
    correlation.CorrelationChosen,
    correlation.CorrelationsAtLimit,
    correlation.CorrelationsSmoothed,
    correlation.EmptyCellsCorrected,
    comparisons.CorrelationFades,
    comparisons.CorrelationReverses,
    comparisons.GroupsAlike,
    comparisons.GroupsDiffer,
    comparisons.GroupsOnSmallComponent,
    comparisons.NumberFollows,
    comparisons.OutcomeRate,
    components.Adequacy,
    components.CloseCall,
    components.ComponentsRetained,
    components.ComponentsTied,
    components.LargeButNotAboveNoise,
    components.NoStructure,
    components.StructureHiddenByUnits,
    course.ChangesAnalysed,
    course.FollowsCycle,
    customs.ComponentIsBaseline,
    customs.CountsAnalysedRaw,
    customs.EnvironmentFitted,
    customs.ResponseFollows,
    customs.RowTotalsDominate,
    customs.TransformSuggested,
    groups.GroupsApart,
    groups.GroupsCompared,
    items.ComponentsCorrelate,
    items.ItemsChecked,
    items.RotationSuggested,
    levels.ArchEffect,
    levels.SharesDiluted,
    limits.FewRows,
    limits.LimitsStated,
    limits.ManyGapsFilled,
    limits.ManyRowsLeftOut,
    limits.NearCopies,
    limits.OnlyAssociations,
    limits.RowsLookSerial,
    limits.RowsPersist,
    limits.SharedCourse,
    limits.UnitsDiffer,
    meaning.ComponentRead,
    meaning.ComponentsHold,
    meaning.LittleToCondense,
    meaning.PatternFromOutliers,
    meaning.RotationNeedsTwo,
    meaning.TooFewRowsToRead,
    meaning.VariablesApart,
    outliers.TooFewRowsToScreen,
    pairs.StrongestPair,
    profiles.OnlySize,
    relations.BatchEffect,
    sensitivity.ConclusionFragile,
    sensitivity.RefitAgrees,
    sensitivity.RefitsCompared,
    sensitivity.ScalingCompared,
    sensitivity.ShareInterval,
    time.ChangesRelated,
    time.ChangesUnrelated,
    time.NoSerialDependence,
    time.SerialDependence,
    variables.SkewedVariables,
}
"""These hold columns' names, counts, statistics of many rows, and labels that the reader let through."""


def _without(**blanks: Any) -> Callable[[Any, Table], Finding]:
    return lambda finding, _: replace(finding, **blanks)


def _without_codes(finding: planned.SuspectedMissingCode | planned.PossibleMissingCode, _: Table) -> Finding:
    """What looks like a code may be the top earner's pay."""
    return replace(finding, cells=[replace(cell, value=None, text=None) for cell in finding.cells])


def _without_least_value(finding: planned.ConstantRowSum, _: Table) -> Finding:
    """The pseudo-count is half the least value, so only its order of magnitude stays."""
    name, _colon, count = finding.suggestion.partition(":")
    if not count or not float(count) > 0:
        return finding
    return replace(finding, suggestion=f"{name}:{10.0 ** math.floor(math.log10(float(count))):g}")


def _without_few_rows(finding: changes.Drifted, table: Table) -> Finding:
    """The verdict and its variables stay, but no mean of a few rows, or of rows that may be one unit's."""
    fewest = rules.FEWEST_ANONYMOUS_ROWS
    shared = {one.name for one in table.departures if one.differing >= fewest and not table.counted_by}
    finding = replace(finding, constants=[one for one in finding.constants if one.name in shared])
    if table.rows_used >= (rules.FEWEST_ROWS_TO_RESAMPLE if table.counted_by else fewest):
        return finding
    return replace(finding, means=[], shares=[], spreads=[], links=[])


_FAR_VALUE = dict.fromkeys(("far_variable", "far_distance", "far_row"))

REDACTED: dict[type[Finding], Callable[[Any, Table], Any]] = {
    reader.AnnotationsLeftOut: _without(columns=[]),  # In a transposed file, these may be people.
    planned.ConstantRowSum: _without_least_value,
    planned.DuplicateIds: _without(ids=[]),
    planned.DuplicateRows: _without(rows=[]),
    reader.FilesCombined: _without(files=[]),
    planned.FlaggedValues: _without(flags=[]),
    reader.MetadataRepeated: _without(ids=[]),
    reader.MetadataUnmatched: _without(ids=[]),
    reader.MetadataUnused: _without(ids=[]),
    planned.PossibleMissingCode: _without_codes,
    planned.PossibleTotalsRow: _without(rows=[], labels=[]),
    planned.RowsDropped: _without(rows=[]),
    planned.RowsRemoved: _without(ids=[]),
    planned.SimilarLabels: _without(labels=[]),
    planned.SuspectedMissingCode: _without_codes,
    planned.TotalsRows: _without(rows=[], labels=[]),
    planned.UnparsedCells: _without(cells=[]),
    planned.UnseenLevels: _without(labels=[]),
    questions.GapOrValue: lambda one, _: replace(one, value=None) if one.value else one,
    questions.GapsFollowColumn: _without(levels=[]),
    changes.Drifted: _without_few_rows,
    changes.RowsBeyondLimits: _without(rows=[]),
    gaps.ValuesImputed: _without(mostly=None),
    influence.ComponentFromFewRows: _without(rows=[], mostly=None),
    influence.ComponentLeansOnRows: _without(rows=[], mostly=None),
    course.CourseInTime: _without(contrast=None),
    outliers.NoOutliers: _without(**_FAR_VALUE),
    outliers.OutliersFound: _without(rows=[], mostly=None, **_FAR_VALUE),
}
"""These are still told, without what points at a row. Exit codes and other sentences rest on several."""


def anonymised(findings: Iterable[F], table: Table) -> tuple[F, ...]:
    """A subclass may add evidence, so it does not inherit its parent's place in either list."""
    return tuple(
        one if type(one) in SAFE else REDACTED[type(one)](one, table)
        for one in findings
        if type(one) in SAFE or type(one) in REDACTED
    )
