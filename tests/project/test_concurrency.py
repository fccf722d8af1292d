"""Calls from several threads and from process pools."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from flint import ctx

from certified import bounds, certify_votes, kl_upper
from certified.core.inequalities import kl_float

VOTES = (np.random.default_rng(0).random((300, 9)) < 0.8).astype(int)


def work(seed):
    return (
        bounds.binomial(seed, 500, digits=10 + 7 * seed),
        bounds.exact_moment("0.1", seed, 1000, digits=60 - seed),
        kl_upper(0.01 * seed, 0.02),
        certify_votes(
            VOTES, np.ones(300, int), range(seed, seed + 9), seen_by="weights", classes=[0, 1]
        ),
    )


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def test_threads_agree_with_one_thread(eager_switching):
    before = ctx.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [work(seed) for seed in range(8)]
    assert ctx.prec == before


def test_processes_agree_with_one_process():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(bounds.binomial, range(4), [500] * 4)) == [
            bounds.binomial(errors, 500) for errors in range(4)
        ]
        assert pool.submit(certify_votes, VOTES, VOTES[:, 0], seen_by="weights").result() == (
            certify_votes(VOTES, VOTES[:, 0], seen_by="weights")
        )


@pytest.mark.parametrize("bits", [2, 12, 40, 52, 56])
def test_precision_lowered_in_the_middle_of_a_call_costs_no_validity(monkeypatch, bits):
    """As another thread would do it, between our setting the precision and using it."""
    pairs = [(0.01 * step, 0.0025 * step) for step in range(1, 40)]
    truths = [bounds.kl_upper(*pair, digits=40).lower for pair in pairs]
    divergence = kl_float._divergence

    def interrupted(*arguments):
        ctx.prec = bits
        return divergence(*arguments)

    monkeypatch.setattr(kl_float, "_divergence", interrupted)
    assert all(kl_upper(*pair) >= truth for pair, truth in zip(pairs, truths, strict=True))
