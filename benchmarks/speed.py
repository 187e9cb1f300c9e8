"""Times whole processes against their peers, and prints the table in docs/performance.md.

    uv run python benchmarks/speed.py --tables DIR [--peer PROGRAM] [--scanpy PYTHON] [--repeats N] [WORD ...]

PROGRAM is called as `PROGRAM DATA.csv OUT_DIR` and writes the report to compare with.
PYTHON is an interpreter that has scanpy.
Words choose the cases whose names contain one.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from tables import census_file, counts_file, spectra_file, table_file

PCAREPORT = shutil.which("pcareport", path=Path(sys.executable).parent)
IRIS = Path(__file__).parents[1] / "reports" / "data" / "iris.csv"
OUT = object()
SCIKIT_LEARN = """
import sys, pandas
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
PCA().fit_transform(StandardScaler().fit_transform(pandas.read_parquet(sys.argv[1]).drop(columns="group")))
"""
SCANPY = """
import sys, numpy, scanpy
from sklearn.utils.sparsefuncs import mean_variance_axis
cells = scanpy.read_h5ad(sys.argv[1])
scanpy.pp.normalize_total(cells, target_sum=1e6)
scanpy.pp.log1p(cells)
cells = cells[:, numpy.argsort(-mean_variance_axis(cells.X, 0)[1])[:2000]].copy()
scanpy.pp.scale(cells)
scanpy.pp.pca(cells)
"""


def cases(folder, peer, scanpy):
    """By name: a function that gives our command, the peer's name and the peer's command."""

    def data(shape, suffix="csv"):
        return IRIS if shape is None else table_file(folder, *shape, suffix)

    def render(shape, to):
        return [PCAREPORT, "render", data(shape), "-o", OUT, "--to", to]

    def analyze(shape, suffix="parquet"):
        return [PCAREPORT, "analyze", data(shape, suffix)]

    found = {}
    for shape in (None, (10_000, 30), (100_000, 50), (200, 5_000)):
        size = "iris" if shape is None else "{:,} × {:,}".format(*shape)
        found[f"HTML report, {size}"] = lambda shape=shape: (
            render(shape, "html"),
            "R Markdown",
            peer and [peer, data(shape), OUT],
        )
        found[f"HTML and PDF, {size}"] = lambda shape=shape: (
            render(shape, "html,pdf"),
            "HTML alone",
            render(shape, "html"),
        )

    def again(shape):
        """Into a folder that lasts, under the number of its own process."""
        retitled = 'exec "$0" render "$1" -o "$2" --to html --title $$'
        command = ["sh", "-c", retitled, PCAREPORT, data(shape), folder / "again"]
        return command, "The first render", render(shape, "html")

    found["HTML again with a new title, 100,000 × 50"] = lambda: again((100_000, 50))
    found["Word report, iris"] = lambda: (render(None, "docx"), "HTML", render(None, "html"))
    for name, file in (("936 × 457 census counts", census_file), ("300 × 1,000 spectra", spectra_file)):
        found[f"HTML report, {name}"] = lambda file=file: (
            [PCAREPORT, "render", file(folder), "-o", OUT, "--to", "html"],
            "",
            None,
        )

    def iris_copies():
        return [shutil.copy(IRIS, folder / f"iris{number}.csv") for number in range(10)]

    def ten_reports():
        run([PCAREPORT, "render", *iris_copies(), "-o", folder / "reports", "--to", "html"])
        return folder / "reports"

    found["`site`, ten reports"] = lambda: ([PCAREPORT, "site", ten_reports(), "-o", OUT], "", None)
    found["`project`, iris"] = lambda: ([PCAREPORT, "project", ten_reports() / "iris0", IRIS], "", None)
    starter = 'cd "$1" && "$0" init && "$0" quarto render pca.qmd --to html'
    found["`init` and the shortcode's whole report, iris"] = lambda: (
        ["sh", "-c", starter, PCAREPORT, OUT],
        "",
        None,
    )

    def ten_tables():
        copies = iris_copies()
        each = peer and [
            "sh",
            "-c",
            'out=$1; shift; for data; do "$0" "$data" "$out"; done',
            peer,
            OUT,
            *copies,
        ]
        return [PCAREPORT, "render", *copies, "-o", OUT, "--to", "html"], "Ten of R Markdown", each

    found["Ten HTML reports, iris"] = ten_tables
    found["`analyze`, 4,000 × 1,500 Parquet"] = lambda: (analyze((4_000, 1_500)), "", None)
    million = (1_000_000, 50)
    found["`analyze`, 1,000,000 × 50 Parquet"] = lambda: (
        analyze(million),
        "scikit-learn",
        [sys.executable, "-c", SCIKIT_LEARN, data(million, "parquet")],
    )
    found["`analyze`, 10,000,000 × 50 Parquet"] = lambda: (
        analyze((10_000_000, 50)),
        "1,000,000 rows",
        analyze(million),
    )
    found["`analyze`, 200 × 20,000 CSV"] = lambda: (analyze((200, 20_000), "csv"), "", None)

    def sparse_counts():
        counts = counts_file(folder, 50_000, 20_000)
        ours = [PCAREPORT, "analyze", counts, "--top-variable", 2000, "--transform", "cpm,log1p"]
        return ours, "scanpy", scanpy and [scanpy, "-c", SCANPY, counts]

    found["`analyze`, 50,000 × 20,000 .h5ad"] = sparse_counts
    return found


def fit_times(components, repeats):
    """Ours and scikit-learn's, within this process: the imports would take longer than the fits."""
    from sklearn.decomposition import PCA

    import pcareport

    rng = np.random.default_rng(1)
    values = rng.normal(size=(3_000, 20)) @ rng.normal(size=(20, 768)) + rng.normal(size=(3_000, 768))
    fits = [partial(kind(n_components=components).fit, values) for kind in (pcareport.PCA, PCA)]
    return [statistics.median(timeit.repeat(fit, number=1, repeat=repeats + 1)[1:]) for fit in fits]


