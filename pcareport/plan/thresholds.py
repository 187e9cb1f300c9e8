"""Every threshold behind a choice about a table, once. They are this project's conventions."""

from math import inf

# How much is looked at.
SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 20_000, 2_000_000, 50
SAMPLED_CELLS = 50_000_000  # The sample comes from the first so many.
SEARCHED_ROWS, CURVE_ROWS, REFITTED_COLUMNS = 2_000, 200, 300
POSSIBLE_IDS, POSSIBLE_CLOCKS, POSSIBLE_UNITS, PAIRED_UNITS, DATE_LABELS = 4, 6, 12, 5, 2_000
MOST_RELATIONS, WEIGHED_SUSPICIONS, SUMMARISED_COLUMNS = 20, 40, 1_000
DUPLICATE_ROWS, DUPLICATE_CELLS = 200_000, 100_000_000

# Refusing a table as too large before all of it is read.
ROWS_TO_REFUSE_EARLY = 20
ROW_ESTIMATE_ERROR = 1.5  # The factor by which a count from the file's size may be too high.
EARLY_REFUSAL_MARGIN = 1.05  # Some of the columns may yet be set aside.

# Numbers that count as equal.
SAME_VALUE = 1e-6  # Storing a number in single precision moves it by less.
ROUNDED_CHANGE = 1e-14  # Of the largest value: changes that differ by less are equal.
FLAT_VARIANCE = 1e-26  # A row-wise transform gives numbers near 1, so a smaller variance is only rounding.

# Whether a choice changes the result.
WEIGHTY_CHANGE = 0.05  # One minus the agreement of a leading score, or the relative change in their share.
LEADING_COMPONENTS, MOST_QUESTIONS = 3, 3
TIED_COMPONENTS = 0.8  # Of the last leading one's variance.

# Text.
CATEGORY_DISTINCT_SHARE, DATE_SHARE = 2 / 3, 0.8
NOTE_CHARACTERS = 80  # On average.
COLUMNS_WITH_NA, ANSWER_LABELS = 3, 24
THIRD_ANSWERS = 0.02  # Of the rows. More cells than this that are neither yes nor no are no typing errors.
MIXED_WORDS = 0.25  # With more words for each number, the numbers may be labels too.

# Categories.
FEW_CODES, GROUP_LEVELS, WELL_FILLED_LEVELS, ROWS_PER_CODE = 12, 20, 200, 5
FEWEST_MEASUREMENTS = 3  # With fewer, so many categories are analysed too.
RARE_LEVEL_SHARES = (0.01, 0.05)  # A level is rare below ROWS_PER_CODE rows, kept within these.

# Numbers that label rows.
FEWEST_ROW_NUMBERS, FEWEST_RATINGS, FEWEST_COUNTED_ROWS = 6, 20, 30  # The rows that a pattern needs.
MOST_STEPS, RESTARTING_STEPS = (
    0.8,
    0.6,
)  # Shares of the steps. Counting 1, 2, 3 again and again gives two thirds.
CLOCK_STEP_ERROR = 1e-3
BALANCE = 1.3  # A design's largest level over its smallest.
LEAST_RECORD_NUMBER, CODE_DIGITS = 1e4, 11
CHANCE_ERRORS, UNRELATED, GRADED_CORRELATION = (
    3,
    0.2,
    0.7,
)  # For a rank correlation: in standard errors; sizes.

# Ratings.
SCALE_TOP, ITEM_TOP, ITEM_COLUMNS = 10, 4, 4  # So many with one top, this or higher, are items by any name.
FEWEST_ITEMS, CHECKLIST, COUNT_TOPS = 5, 8, 3

# Dates and times.
NAMED_YEARS, RECENT_YEARS, LONGEST_YEAR_STEP, CALENDAR_TOP = (1200, 2150), (1800, 2100), 10, 366
EPOCH_SECONDS, LATEST_SECONDS, DATED_SPAN = (
    1e8,
    1e10,
    2,
)  # Times since 1970 lie within a factor of each other.
# Decimal years, spreadsheet serials, YYYYMM, YYYYMMDD and seconds since 1970.
DATE_RANGES = ((1800, 2200), (1e4, 8e4), (190_001, 220_012), (19_000_101, 22_001_231), (EPOCH_SECONDS, inf))
OTHER_ROWS_OF_UNIT = 0.9
CHANCE_REPEATS = 5  # Times the repeats of unit and time that there are, for a unit without an id's name.

# Changes.
FEWEST_STEPS = 50
UNIT_ROOT = 20  # Rows times one minus the autocorrelation. A random walk exceeds it once in a hundred.
VARIANCE_LAGS, WALKING_RATIOS = (4, 7, 12), (0.35, 3)
LONGEST_STEP, LONGEST_WEEKEND, REGULAR_STEPS = 1.5, 5, 0.8  # In usual steps; days; the share within it.

