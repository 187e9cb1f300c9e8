"""The levels of a categorical column, as the file has them and as an anonymous report may show them."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcareport.language import Language
from pcareport.read.cells.spelling import ALWAYS_MISSING, TRUTH, clean, is_missing, unique_names
from pcareport.read.paths import natural_key
from pcareport.support.arrays import Ints


@dataclass(frozen=True)
class Levels:
    names: tuple[str, ...]
    positions: dict[str, int]
    """Each spelling's position in `names`."""
    pooled: bool = False
    """Whether the last name stands for several rare levels."""

    def codes(self, labels: pa.Array) -> Ints:
        """Each label's position, or -1."""
        spellings = pc.index_in(labels, pa.array(list(self.positions), pa.string()))
        return np.asarray(np.array([*self.positions.values(), -1])[spellings.fill_null(-1).to_numpy()])

    def sizes(self, counts: dict[str, int]) -> Counter[int]:
        sizes: Counter[int] = Counter()
        for label, position in self.positions.items():
            sizes[position] += counts[label]
        return sizes

    def labelled(self, labels: Mapping[str, str]) -> "Levels":
        """Levels that get the same label become one."""
        names = [labels.get(name, name) for name in self.names]
        places = {name: at for at, name in enumerate(dict.fromkeys(names))}
        return Levels(tuple(places), {label: places[names[at]] for label, at in self.positions.items()})

    def keeping(self, kept: list[int], names: list[str], pool: str | None) -> "Levels":
        """The levels `kept`, under these names. The others become a last one called `pool`, or else gaps."""
        moved = dict.fromkeys(range(len(self.names)) if pool else (), len(kept)) | {
            old: at for at, old in enumerate(kept)
        }
        positions = {label: moved[old] for label, old in self.positions.items() if old in moved}
        return Levels(tuple(unique_names([*names, pool]) if pool else names), positions, bool(pool))


_REGION = re.compile(r"europ|asia|africa|america|emea|apac|latam", re.IGNORECASE)


def real_labels(counts: dict[str, int], gaps_elsewhere: Collection[str], na_is_gap: bool) -> dict[str, int]:
    """The labels that are not gaps. `gaps_elsewhere` are the table's spellings of missing among numbers."""
    doubtful = [label for label in counts if is_missing(label)]
    if not doubtful:
        return counts
    labels = {label: count for label, count in counts.items() if label not in doubtful}
    if not labels:
        return labels
    usual = median(labels.values())
    among_codes = all(re.fullmatch(r"[A-Z]{2,5}", label) for label in labels)
    numbered = all(re.fullmatch(r"-?[\d.]+", label) for label in labels)
    prevails = "NA" in gaps_elsewhere and counts.get("NA", 0) > 1.5 * usual  # Where a column does not apply.
    prevails |= "NA" in gaps_elsewhere and all(label.lower() in TRUTH for label in labels)
    is_usual_gap = na_is_gap or (prevails and not any(map(_REGION.search, labels)))
    is_out_of_place = is_usual_gap and not among_codes
    for label in doubtful:
        # NA is North America or sodium, unless this file writes gaps so and the label is rare.
        as_gap = label in gaps_elsewhere and not (among_codes and label == "NA") and 2 * counts[label] < usual
        as_gap |= label == "NA" and is_out_of_place
        # In a column of names that never repeat, a repeated NA is no name.
        if not (label.lower() in ALWAYS_MISSING or as_gap or numbered or (usual == 1 and counts[label] > 1)):
            labels[label] = counts[label]
    return labels


def find_levels(counts: dict[str, int], order: tuple[str, ...] = ()) -> Levels:
    """Spellings that differ only in Unicode form are one level, shown in the commonest."""
    spellings: dict[str, Counter[str]] = {}
    for label in sorted(counts):
        spellings.setdefault(unicodedata.normalize("NFKC", label), Counter())[label] = counts[label]
    shown = {group.most_common(1)[0][0]: group for group in spellings.values()}
    declared = {clean(label): at for at, label in enumerate(order)}
    numbered = all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in shown)
    by_value = sorted(shown, key=lambda name: (float(name) if numbered else 0, natural_key(name)))
    names = sorted(by_value, key=lambda name: declared.get(name, len(declared)))
    return Levels(tuple(names), {label: at for at, name in enumerate(names) for label in shown[name]})


def similar_levels(names: tuple[str, ...]) -> list[list[str]]:
    """Sets of levels that differ only in letter case, spaces or a final full stop."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name.casefold().replace(" ", "").rstrip("."), []).append(name)
    # Genotypes such as AA, Aa and aa differ in case on purpose.
    return [group for key, group in groups.items() if len(group) > 1 and not re.fullmatch(r"(.)\1", key)]


def pool_name(language: Language) -> str:
    return language.pgettext("the level that pools rare ones", "Other")


def anonymous_levels(
    levels: Levels,
    counts: dict[str, int],
    rare: set[int],
    pool: bool,
    secret: bytes | None,
    language: Language,
) -> Levels:
    """The `rare` levels become a `pool`, or else gaps. With a `secret`, labels are masked.

    Labels could be people's names. The secret settles ties in size, so that the numbers do not give away
    their alphabetical order.
    """
    sizes = levels.sizes(counts)
    kept = [position for position in range(len(levels.names)) if position not in rare]
    names = [levels.names[position] for position in kept]
    if secret is not None:
        kept.sort(key=lambda at: (-sizes[at], hashlib.sha256(secret + levels.names[at].encode()).digest()))
        mask = language.pgettext("a label that hides a name", "Masked %(number)s")
        names = [mask % {"number": number} for number in range(1, len(kept) + 1)]
    return levels.keeping(kept, names, pool_name(language) if pool else None)


def saved_levels(
    saved: tuple[str, ...],
    pooled: bool,
    renamed: Mapping[str, str],
    labels: Collection[str],
    real: Collection[str],
) -> tuple[Levels, list[str]]:
    """A batch's labels as a model's levels, and the `real` ones that it does not know, which join a pool."""
    known = {unicodedata.normalize("NFKC", name): at for at, name in enumerate(saved)}
    known |= {
        unicodedata.normalize("NFKC", old): saved.index(new) for old, new in renamed.items() if new in saved
    }
    positions = {
        label: known[form] for label in labels if (form := unicodedata.normalize("NFKC", label)) in known
    }
    unseen = [label for label in real if label not in positions]
    positions |= dict.fromkeys(unseen if pooled else (), len(saved) - 1)
    return Levels(saved, positions, pooled), unseen
