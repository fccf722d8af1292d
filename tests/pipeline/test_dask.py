import os
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from certified import InputError, certify_votes
from certified.pipeline.shards.api import summarize

RANDOM = np.random.default_rng(0)
LABELS = np.sort(RANDOM.integers(0, 4, 300))
VOTES = np.where(RANDOM.random((300, 5)) < 0.8, LABELS[:, None], RANDOM.integers(0, 4, (300, 5)))
WEIGHTS = [0.1, 0.3, 0, 0.25, 0.35]
FRAME = pd.DataFrame(VOTES, columns=list("abcde")).assign(label=LABELS)


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def summary(votes, labels, weights=WEIGHTS, **options):
    evidence = summarize(votes, labels, weights, **options)._evidence
    return evidence.coding, evidence.weights, evidence.groups


def split(frame):
    return frame.drop(columns="label"), frame["label"]


def lazy(frame=FRAME, partitions=4):
    return dd.from_pandas(frame, npartitions=partitions)


FORMS = {
    "arrays chunked apart": lambda: (da.from_array(VOTES, (70, 2)), da.from_array(LABELS, 45)),
    "numpy labels": lambda: (da.from_array(VOTES, ((1, 0, 299), 5)), LABELS),
    "numpy votes": lambda: (VOTES, da.from_array(LABELS, 45)),
    "frame": lambda: split(lazy()),
    "frame of text": lambda: split(lazy(FRAME.astype(str))),
    "frame and list": lambda: (split(lazy())[0], LABELS.tolist()),
    "unknown chunks": lambda: tuple(part.to_dask_array() for part in split(lazy())),
    "shuffled frame": lambda: split(lazy().shuffle("a", npartitions=6)),
}


@pytest.mark.parametrize("form", FORMS)
def test_dask_gives_the_summary_of_numpy(form):
    assert summary(*FORMS[form]()) == summary(VOTES, LABELS)


def test_real_outputs_whose_only_negative_is_in_one_partition():
    outputs, labels = np.abs(VOTES / 4 - 0.3), LABELS // 2
    outputs[250, 2] = -0.5
    assert summary(da.from_array(outputs, 100), labels, range=1) == summary(
        outputs, labels, range=1
    )


def test_named_weights_and_fitting():
    votes, labels = split(lazy())
    named = dict(zip("edcba", WEIGHTS[::-1], strict=True))
    assert summary(votes, labels, named) == summary(VOTES, LABELS)
    options = {"seen_by": "weights", "fit_weights": "boost", "rounds": 3, "max_draws": 2}
    assert certify_votes(votes, labels, **options) == certify_votes(VOTES, LABELS, **options)


def test_partitions_equal_by_chance_all_count():
    labels = np.array([0, 0, 0, 0, 1, 1, 1, 0])
    votes = da.from_array(labels[:, None], ((1, 1, 2, 1, 1, 1, 1), 1))
    assert summary(votes, labels, None) == summary(labels[:, None], labels, None)


def test_a_partition_loaded_twice_is_refused():
    with pytest.raises(InputError, match="rows 0 and 300 hold the same rows"):
        summary(*split(dd.concat([lazy(partitions=1)] * 2)))


@pytest.mark.parametrize("classes", [None, range(4)])
def test_a_fault_is_named_by_its_row_in_the_whole(classes):
    votes = VOTES.astype(float)
    votes[222, 3] = np.nan
    with pytest.raises(InputError, match=r"votes\[222, 3\] is nan"):
        summary(da.from_array(votes, 100), LABELS, classes=classes)


@pytest.mark.parametrize(
    ("votes", "labels", "message"),
    [
        (da.from_array(VOTES), LABELS[1:], "300 rows but there are 299 labels"),
        (da.from_array(VOTES[:0]), LABELS[:0], "empty"),
        (da.from_array(LABELS), LABELS, "one row per example"),
        (dask.delayed(VOTES), LABELS, "an array or a data frame"),
        (da.from_array(2 * (VOTES % 2) - 1, 100), LABELS % 2, "codings that do not meet"),
        (split(lazy())[0], split(lazy())[1].map_partitions(lambda s: s[::-1]), "different orders"),
    ],
)
def test_bad_collections(votes, labels, message):
    with pytest.raises(InputError, match=message):
        summary(votes, labels)


