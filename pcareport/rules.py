"""Every threshold behind a verdict, once. docs/error-rates.md gives the error rates that they lead to.

Those without a source are this project's conventions.
"""

from typing import Literal, TypeVar

Grade = TypeVar("Grade")
Grades = tuple[tuple[float, Grade], ...]
KmoGrade = Literal["good", "fair", "weak", "poor"]
OverlapGrade = Literal["mixed", "partly", "little", "apart"]

# How many components.
NOISE_LEVEL = 0.05  # Horn (1965), with the 95th percentile of permutations (Buja and Eyuboglu 1992).
ROW_SPREAD_VARIABLES = 100  # From so many, a row has enough residuals to show its own spread.
LEAST_EXCESS = 1.25  # Times the null's median, after the first component. Many rows make trivia significant.
WEAK_LEVEL = 0.001  # One that lacks that excess, but beats the null at this level, is weak and no noise.
SLIGHT_SHARE = 0.01  # A component below this, which no two variables follow, is slight.
CLEAR_DROP = 2.0  # Slight components are kept only if the variance then falls by this factor.
CLOSE_CALL = (0.02, 0.12)  # P-values that another sample could easily put on the other side.
KAISER_EIGENVALUE = 1.0  # Kaiser (1960), as a multiple of the mean eigenvalue.
CUMULATIVE_SHARE = 0.80  # The middle of Jolliffe's (2002) 70% to 90%.
LARGE_SHARE = 0.15  # A reader will ask about a component this large, even below the noise.
# Kaiser (1974), as rounded.
KMO_GRADES: Grades[KmoGrade] = ((0.795, "good"), (0.695, "fair"), (0.495, "weak"), (0.0, "poor"))
TEST_LEVEL = 0.05

# Stability.
CONFIDENCE = 0.95
FEWEST_ROWS_TO_RESAMPLE = 8
TIE_POSSIBLE_RATIO = 2 / 3  # Below this ratio two variances are not near-equal, however uncertain.
TIE_CERTAIN_RATIO = 0.95  # Above it they are near-equal, however many rows tell them apart.

# Reading a component.
SALIENT_CORRELATION = 0.3  # The usual floor for reading a loading.
SINGLE_VARIABLE_SHARE = 0.7  # Of the squared weights, and of the squared correlations.
DOMINANT_WEIGHT = 0.9  # A squared weight at which the component is that variable.
COMMON_CORRELATION = 0.1  # That variables need with one another, to be said to have something in common.
GUESSED_SCORE = 0.2  # Of the squared weights, on filled values. Such a row is not named as an extreme.
MINOR_SHARE = 0.05  # Below it, a later component is a sliver, which the summary does not read.
MANY_VARIABLES = 30  # Past this, merely numbered variables are not listed.
MOST_READINGS, MOST_ROTATED_READINGS = 6, 8
NAMED_FROM, NAMED_OF_STRONGEST = 0.5, 0.7  # A variable is named from the lesser of the two.
NAMING_SLACK = 0.16  # The share by which that cut may move to reach a gap.
ONE_VARIABLE_CORRELATION = 0.8
AGREEING_PAIRS = 0.9  # Of the named variables, that must correlate for them to be said to go together.
UNCONDENSED_SHARE = 0.65  # Components for each variable, that most of the variation may take.
FEWEST_ROWS_IN_BAND = 5  # For a median or a rate at one end of a component.
FEW_ROWS_TO_TRUST = 40
NEAR_COPY = 0.97
MOST_SUMMARY_WORDS, MOST_SUMMARY_CLAIMS = 250, 14
MOST_READINGS_IN_SUMMARY = 3
SMALL_LOOKING_SHARE = 0.35  # Of PC1, below which the report explains that levels make the shares small.
ARCH_SHARE = 0.5  # Of PC2, for a parabola in PC1 to be what it mostly is.
LEAST_MOVE = 0.25  # Of a variable's interquartile range, for its medians to illustrate anything.
HELD_WHEN_APART, GAIN_BY_RANKS = 0.17, 0.15  # Of a variable's variance.

# Questionnaires. The loadings are those of Tabachnick and Fidell (2007) and Stevens (2002).
CROSS_LOADING, WEAK_LOADING = 0.32, 0.4
POOR_KMO = 0.5  # Kaiser (1974).
FAIR_ALPHA, FEWEST_SCALE_ITEMS = 0.7, 3  # Nunnally (1978).
ITEM_SPREAD_RATIO = 2  # Beyond it the items have no common unit, and alpha is of standardised ones.
MOST_ITEMS = 300

# Spectra and counts.
ARTEFACT_SHARE = 0.95  # Of the change along a component, for it to be a baseline or scatter.
SIZE_CORRELATION, SIZE_VARIATION = 0.85, 0.7  # With a component, and SD over mean, of amounts.
LEAST_SIZE = 100  # Each must pass it, as no percentage does.
TOTALS_CORRELATION, TOTALS_RATIO = 0.9, 2  # With PC1; and of the largest row total to the smallest.

