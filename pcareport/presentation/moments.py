"""Times, as a sentence gives them."""

from pcareport.language import Language


def moment(language: Language, label: str, period: str) -> str:
    """Of a date in ISO 8601, without its hour, or of a plain number."""
    if period == "number":
        return language.numerals.ungrouped(language.numerals.as_typed(float(label)))
    year, *parts = label.partition("T")[0].rsplit("-", {"year": 0, "month": 1}.get(period, 2))
    return language.date(int(year), *map(int, parts)) if parts else year


def phase(language: Language, place: int, kind: str) -> str:
    """A place in a cycle."""
    if kind == "hour":
        return f"{place:02}:00"
    if kind == "month":
        return language.month(place)
    if kind == "quarter":
        return (
            language.pgettext("in %(quarters)s", "the first quarter"),
            language.pgettext("in %(quarters)s", "the second quarter"),
            language.pgettext("in %(quarters)s", "the third quarter"),
            language.pgettext("in %(quarters)s", "the fourth quarter"),
        )[place - 1]
    return (
        language.pgettext("on %(weekdays)s", "Mondays"),
        language.pgettext("on %(weekdays)s", "Tuesdays"),
        language.pgettext("on %(weekdays)s", "Wednesdays"),
        language.pgettext("on %(weekdays)s", "Thursdays"),
        language.pgettext("on %(weekdays)s", "Fridays"),
        language.pgettext("on %(weekdays)s", "Saturdays"),
        language.pgettext("on %(weekdays)s", "Sundays"),
    )[place]
