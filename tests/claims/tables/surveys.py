"""Questionnaires, and the correlations that suit them."""

import numpy as np

from tests.claims.tables import choice, factors, items, table


@table()
def polychoric_ratings(rng):
    data = items(rng)
    return data.assign(region=choice(rng, "north south", 200)), {"correlation": "polychoric"}


@table()
def tetrachoric_answers(rng):
    data = (factors(rng, 70, [5, 4], 0.9) > np.linspace(44, 58, 9)).astype(int)
    return data.set_axis([f"Q{at}" for at in range(1, 10)], axis=1), {"correlation": "polychoric"}


@table()
def ranked_long_tails(rng):
    return np.exp(factors(rng) / 6 - 4).round(3), {"correlation": "spearman", "transform": "none"}


@table()
def numbered_labels(rng):
    data = items(rng)
    words = ["1 - Gar nicht", "2 - Ein wenig", "3 - Mittel", "4 - Ziemlich", "5 - Sehr"]
    return data.replace(dict(enumerate(words, 1))), {"meant": data}


@table()
def ratings_in_step(rng):
    """Two questions cut one trait at different places."""
    traits = factors(rng, 200, [5])
    data = ((traits - 50) / 7 + 3).round().clip(1, 5).assign(twin=(traits.price / 6).round().clip(7, 10) - 6)
    data = data.astype(int).set_axis([f"Q{at}" for at in range(1, 7)], axis=1)
    return data, {"correlation": "polychoric", "columns": list(data)}
