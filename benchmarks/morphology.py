"""The morphology layer beside the plain unfold formulation: time and memory of a forward and backward pass.

python benchmarks/morphology.py
"""

import itertools
import time

import torch
from torch.nn import functional

from crackgauge.training.morphology import dilate


def unfolded(features, element):
    (batch, channels, height, width), size = features.shape, element.shape[-1]
    windows = functional.unfold(functional.pad(features, [size // 2] * 4, value=-torch.inf), size)
    return (windows.view(batch, channels, size**2, height, width) + element.view(channels, -1, 1, 1)).max(dim=2).values


def cost(operation, features, element):
    def step():
        operation(features, element).sum().backward()
        features.grad = None

    seconds = []
    for _ in range(7):
        start = time.process_time()
        step()
        seconds.append(time.process_time() - start)
    with torch.profiler.profile(profile_memory=True) as profile:
        step()
    events = sorted(profile.profiler.kineto_results.events(), key=lambda event: event.start_ns())
    return min(seconds), max(itertools.accumulate(event.nbytes() for event in events if event.name() == "[memory]"))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for shape, size in (((16, 4, 48, 48), 3), ((8, 16, 64, 64), 5), ((2, 128, 160, 160), 5), ((8, 16, 64, 64), 7)):
        inputs = torch.randn(shape, requires_grad=True), torch.randn(shape[1], size, size, requires_grad=True)
        assert torch.equal(dilate(*inputs), unfolded(*inputs))
        (our_time, our_memory), (plain_time, plain_memory) = (cost(each, *inputs) for each in (dilate, unfolded))
        print(
            f"{shape}, {size} x {size}: {plain_time / our_time:.1f} times the speed,"
            f" {our_memory / plain_memory:.2f} of the peak memory"
        )
