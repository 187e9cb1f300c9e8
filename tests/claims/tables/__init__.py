"""Seeded tables of every kind. Each function takes a generator and returns a table, or one with options."""

import numpy as np
import pandas as pd

import pcareport

TABLES = {}
NAMES = [
    "price",
    "speed",
    "power",
    "range",
    "noise",
    "grip",
    "comfort",
    "safety",
    "style",
    "boot",
    "trim",
    "ride",
]


def table(seeds=1):
    def register(function):
        TABLES.update({f"{function.__name__}-{seed}": (function, seed) for seed in range(seeds)})
        return function

    return register


def written(name, folder):
    """That table's file, and its options with files in place of their contents."""
    function, seed = TABLES[name]
    made = function(np.random.default_rng(seed))
    data, options = made if isinstance(made, tuple) else (made, {})

    def saved(file, content):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (folder / file).write_text(text, encoding="utf-8")
        return folder / file

    for key, file in {"plan": "plan.toml", "metadata": "metadata.csv"}.items():
        if key in options:
            options[key] = saved(file, options[key])
    if "before" in options:
        fitting = {key: options.pop(key) for key in ("mixed", "columns") if key in options}
        options["baseline"] = saved(
            "model.json", pcareport.analyze(options["before"], **fitting).model.to_json()
        )
    return saved("table.csv", data), options


def frame(values, names=NAMES):
    return pd.DataFrame(values, columns=list(names)[: values.shape[1]]).round(4)


def factors(rng, rows=120, sizes=(4, 3), loading=0.8):
    shared = np.repeat(rng.normal(size=(rows, len(sizes))), sizes, axis=1)
    return frame(50 + 8 * (loading * shared + np.sqrt(1 - loading**2) * rng.normal(size=shared.shape)))


def named(rows):
    syllables = ["Ba", "Ke", "Lo", "Mi", "Nu", "Ra", "So", "Ti"]
    return [syllables[at % 8] + (syllables[at // 8 % 8] + syllables[at // 64]).lower() for at in range(rows)]


def choice(rng, words, rows):
    """Of unequal sizes, so that masked labels have one order."""
    shares = np.linspace(2, 1, len(words.split()))
    return rng.choice(words.split(), rows, p=shares / shares.sum())


def items(rng, rows=200):
    data = ((factors(rng, rows, [5, 4]) - 50) / 7 + 3).round().clip(1, 5).astype(int)
    return data.set_axis([f"Q{at}" for at in range(1, 10)], axis=1)


def graded(rng, rows, width, levels):
    values = rng.normal(size=(rows, 1)) + 0.4 * rng.normal(size=(rows, width))
    return frame(values).apply(lambda own: pd.qcut(own, len(levels), levels).astype(str))
