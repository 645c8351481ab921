"""cupy.fft against NumPy. It knows nothing of fftune."""

import sys
from typing import Callable

import cupy
import numpy as np
from cupy.cuda import cufft

from cases import TIMED_CALLS, Array, Case, run_all

Transform = Callable[[cupy.ndarray], cupy.ndarray]


def microseconds(call: Callable[[], object]) -> float:
    events = []
    for _ in ("warming up", "timed"):
        for _ in range(TIMED_CALLS):
            call()
        events.append(cupy.cuda.get_current_stream().record())
    events[1].synchronize()
    return float(cupy.cuda.get_elapsed_time(*events)) * 1e3 / TIMED_CALLS


def in_half_precision(data: Array) -> tuple[Array, float]:
    """cupy.fft widens half precision, so this takes CuPy's plan for complex32, type 'E'."""
    batch, n = data.shape
    x = cupy.asarray(data.view(np.float32)).astype(np.float16)
    y = cupy.empty_like(x)
    side = ((n,), 1, n, "E")
    plan = cufft.XtPlanNd((n,), *side, *side, batch, "E", order="C", last_axis=-1, last_size=None)
    time = microseconds(lambda: plan.fft(x, y, cufft.CUFFT_FORWARD))
    return y.astype(np.float32).get().view(np.complex64), time


def in_two_streams(transform: Transform, data: Array) -> Array:
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]
    inputs, outputs = [], []
    for stream, factor in zip(streams, (2, -1)):
        with stream:
            inputs.append(cupy.asarray(data * factor))
            outputs.append(transform(inputs[-1]))
    first, second = (y.get(stream=stream) for y, stream in zip(outputs, streams))
    cupy.cuda.Device().synchronize()
    return np.asarray(first + second)


def from_a_graph(transform: Transform, data: Array) -> tuple[Array, float]:
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.asarray(np.zeros_like(data))
        transform(x)  # Makes the plan, and leaves a block for the output in the stream's pool.
        stream.synchronize()
        stream.begin_capture()
        y = transform(x)
        graph = stream.end_capture()
        x.set(data)
        time = microseconds(lambda: graph.launch(stream))
        return y.get(), time


def run(case: Case, data: Array) -> tuple[Array, float]:
    def transform(x: cupy.ndarray) -> cupy.ndarray:
        return getattr(cupy.fft, case.function)(x, **case.axes_argument("axis", "axes"))

    if case.precision == "float16":
        return in_half_precision(data)
    if case.mode == "graph":
        return from_a_graph(transform, data)
    x = cupy.asarray(data)
    y = in_two_streams(transform, data) if case.mode == "streams" else transform(x).get()
    return y, microseconds(lambda: transform(x))


if __name__ == "__main__":
    sys.exit(run_all("cupy", run))
