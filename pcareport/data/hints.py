"""What a column's name suggests. A hint decides nothing until the values agree with it."""

import re
from functools import lru_cache
from typing import Literal

Hint = Literal[
    "index",
    "id",
    "entity",
    "group",
    "category",
    "design",
    "year",
    "calendar",
    "date",
    "time",
    "notes",
    "measure",
]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IDS = _words(
    "id uid uuid guid pid eid identifier seqn mrn ssn barcode accession zip zipcode postcode fips sku"
)
_NUMBERING = _words("no nr num number nummer code key index idx")
# Things that are numbered.
_ENTITIES = _words(
    "sample subject subj patient participant respondent specimen case record row obs observation serial "
    "individual animal person student customer user employee account order invoice ticket item product "
    "phone postal tag ring name probe proband muestra échantillon plot station well store school"
)
_GROUPS = _words(
    "group grp class species treatment trt treat condition diagnosis label target category cultivar variety "
    "cluster type genotype phenotype arm outcome cohort strain breed subtype segment gruppe groupe grupo gruppo "
    "klasse classe clase espèce especie sorte"
)
_CATEGORIES = _words(
    "site region location country state city origin zone district island habitat status race ethnicity tissue "
    "diet team department brand season farm field lab laboratory hospital clinic centre center chromosome chr "
    "occupation marital smoker survived churn pclass soil standort"
)
_DESIGN = _words(
    "batch lot plate block replicate rep run session wave visit operator machine instrument lane fold sex gender "
    "geschlecht sexe sexo timepoint"
)
_YEARS = _words("year yr yyyy jahr année annee año ano anno jaar rok vintage")
_CALENDAR = _words("month day weekday week quarter hour doy monat mois mes")
_DATES = _words("date datetime timestamp datum fecha dob")
_NOTES = _words("note notes comment comments remark remarks description bemerkung")
_MEASURES = _words(
    "count counts n of per total sum mean avg score rating rate ratio level size length width height depth weight "
    "mass age dose temp temperature pressure speed price cost amount value area volume distance duration "
    "concentration percent pct quantity qty income satisfaction pain quality severity q richness yield"
)
_INDEX = re.compile(
    r"unnamed: ?0(\.\d+)?|\.\.\.1|index|idx|level_0|#|№|row[ ._]?(names?|labels?)|__index_level_\d+__"
)
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def hint(name: str) -> Hint | None:
    if _INDEX.fullmatch(name.lower()):
        return "index"
    return _hint(re.sub(r"\d+", "0", re.sub(r" \(\d+\)$", "", name)))


@lru_cache(maxsize=4096)
def _hint(name: str) -> Hint | None:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words:
        return None
    last, only = words[-1], len(words) == 1
    if last in _IDS:
        return (not only and _label_hint(words[-2])) or "id"
    if _DATES.intersection(words):
        return "date"
    if _MEASURES.intersection(words):
        return "measure"
    if "0" in words:
        # site1, site2, ... hold measurements at sites.
        return None
    if words[0] == "id" or (last.endswith("id") and last[:-2] in _ENTITIES):
        return "id"
    if last in _NUMBERING:
        if only:
            return "id" if last in ("code", "key", "nr", "nummer") else None
        # "Cell number" and "refractive index" are measurements.
        return _label_hint(words[-2]) or ("id" if words[-2] in _ENTITIES or last == "code" else None)
    if words[0] in ("no", "nr", "num", "number"):
        return "measure"
    if _YEARS.intersection(words):
        return "year"
    if only and last in _CALENDAR:
        return "calendar"
    if last == "time":
        return "time"
    if last in _NOTES:
        return "notes"
    if last in _ENTITIES and (only or last == "name"):
        return "entity"
    if words[0] in ("is", "has") and not only:
        return "design"
    return _label_hint(last) or ("measure" if last.endswith("s") and len(last) > 3 else None)


def _label_hint(word: str) -> Hint | None:
    return (
        "group"
        if word in _GROUPS
        else "category"
        if word in _CATEGORIES
        else "design"
        if word in _DESIGN
        else None
    )