def run(command, watch=False):
    """Seconds, the peak of the memory of all its processes in bytes, and the size of the HTML written."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        words = [out if word is OUT else str(word) for word in command]
        process, peak = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages), 0
        while watch and process.poll() is None:
            with suppress(psutil.Error):
                # Proportional sizes count the pages that forked processes share only once.
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.02)
        if process.wait():
            messages.seek(0)
            sys.exit(f"{words} failed:\n{messages.read().decode()}")
        seconds = time.perf_counter() - start
        return seconds, peak, sum(page.stat().st_size for page in Path(out).glob("*.html"))


def measure(commands, repeats):
    """Watching memory costs time, so it has a run of its own, which also warms the caches."""
    watched = [run(command, watch=True) for command in commands]
    rounds = [[run(command)[0] for command in commands] for _ in range(repeats)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    return [(seconds, peak, size) for seconds, (_, peak, size) in zip(medians, watched, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, required=True, help="where to keep the tables, 4 GB in all")
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--scanpy", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    arguments.tables.mkdir(parents=True, exist_ok=True)
    print("| Work | Time | Peak memory | HTML | Compared with | Its time | Its memory | Time ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")

    def is_chosen(name):
        return not arguments.words or any(word in name for word in arguments.words)

    for components in (2, 10, 50, 0.95):
        if is_chosen(name := f"`PCA({components}).fit`, 3,000 × 768"):
            ours, theirs = fit_times(components, arguments.repeats)
            print(f"| {name} | {ours:.2f} s | | | scikit-learn | {theirs:.2f} s | | {ours / theirs:.2f} |")
    for name, case in cases(arguments.tables, arguments.peer, arguments.scanpy).items():
        if not is_chosen(name):
            continue
        ours, peer_name, theirs = case()
        (seconds, peak, size), *peer = measure([ours, theirs] if theirs else [ours], arguments.repeats)
        cells = [name, f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", f"{size / 1e6:.1f} MB" if size else ""]
        for its_seconds, its_peak, _ in peer:
            cells += [
                peer_name,
                f"{its_seconds:.1f} s",
                f"{its_peak / 1e9:.2f} GB",
                f"{seconds / its_seconds:.2f}",
            ]
        print("| " + " | ".join((cells + [""] * 4)[:8]) + " |", flush=True)


if __name__ == "__main__":
    main()