# Relationships and shapes.
STRONG_CORRELATION = 0.7
REVERSAL_CORRELATION, REVERSAL_ERRORS = 0.15, 3  # Within the groups, in itself and in standard errors.
CLEAR_OF_CHANCE = 0.1  # The margin by which a lone correlation must beat chance to enter the summary.
SAME_INFORMATION = 0.997  # A correlation at which two variables are one.
LINEAR_COPY = 0.999  # R squared.
SHARED_ZEROS = 0.2  # Of the rows, for zeros to be what makes a correlation.
SEVERE_SKEW, WIDESPREAD_SKEW = 3.0, 2.0  # For a warning: in any variable, or where most are skewed.
MARKED_SKEW = 1.0  # Bulmer (1979).
FEWEST_ORDERED_VARIABLES = 20
NEIGHBOUR_CORRELATION, WEAKER_NEIGHBOUR_CORRELATION = 0.8, 0.5  # The median, and the lower quartile.
WHOLE_LEVEL = 0.9  # Of a level's rows, for it to lack a variable or to be a cluster.
UNEVEN_GAPS, UNEVEN_GAPS_RATIO = 0.25, 4  # Of a level's rows; and times the share in the other rows.
HEAVY_IMPUTATION = 0.05  # Of all cells.
HEAVY_IMPUTATION_OF_VARIABLE = 0.2

# Outliers, after Hubert, Rousseeuw and Vanden Branden (2005).
FEWEST_ROWS_TO_SCREEN = 12
CLEAN_SHARE = 0.75
FALSE_OUTLIER_LEVEL = 0.05  # The chance that a clean table has any row flagged.
BENDING_SKEW = 0.2  # Milder skew is left alone, however significant.
RESPONSIBLE_SHARE = 0.15  # Of a row's distance, for a variable to be named.
RESPONSIBLE_TOGETHER = 0.4
ONE_VALUE_SHARE = 0.5  # With this much in one residual, a row is not simply far along the pattern.
FULL_DISTANCE_ROWS, FULL_DISTANCE_VARIABLES = 5, 60  # The fewest rows for each variable; the most variables.
TIGHTEST_RELATION = 0.003  # Added to each standardised variance, so that rounding breaks no relation.
LEVEL_VARIANCE = 0.1  # Added to that of each level, which bounds how far out a rare one can put a row.
OUTLIERS_MAKE_COMPONENT = 0.5  # Of its variation.
ONE_ROW_SHARE = 0.25  # Of its variation, for a single row to be pointed out.
WHOLE_GROUP_SHARE = 0.8
FAR_VALUE = 4.0  # Standard deviations at which a reader will ask why a value is no outlier.
WILD_VALUE = 10.0  # In SD of the other values, for one to be pointed out, and no outlier called marginal.
FEWEST_CONCENTRATED = 10  # Rows, for it to mean something that they share a label.
CONCENTRATED_SHARE, SMALL_LEVELS = 0.8, 0.2  # Of those rows; and the most that their labels have of all rows.
MANY_OUTLIERS = 0.05
FEW_ROWS, FEW_ROWS_SHARE = 3, 0.03  # The larger of the two is "a few rows".

# Groups and supplementary columns.
SMALLEST_EFFECT = 0.01
LATER_LEVEL = 0.01  # In place of TEST_LEVEL, for a component that is not shown anyway.
LATER_EFFECT = 0.14  # For a minor component, or a variable's lead over the components, to be mentioned.
WHOLE_TABLE_LEVEL = 1e-6  # For an F test on all rows to overrule the permutations of a sample.
SINGLE_VARIABLE_LEVEL = 0.001  # Strict, because that test assumes normal data.
NOTABLE_EFFECT = 0.3  # A component with such a relation is not called unworthy of reading.
TELLING_EFFECT = 0.06  # For a component to enter the measure of overlap.
BETTER_PLANE = (
    0.2  # The lead in eta squared at which a later component displaces PC1 or PC2 in the lead figure.
)
MOST_OF_A_COMPONENT = 0.5  # That the group must explain, for a lead figure with neither PC1 nor PC2.
INFLATED_EFFECT = 0.05  # Where so much of an eta squared is owed to the number of levels, the report says so.
FEWEST_REPEATS = 12  # Of a yes or no within levels, for it to be called constant in them.
FEWEST_ROWS_TO_SPLIT = 100  # For levels to be taken for ranges of a variable.
SPLIT_THINNING = 3  # The most that the rows at a cut-off may lie further apart than usual.
FEWEST_ROWS_FOR_OVERLAP = 5
FEWEST_ROWS_FOR_ELLIPSE = 10
OVERLAP_GRADES: Grades[OverlapGrade] = ((0.35, "mixed"), (0.15, "partly"), (0.02, "little"), (0.0, "apart"))
LEAST_MIXED = 0.2  # The lower 95% limit of an overlap, for it to be called almost entire.
SURE_OVERLAP = 0.06  # With a larger standard error, the distance between the means must bear that out.
MEANS_LEVEL = 0.01  # The false discovery rate at which two groups are also told apart by their means.
MANY_LEVELS = 20
RATE_SLACK = 0.03  # By which a middle quarter's rate may pass an end's, and go unmentioned.
SIZEABLE_GROUP = 0.1  # Of the average group's rows, for a group to be named as the highest or lowest.
TIED_GROUPS = 0.1  # In the component's standard deviations, between two means.
MOST_GROUPS_COMPARED = 50  # The pairs grow with its square.