def two_files(folder, **options):
    FRAME[:150].to_csv(folder / "1.csv", index=False)
    FRAME[150:].iloc[:, ::-1].to_csv(folder / "2.csv", index=False)
    return split(dd.read_csv([folder / "1.csv", folder / "2.csv"], **options))


def test_columns_in_another_order_are_matched_by_name(tmp_path, caplog):
    assert summary(*two_files(tmp_path)) == summary(VOTES, LABELS)
    assert not caplog.text


def test_a_file_that_dask_reads_under_another_header_is_refused(tmp_path):
    with pytest.raises(InputError, match="under the first file's header"):
        summary(*two_files(tmp_path, blocksize=500))
    FRAME[150:].to_csv(tmp_path / "2.csv", index=False)
    alike = dd.read_csv(tmp_path / "*.csv", blocksize=500)
    assert summary(*split(alike)) == summary(VOTES, LABELS)


def test_arrays_from_two_runs_of_a_shuffle_are_refused():
    shuffled = lazy().shuffle("a")
    votes, labels = split(shuffled)
    for pair in ((votes.values, labels.values), (votes, labels.values), (votes, LABELS)):
        with pytest.raises(InputError, match="one run of a Dask shuffle"):
            summary(*pair)
    votes, labels = split(shuffled.persist())
    assert summary(votes.values, labels.values) == summary(VOTES, LABELS)


def test_labels_in_pandas_keep_their_index():
    mixed = FRAME.set_axis(3 * np.arange(300)).sample(frac=1, random_state=0)
    # from_pandas sorts the rows by their index.
    with pytest.raises(InputError, match="different indexes"):
        summary(split(lazy(mixed))[0], mixed["label"])


def test_an_index_that_repeats_across_partitions_is_named(caplog):
    frame = FRAME.set_axis(pd.Index(np.arange(300) % 100, name="patient"))
    summary(*split(dd.from_pandas(frame, npartitions=3, sort=False)))
    (warning,) = caplog.messages
    assert "'patient' repeats: 300 rows have only 100 different ids" in warning


def test_partitions_are_judged_together(caplog):
    spelled = np.repeat(["250.0", "250.00"], 10)
    with pytest.raises(InputError, match="would be read as one class"):
        summary(da.from_array(spelled[:, None], 10), spelled, None, classes=["250"])
    labels = np.arange(0, 600, 3)
    votes = (labels + 4 * (labels % 10 == 0))[:, None]
    assert summary(da.from_array(votes, 20), labels, None) == summary(votes, labels, None)
    summary(da.from_array(VOTES / 4, 100), LABELS % 2, range=1, classes=[0, 1])
    assert caplog.text.count("no output is negative") == 1


def test_a_cluster_that_loses_a_worker_gives_the_same_certificate(tmp_path):
    def load(block, folder, block_id=None):
        """The first worker to load this block for the second pass ends without a word."""
        if block_id == (2, 0):
            marks = list(Path(folder).iterdir())
            (Path(folder) / f"{len(marks)}-{os.getpid()}").touch()
            if len(marks) == 1:
                os._exit(1)
        return block

    marks = tmp_path / "marks"
    marks.mkdir()
    votes = da.from_array(VOTES, (50, 5))
    options = {"weights": WEIGHTS, "seen_by": "weights", "max_draws": 8}
    expected = certify_votes(votes, LABELS, **options)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(tmp_path),
    )
    with dask.config.set(scheduler="distributed"), cluster, Client(cluster):
        frail = votes.map_blocks(load, str(marks), meta=votes._meta)
        assert certify_votes(frail, LABELS, **options) == expected
        frame_claim = certify_votes(*split(lazy()), **options).to_dict()["claim"]
    _, died, took_over = (mark.name.partition("-")[2] for mark in sorted(marks.iterdir()))
    assert died != took_over
    assert frame_claim == expected.to_dict()["claim"]
    assert frame_claim == certify_votes(VOTES, LABELS, **options).to_dict()["claim"]
