"""K-means on grey histograms, started and steered by a dynamic particle swarm. Many histograms run at once.

A particle is k grey levels. Running sums of a histogram give any cluster's size, mean and scatter in a few look-ups,
so a step costs the same for a tile of any size.
"""

import numpy as np

LEVELS = 256
PARTICLES, ITERATIONS = 40, 40
INERTIA = 0.4, 0.9
LEARNING = 2.5, 0.5
"""The pull of a particle's own best falls from the first to the second; that of the swarm's best rises."""
SETTLED = 1e-4
"""A swarm stops when the variance of its fitness, relative to the best, changes less than this."""
TOP_SPEED = 40


class Histograms:
    def __init__(self, counts: np.ndarray) -> None:
        """`counts` has a row of 256 for each tile."""
        shares = counts / counts.sum(axis=1, keepdims=True)
        self.occupied = counts > 0
        self._sums = [
            np.pad(np.cumsum(shares * np.arange(LEVELS) ** power, axis=1), ((0, 0), (1, 0))) for power in range(3)
        ]

    def __len__(self) -> int:
        return len(self.occupied)

    def clusters(self, centres: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each level goes to the nearest of the sorted centres (tiles x particles x k): shares, means, scatters."""
        cuts = np.empty((*centres.shape[:2], centres.shape[2] + 1), int)
        cuts[..., 0], cuts[..., 1:-1], cuts[..., -1] = 0, (centres[..., 1:] + centres[..., :-1]) / 2 + 1, LEVELS
        cuts += rows[:, None, None] * (LEVELS + 1)
        share, first, second = (np.diff(sums.take(cuts)) for sums in self._sums)
        means = np.divide(first, share, out=centres.copy(), where=share > 1e-12)
        return share, means, (second - first * means).clip(min=0)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        return np.array([np.searchsorted(sums[1:], shares) for sums in self._sums[0]], float)


def swarm_kmeans(histograms: Histograms, k: int, seed: int = 0) -> np.ndarray:
    """The k sorted centres of each histogram. A histogram's result does not depend on the others."""
    rng, rows = np.random.default_rng(seed), np.arange(len(histograms))
    # Half of the particles start where the pixels are, half anywhere in their range: a crack is a thin tail.
    draws = rng.random((PARTICLES, k))
    low, high = histograms.occupied.argmax(axis=1), LEVELS - 1 - histograms.occupied[:, ::-1].argmax(axis=1)
    position = low[:, None, None] + draws * (high - low)[:, None, None]
    position[:, ::2] = histograms.quantiles(draws[::2])
    velocity, own_best = np.zeros_like(position), position.copy()
    own_fitness, variance = np.full(position.shape[:2], np.inf), np.full(len(rows), np.inf)
    for iteration in range(ITERATIONS):
        position = histograms.clusters(np.sort(position), rows)[1]  # a step of K-means
        _, position, scatter = histograms.clusters(position, rows)
        fitness = scatter.sum(axis=2)
        tile, particle = np.nonzero(fitness < own_fitness[rows])
        own_best[rows[tile], particle], own_fitness[rows[tile], particle] = (
            position[tile, particle],
            fitness[tile, particle],
        )

        least, mean = fitness.min(axis=1, keepdims=True), fitness.mean(axis=1, keepdims=True)
        inertia = INERTIA[0] + (INERTIA[1] - INERTIA[0]) * ((fitness - least) / (mean - least + 1e-12)).clip(max=1)
        own_pull, swarm_pull = (np.interp(iteration, (0, ITERATIONS - 1), ends) for ends in (LEARNING, LEARNING[::-1]))
        best = own_best[rows, own_fitness[rows].argmin(axis=1)][:, None]
        velocity = inertia[..., None] * velocity + own_pull * rng.random(draws.shape) * (own_best[rows] - position)
        velocity = (velocity + swarm_pull * rng.random(draws.shape) * (best - position)).clip(-TOP_SPEED, TOP_SPEED)
        position = (position + velocity).clip(0, LEVELS - 1)

        earlier, variance = variance, (fitness / (least + 1e-9)).var(axis=1)
        going = np.abs(variance - earlier) > SETTLED**2
        rows, position, velocity, variance = rows[going], position[going], velocity[going], variance[going]
        if not len(rows):
            break
    return own_best[np.arange(len(histograms)), own_fitness.argmin(axis=1)]


def davies_bouldin(histograms: Histograms, centres: np.ndarray) -> np.ndarray:
    """The mean over the clusters of the worst (spread + other's spread) / distance. Lower is better."""
    share, means, scatter = (each[:, 0] for each in histograms.clusters(centres[:, None], np.arange(len(centres))))
    spread, distance = np.sqrt(scatter / np.maximum(share, 1e-12)), np.abs(means[:, None] - means[..., None])
    return ((spread[:, None] + spread[..., None]) / np.where(distance > 0, distance, np.inf)).max(axis=2).mean(axis=1)