# Time.
SERIAL_LEVEL = 0.02  # The chance that independent rows are called dependent, over all variables and lags.
SIZEABLE_AUTOCORRELATION = 0.3  # Between two such series, it widens a correlation's error by a tenth.
UNDATED_AUTOCORRELATION = 0.95  # Of the median variable, for rows without a time to look like a series.
WANDERING_AUTOCORRELATION = 0.8  # Of the median variable, for differences to be suggested.
TREND_DEGREE = 3  # Of the polynomial that counts as a smooth trend.
SEASON_SHARE = 0.1  # Of some variable's variance about its trend, for a cycle to be allowed for.
TIME_SHARE = 0.25  # Of a component's variance, for a trend, a season or the units to be mentioned.
REPEATING_CYCLE = 0.7  # The correlation of a cycle's shape between its odd and its even turns.
CLOSE_PHASE = 0.08  # Of a cycle's range, within which a month or weekday shares the highest place.
SMOOTH_COURSE = 1.4  # The most that its steps may add up to, over those of straight lines between its turns.
STEADY_TREND = 0.8  # The correlation of the periods' means with time, for a rise or a fall.
ABRUPT_SHARE, ABRUPT_RATIO = 0.5, 2.5  # Of a series' range; and times nearly any other move.
LIKE_CHANGES = 0.7  # The congruence below which a component is not a pattern of the changes.
FEWEST_EFFECTIVE_ROWS = 50  # With fewer, even intervals from blocks are too narrow.

# The fewest rows that anything in an anonymous report may describe.
FEWEST_ANONYMOUS_ROWS = 5

# Clusters.
FEWEST_ROWS_TO_CLUSTER = 20
MOST_CLUSTERS = 6
SMALLEST_CLUSTER_SHARE = 0.03
VALLEY_DEPTH = 0.6  # The density between two clusters, as a share of the lower peak's.
ROWS_PER_CLUSTER_DIMENSION = 10  # For the clusters' shape to be estimated.
COARSE_VALUES, COARSE_SPLIT = (
    10,
    0.8,
)  # A variable with so few values and this eta squared makes the gaps itself.
DISTINCT_ROWS_TO_CLUSTER = 0.5  # Of rows with categories. Few patterns have gaps between them anyway.
CLUSTER_TRAIT = 0.8  # Standard deviations from the other rows, for a variable to describe a cluster.

# Whether a conclusion survives a refit.
SAME_COMPONENT = 0.9  # Tucker's congruence; Lorenzo-Seva and ten Berge (2006) call .85 to .94 fair.
LEAST_AGREEMENT, CLOSE_AGREEMENT = 0.8, 0.95  # Of scores with a refit's: to be read, and to be unchanged.
LIKE_COMPONENT = 0.7  # Below it, half of a component is new, and the refit has none like it.
FEWEST_ROWS_TO_REFIT = 30  # Unless they are half of the rows.
SAME_SPREAD_RATIO = 1.25

# Drift. The level covers all variables and all kinds of change together.
DRIFT_LEVEL = 0.02
DRIFT_MEAN = 0.25  # Baseline standard deviations.
DRIFT_SPREAD_RATIO = 1.25
DRIFT_CORRELATION = 0.25
DRIFT_SHARE = 0.1  # A rise in the share of rows that lack a value, or that lie beyond the limits.
DRIFT_LEVEL_SHARE = 0.05  # A change in the share of rows that have one level of a category.
WEAK_DRIFT_TEST = 0.6  # Say so when a shift of this many standard deviations would be missed.

# Whether rows beyond a baseline's limits raise the alarm.
ALARM_LEVEL = 0.02  # The chance that the furthest row of a like batch does.
CROWD_LEVEL = 0.005  # For several rows together. Stricter, since every count of them is tried.
GROSS_SHARE = 0.01  # Of a baseline's rows, and at least FEW_ROWS, that may be faults and not its tail.
GAP_LEVEL = 0.001  # The chance of a gap in a tail, beyond which rows are taken for faults.
GROSS_ERROR = 10.0  # Times the limit, or the furthest of the other rows. No size of batch excuses more.
GROSS_VALUE, GROSS_REACH = 50.0, 5.0  # For one value: in SD, and times as far out as the baseline's furthest.


def grade(value: float, grades: Grades[Grade]) -> Grade:
    """The first grade whose floor `value` exceeds, else the last."""
    return next((name for floor, name in grades if value > floor), grades[-1][1])


NAMING_CORRELATION = 0.4
"""A component keeps a plan's name and direction while the plan's `high` variable follows it so closely."""

# Ratings, and the correlations other than Pearson's.
MOST_ANSWERS = 11
MOST_POLYCHORIC_ITEMS = 150
FEWEST_ROWS_OF_A_PAIR = 3
POLYCHORIC_LIMIT = 0.99
