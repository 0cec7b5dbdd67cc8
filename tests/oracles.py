import numpy as np


def least_scatter(counts, k):
    """The exact optimum of K-means on a histogram, by dynamic programming: the mean squared distance to a centre."""
    size, first, second = (np.concatenate([[0], np.cumsum(counts * np.arange(256.0) ** power)]) for power in range(3))
    size, first, second = (sums[None] - sums[:, None] for sums in (size, first, second))
    cost = np.where(size >= 0, second - first**2 / np.maximum(size, 1), np.inf)
    best = cost[0]
    for _ in range(k - 1):
        best = (best[:, None] + cost).min(axis=0)
    return best[-1] / counts.sum()


def scatter(counts, centres):
    return counts @ ((np.arange(256)[:, None] - centres) ** 2).min(axis=1) / counts.sum()
