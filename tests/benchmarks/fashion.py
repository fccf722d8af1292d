"""A stochastic dense network on Fashion-MNIST, certified at δ = 0.01.

    python tests/benchmarks/fashion.py

It needs PyTorch, and Debian's dataset-fashion-mnist. The data is by Han Xiao, Kashif Rasul and
Roland Vollgraf of Zalando Research, under the MIT licence.
"""

import gzip
import math
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.func import functional_call

import certified

DATA = Path("/usr/share/datasets/fashion-mnist")
DELTA, TARGET = "0.01", 0.15
PRIOR_ROWS, PRIOR_STD, DRAWS, BATCH = 30_000, 0.01, 3000, 100


def read(part):
    images, labels = (
        np.frombuffer(gzip.decompress((DATA / f"{part}-{kind}-ubyte.gz").read_bytes()), np.uint8)
        for kind in ("images-idx3", "labels-idx1")
    )
    pixels = torch.tensor(images[16:].reshape(-1, 784)) / 127.5 - 1
    return pixels, torch.tensor(labels[8:]).long()


def batches(X, y, epochs):
    for _ in range(epochs):
        yield from ((X[part], y[part]) for part in torch.randperm(len(X)).split(250))


def train_prior(X, y, epochs=20):
    widths = [784, 600, 600, 600]
    hidden = [(nn.Linear(a, b), nn.ReLU(), nn.Dropout(0.1)) for a, b in pairwise(widths)]
    net = nn.Sequential(*(layer for block in hidden for layer in block), nn.Linear(600, 10))
    optimiser = torch.optim.SGD(net.parameters(), 0.05, momentum=0.9)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * len(X) // 250)
    for rows, labels in batches(X, y, epochs):
        optimiser.zero_grad()
        nn.functional.cross_entropy(net(rows), labels).backward()
        optimiser.step()
        schedule.step()
    return net.eval()


def train_posterior(net, X, y, epochs=2):
    """Minimise a smooth stand-in for the bound. The standard deviations stay the prior's."""
    prior = net.state_dict()
    mean = {name: tensor.clone().requires_grad_() for name, tensor in prior.items()}
    optimiser = torch.optim.SGD(mean.values(), 0.002, momentum=0.9)
    for rows, labels in batches(X, y, epochs):
        draw = {name: w + PRIOR_STD * torch.randn_like(w) for name, w in mean.items()}
        chances = functional_call(net, draw, rows).softmax(1)
        risk = 1 - chances[range(len(rows)), labels].mean()
        kl = sum(((mean[name] - w) ** 2).sum() for name, w in prior.items()) / (2 * PRIOR_STD**2)
        budget = (kl + math.log(2 * math.sqrt(len(X)) / float(DELTA))) / len(X)
        optimiser.zero_grad()
        (risk + (2 * risk.detach() * budget).sqrt()).backward()
        optimiser.step()
    return {name: tensor.detach() for name, tensor in mean.items()}


def main():
    torch.manual_seed(0)
    (X, y), (X_test, y_test) = read("train"), read("t10k")
    net = train_prior(X[:PRIOR_ROWS], y[:PRIOR_ROWS])
    rest = X[PRIOR_ROWS:], y[PRIOR_ROWS:]
    mean = train_posterior(net, *rest)
    torch.set_grad_enabled(False)

    def errors(weights, rows, labels):
        return functional_call(net, weights, rows).argmax(1) != labels

    wall, cpu = time.perf_counter(), time.process_time()
    certificate = certified.certify_gaussian(
        errors,
        X,
        y,
        mean=mean,
        std=PRIOR_STD,
        prior_mean=net.state_dict(),
        prior_std=PRIOR_STD,
        prior_rows=range(PRIOR_ROWS),
        draws=DRAWS,
        batch=BATCH,
        delta=DELTA,
    )
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(certificate, end="\n\n")
    unseen = [
        errors({name: w + PRIOR_STD * torch.randn_like(w) for name, w in mean.items()}, *part)
        for part in zip(X_test.split(100), y_test.split(100), strict=True)
    ]
    hold_out = certified.certify(net, *rest, seen_by="nobody", delta=DELTA).claims[0].upper
    print(f"stochastic network:                    at most {certificate.bound:.4f}")
    print(f"its error on the 10,000 test images:   {torch.cat(unseen).float().mean():.4f}")
    print(f"the prior's own network, held out:     at most {hold_out:.4f}")
    print(f"certify_gaussian took {wall:.0f} s, and {cpu:.0f} s of CPU time")
    return certificate.bound.upper >= TARGET


if __name__ == "__main__":
    sys.exit(main())
