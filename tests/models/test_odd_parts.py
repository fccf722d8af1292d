"""Models and rows that hold what a digest or a reader can stumble on."""

import pickle
import re
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from certified import InputError, certify
from certified.models.adapters.fingerprint import fingerprint

X = pd.DataFrame({"a": np.arange(40.0)}, index=np.arange(40) * 7 % 41)
Y = (X["a"] > 19).astype(int)


def tree_after(step, rows=X):
    return make_pipeline(step, DecisionTreeClassifier()).fit(rows, Y)


def test_certifying_does_not_change_a_model_that_holds_a_partial(run):
    model = tree_after(FunctionTransformer(partial(np.clip, a_min=0, a_max=30)))
    certify(model, X, Y, seen_by="nobody").save("c.json")
    Path("m.pkl").write_bytes(pickle.dumps(model))
    assert run("verify", "c.json", "--model", "m.pkl", "--allow-pickle").code == 0


def test_a_bound_method_has_no_digest_as_its_name_leaves_out_its_object():
    assert fingerprint(CountVectorizer(preprocessor=abs))
    assert fingerprint(CountVectorizer(tokenizer=re.compile("a").findall)) is None


def test_lazy_labels_are_computed_and_lazy_rows_refused():
    model, lazy = tree_after("passthrough"), partial(dd.from_pandas, npartitions=2, sort=False)
    assert certify(model, X, lazy(Y), seen_by="nobody") == certify(model, X, Y, seen_by="nobody")
    for rows in (lazy(X), lazy(X).values):
        with pytest.raises(InputError, match=r"X\.compute"):
            certify(model, rows, Y, seen_by="nobody")


def test_codes_that_pandas_reads_as_numbers_are_named(run):
    rows = X.assign(zip=["01001", "02002"] * 20)
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["zip"]))
    Path("m.pkl").write_bytes(pickle.dumps(tree_after(encoder, rows)))
    rows.assign(label=Y).to_csv("d.csv", index=False)
    outcome = run("certify", "d.csv", "--model", "m.pkl", "--allow-pickle", "--seen-by", "nobody")
    assert outcome.code == 2 and "column 'zip' holds numbers" in outcome.err
