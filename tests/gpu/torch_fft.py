"""torch.fft against NumPy. It knows nothing of fftune."""

import sys
from typing import Callable

import torch

from cases import TIMED_CALLS, Array, Case, run_all

Transform = Callable[[torch.Tensor], torch.Tensor]


def microseconds(call: Callable[[], object]) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for _ in range(TIMED_CALLS):
        call()
    start.record()
    for _ in range(TIMED_CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3 / TIMED_CALLS


def in_two_streams(transform: Transform, x: torch.Tensor) -> torch.Tensor:
    """Each input is made in its own stream, so a transform in another would read it too early."""
    outputs = []
    torch.cuda.synchronize()
    for factor in (2, -1):
        with torch.cuda.stream(torch.cuda.Stream()):
            outputs.append(transform(x * factor))
    torch.cuda.synchronize()
    return outputs[0] + outputs[1]


def from_a_graph(transform: Transform, x: torch.Tensor) -> tuple[torch.Tensor, float]:
    captured = torch.zeros_like(x)
    transform(captured)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = transform(captured)
    captured.copy_(x)
    return y, microseconds(graph.replay)


def run(case: Case, data: Array) -> tuple[Array, float]:
    def transform(x: torch.Tensor) -> torch.Tensor:
        return getattr(torch.fft, case.function)(x, **case.axes_argument("dim", "dim"))

    x = torch.from_numpy(data).cuda()
    if case.precision == "float16":
        x = torch.view_as_complex(torch.view_as_real(x).half())
    if case.mode == "graph":
        y, time = from_a_graph(transform, x)
    else:
        y = in_two_streams(transform, x) if case.mode == "streams" else transform(x)
        time = microseconds(lambda: transform(x))
    if case.precision == "float16":
        y = torch.view_as_complex(torch.view_as_real(y).float())
    return y.cpu().numpy(), time


if __name__ == "__main__":
    sys.exit(run_all("torch", run))
