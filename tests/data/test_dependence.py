"""Signs of dependent rows are named, and independent rows draw no warning."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from certified.data.evidence import ids
from certified.data.evidence.dependence import warn_of_dependence


def one_hot(rng, rows, *levels):
    return np.hstack([np.eye(count)[rng.integers(0, count, rows)] for count in levels])


def words(rng, rows):
    return [" ".join(f"word{at}" for at in rng.integers(0, 500, 12)) for _ in range(rows)]


VARIED = {
    "normal": lambda rng, n: rng.normal(size=(n, 6)),
    "two columns": lambda rng, n: rng.normal(size=(n, 2)).astype(np.float32),
    "one real among flags": lambda rng, n: np.c_[rng.normal(size=n), rng.integers(0, 2, (n, 5))],
    "forty flags": lambda rng, n: rng.random((n, 40)) < 0.5,
    "counts": lambda rng, n: rng.integers(0, 100, (n, 4)),
    "images": lambda rng, n: rng.integers(0, 256, (n, 4, 4), dtype=np.uint8),
    "gaps": lambda rng, n: np.where(rng.random((n, 8)) < 0.2, np.nan, rng.random((n, 8))),
    "documents": lambda rng, n: np.array(words(rng, n), dtype=object),
}
COARSE = {
    "three flags": lambda rng, n: rng.integers(0, 2, (n, 3)),
    "twelve flags": lambda rng, n: rng.integers(0, 2, (n, 12)),
    "rare flags": lambda rng, n: rng.random((n, 60)) < 0.02,
    "related flags": lambda rng, n: (rng.random((n, 14)) < 0.05) ^ (rng.random((n, 1)) < 0.5),
    "one count": lambda rng, n: rng.integers(0, 300, (n, 1)),
    "count and rare flag": lambda rng, n: np.c_[rng.integers(0, 300, n), rng.random(n) < 0.02],
    "count and its square": lambda rng, n: rng.integers(0, 12, (n, 1)) ** np.array([1, 2]),
    "rounded": lambda rng, n: rng.normal(size=(n, 2)).round(1),
    "one category": lambda rng, n: one_hot(rng, n, 150),
    "three categories": lambda rng, n: one_hot(rng, n, 4, 12, 30),
    "often all zero": lambda rng, n: rng.normal(size=(n, 5)) * (rng.random((n, 1)) < 0.6),
    "constant": lambda rng, n: np.ones((n, 3)),
}


@pytest.mark.parametrize("kind", [*VARIED, *COARSE])
def test_independent_rows_draw_no_warning(kind, caplog):
    rng = np.random.default_rng(0)
    for rows in (1, 10, 30, 100, 300, 1000, 5000):
        warn_of_dependence((VARIED | COARSE)[kind](rng, rows))
    assert not caplog.text


@pytest.mark.parametrize("kind", VARIED)
def test_resampled_rows_are_counted(kind, caplog):
    rng = np.random.default_rng(1)
    chosen = rng.integers(0, 300, 500)
    warn_of_dependence(VARIED[kind](rng, 300)[chosen])
    assert f"{500 - len(set(chosen))} of the 500 rows repeat" in caplog.text
    assert "not independent, so the bound may be too low" in caplog.text


@pytest.mark.parametrize("kind", ["twelve flags", "one count"])
def test_a_doubled_table_is_noticed_although_its_features_are_coarse(kind, caplog):
    warn_of_dependence(np.tile(COARSE[kind](np.random.default_rng(2), 400), (2, 1)))
    assert "of the 800 rows repeat" in caplog.text


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        sparse.csr_matrix,
        sparse.coo_array,
        pl.DataFrame,
        lambda x: pa.table({f"x{at}": column for at, column in enumerate(x.T)}),
        lambda x: pd.DataFrame(x).assign(id=range(len(x)), colour="red"),
    ],
)
def test_every_container_is_read(form, caplog):
    rng = np.random.default_rng(3)
    features = rng.normal(size=(200, 30)) * (rng.random((200, 30)) < 0.4)
    warn_of_dependence(form(features))
    assert not caplog.text
    warn_of_dependence(form(features[np.arange(260) % 200]))
    assert "60 of the 260 rows repeat" in caplog.text


@pytest.mark.parametrize(
    "name", ["id", "patient_id", "PatientID", "userid", "subject", "Example", "store_id", "id_shop"]
)
@pytest.mark.parametrize("spell", [int, float, "p{}".format])
def test_a_repeated_id_among_features_is_named(name, spell, caplog):
    frame = pd.DataFrame({name: [spell(at // 3) for at in range(90)], "x": np.arange(90) / 7})
    warn_of_dependence(frame)
    assert f"column {name!r} repeats: 90 rows have only 30 different ids" in caplog.text
    assert "one row per id" in caplog.text


def test_categories_and_missing_ids_are_no_repeats(caplog):
    at = np.arange(200)
    columns = dict.fromkeys(("class_id", "user_age", "valid", "humid", "bmi_index"), at % 40)
    gaps = {"id": np.where(at % 2, at, np.nan), "user": [f"u{n}" if n % 2 else None for n in at]}
    warn_of_dependence(pd.DataFrame(columns | gaps | {"region_id": at % 4, "x": at / 7}))
    assert not caplog.text


def test_a_repeated_index_is_named(caplog):
    at = np.arange(60)
    frame = pd.DataFrame({"patient": at // 2, "day": at % 2, "x": at / 7})
    warn_of_dependence(frame.set_index(["patient", "day"]))
    warn_of_dependence(frame[["x"]].to_numpy(), pd.Series(at, index=at // 3))
    assert "level 'patient' repeats: 60 rows have only 30" in caplog.messages[0]
    assert "the index repeats: 60 rows have only 20" in caplog.messages[1]


@pytest.mark.parametrize("distinct", [50, 20_000, 60_000])
def test_a_long_column_is_counted_in_bounded_memory(distinct, monkeypatch):
    monkeypatch.setattr(ids, "_MOST_KEYS", 2000)
    counter = ids.IdCounter()
    for part in np.split(np.arange(60_000) % distinct, 60):
        counter.add(part)
        assert sum(map(len, counter._parts)) <= 2000
    if distinct == 60_000:
        assert counter.repeats() is None
    else:
        assert counter.repeats().distinct == pytest.approx(distinct, rel=0.2)