# Long tails.
FEWEST_TAILED_ROWS = 8
TWIN_CORRELATION, MOST_TWINNED = 0.95, 200  # With a logged column, to be logged too; and the most columns.
TAIL_CUT, TAIL_SKEWNESS = 0.99, 1  # The quantile at which the top is cut off; the skewness that must remain.
TAIL_RATIO = 1.8  # Of the 95th percentile to the median, both of the positive values.
NEAR_TOP, CROWDED_TOP = 0.95, 0.03  # So large a share of the values so near the largest is a ceiling.
TAILED_COUNTS = 0.2  # Of the columns in a table of counts.
SMALL_VALUE = 0.1  # The quantile of the positive values that is added to a column with zeros.

# Missing codes. A reach is a value's distance from the rest of its column, in ranges of that rest.
NEAR_REACH, CLEAR_REACH, FAR_REACH, TAIL_REACH = 0.5, 2, 3, 8
FEWEST_OTHER_VALUES, MOST_REFUSALS = 4, 3
SKEWED_LOW_SHARE = 0.1  # Of the highest value.
MANY_COLUMNS = 100  # Among this many skewed columns, some largest value will be 99 by chance.
CONFIRMING_SHARE = 0.1  # Of the columns, for the same value in several to be a code.
ROOM_ABOVE_ZERO, ZERO_DISTANCE = 0.05, 3.5  # The least positive value over their mean; that mean in their SD.
ZERO_SHARE = 0.25  # Of the column, at most.
FEWEST_STRUCTURAL_GAPS = 5

# Relations between columns. A fit is the share of a column's variance that the others leave.
EXACT_FIT, SUSPECT_FIT, COARSEST_COPY = 1e-6, 0.02, 0.2
DETERMINED, POINTS_FIT, POINTS_COPY = (
    0.999,
    0.99,
    0.95,
)  # R squared: close; a named total; at most on one part.
FEWEST_RELATED_ROWS, SPARE_ROWS = 8, 10  # The latter beyond the number of columns.
NEEDED_T, NEEDED_LOSS = 3.5, 0.1  # For a column to be named: its t, and the relative loss of fit without it.
FINE_STEP, FITTED_SLACK = 0.1, 1.3  # A step in its column's SD; the room for weights that are only estimated.
FORMULA_COLUMNS = 6  # At most, where the weights are odd.
BULK_MISFIT = 0.05  # The residual's spread over the column's, each between the outer deciles.
ROUNDED_SUM = 0.045  # Percentages rounded to whole numbers add up to anything from 98 to 102.
MEASURED_SUM = 0.1  # Measured parts add up to 100% less closely, but do so on average.
STEADY_SUM_VARIANCE = 0.01  # Of the parts' variances.
SAME_PLACE = 0.998  # The correlation of a coordinate with the same one in another projection.

# Curves. Unlikeness is one minus the correlation of two columns.
CURVE_COLUMNS, MOST_OUTSIDERS = 20, 10
CURVE_UNLIKENESS, CURVE_DECAY = 0.1, 1.5  # Of neighbours; and times that, five columns on.
CURVE_BREAK = 5  # Times the unlikeness of typical neighbours.
OFF_SCALE = 3  # In spans of the curve, for a mean. Its square is the factor for an SD.

# Duplicate rows.
DUPLICATES_PER_NEAR_ONE, DUPLICATE_ERRORS = 0.25, 4  # What chance gives; standard errors beyond that.

# Rows of totals and averages. An error is relative, and a share is of the row's numbers that agree.
LABEL_CHARACTERS, NAME_LIKE_CHARACTERS = 60, 5  # A short label, such as Max or SD, may be a name.
PRINTED_ERROR, BARE_TOTAL_ERROR, MOST_ROUNDING_ERROR = 2e-3, 1e-3, 0.03
ROUGH_ERROR, STALE_TOTAL_ERROR = 0.15, 0.25  # Against only the first rows; for a total that is out of date.
BARE_MEAN_DISTANCE, STALE_MEAN_DISTANCE = 0.02, 0.15  # In ranges of the column.
LABELLED_SHARE, SUBTOTAL_SHARE, UNPROVEN_SHARE, BARE_MEAN_SHARE = 0.5, 0.6, 0.75, 0.9
MEAN_ROW_CHANCE, LEAST_CELL_CHANCE = 1e-5, 1e-4  # So one cell alone never proves a row of means.

# Weights.
MEAN_WEIGHT_ERROR = 0.005  # From 1, for weights that were scaled to it.
ROWS_PER_STRATUM = 15  # At least, for each different weight.

# The fields that have customs of their own.
SPECTRUM_COLUMNS, SHORTEST_WAVELENGTH = 50, 100  # For a curve whose names say nothing; for bare numbers.
COUNTED_COLUMNS, ABSENT_SHARE = 8, 0.3  # The fewest species, and the least share of zeros among abundances.
LEAST_LIBRARY, COUNT_LEVEL_RATIO = (
    1_000,
    1.4,
)  # The mean total of a row; between neighbouring features' means.
