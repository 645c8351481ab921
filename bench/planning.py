#!/usr/bin/env python3
"""Usage: bench/planning.py BUILD [CASE...]

Times what an unmodified program waits for when it makes plans, on cuFFT and under `fftune run`.
It needs an NVIDIA GPU, and PyTorch for the cases `lengths` and `clips`. Each measurement is a
process of its own, and fftune starts each case with the shipped models, no winners and an empty
kernel cache.
"""
import ctypes
import json
import math
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TYPES = {"c2c:f32": 0x29, "r2c:f32": 0x2A, "c2r:f32": 0x2C,
         "c2c:f64": 0x69, "r2c:f64": 0x6A, "c2r:f64": 0x6C}
SLOW_TO_PLAN = ["c2r:f32:18911:b3", "c2c:f64:1000003:b1", "c2c:f32:100000007:b1",
                "c2c:f64:268435457:b1"]
TUNED = ["r2c:f32:1200:b4000", "c2r:f32:300x300:b50", "c2c:f32:131072:b16"]
MODELS = sorted(str(file) for file in (Path(__file__).parent / "../winners").glob("*-model.json"))

Figures = dict[str, float]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1e3 * (time.perf_counter() - start)


def make_plans(tokens: list[str]) -> Figures:
    """The first plan also pays for loading the libraries, as a program's does."""
    if os.environ.get("FFTUNE_BACKEND") != "host":
        driver = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        if (driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
                or driver.cuCtxSetCurrent(context)):
            sys.exit("no CUDA device")
    cufft = ctypes.CDLL(os.environ.get("CUFFT_LIBRARY", "libcufft.so.12"))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    plan = ctypes.c_int()

    def make(token: str) -> None:
        kind, precision, shape, batch = token.split(":")
        lengths = [int(length) for length in shape.split("x")]
        status = cufft.cufftPlanMany(
            ctypes.byref(plan), len(lengths), (ctypes.c_int * len(lengths))(*lengths),
            None, 1, 0, None, 1, 0, TYPES[f"{kind}:{precision}"], int(batch[1:]))
        if status != 0:
            sys.exit(f"{token}: status {status}")

    times = []
    for token in tokens:
        times.append(milliseconds(make, token))
        cufft.cufftDestroy(plan)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    later = times[1:] or times
    return {"first": times[0], "median": statistics.median(later), "worst": max(later),
            "MiB": grown / 1024}


def torch_steps(step: Callable[[Any, Any], object], lengths: list[int]) -> list[float]:
    import torch
    signal = torch.randn(16, max(lengths), device="cuda")

    def run(clip: Any) -> None:
        step(torch.fft, clip)
        torch.cuda.synchronize()

    (signal.cfloat() * signal.cfloat()).sum().item()
    return [milliseconds(run, signal[:, :n].contiguous()) for n in lengths]


def round_trips(_: list[str]) -> Figures:
    times = torch_steps(lambda fft, x: fft.irfft(fft.rfft(x), x.shape[1]),
                        [16001 + 137 * k for k in range(40)])
    return {"first 20": sum(times[:20]), "next 20": sum(times[20:])}


def convolve_clips(_: list[str]) -> Figures:
    def convolve(fft: Any, x: Any) -> object:
        n = x.shape[1] + 4000 - 1
        return fft.irfft(fft.rfft(x, n) * fft.rfft(x[0, :4000], n), n)

    lengths = random.Random(1).sample(range(32000, 160000), 120)
    times = torch_steps(convolve, lengths)
    return {"first 20": sum(times[:20]), "later mean": statistics.mean(times[20:]),
            "later median": statistics.median(times[20:])}


MEASURES = {measure.__name__: measure for measure in (make_plans, round_trips, convolve_clips)}


def compare(build: Path, label: str, measure: Callable[[list[str]], Figures],
            tokens: list[str], tune: bool = False) -> None:
    fftune = str(build / "bin/fftune")
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"FFTUNE_DB": f"{scratch}/tuning.db", "FFTUNE_CACHE_DIR": f"{scratch}/cache",
                    "FFTUNE_SYSTEM_DB": "", "FFTUNE_SHIPPED": "0", "FFTUNE_VENDOR": "0",
                    "CUDA_CACHE_PATH": f"{scratch}/driver"}

        def run(*command: str) -> "subprocess.CompletedProcess[str]":
            return subprocess.run(command, env=os.environ | settings, text=True,
                                  capture_output=True, check=False)

        run(fftune, "db", "import", *MODELS).check_returncode()
        if tune:
            run(fftune, "tune", "--budget", "2", *tokens).check_returncode()
        time.sleep(3)  # Every plan reads a database again that has changed in the last two seconds.
        for library in ("cuFFT", "fftune"):
            wrapper = [fftune, "run", "--"] if library == "fftune" else []
            done = run(*wrapper, sys.executable, __file__, "--measure", measure.__name__, *tokens)
            figures = json.loads(done.stdout) if done.returncode == 0 else {"failed": math.nan}
            text = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
            print(f"{label:28} {library:7} {text} {done.stderr[-200:] * bool(done.returncode)}",
                  flush=True)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--measure"]:
        print(json.dumps(MEASURES[arguments[1]](arguments[2:])))
        return
    known = ["workloads", "slow", "lengths", "clips", "batches", "tuned"]
    cases = arguments[1:] or known
    if not arguments or not set(cases) <= set(known):
        sys.exit(f"{__doc__}\nThe cases are {', '.join(known)}.")
    build = Path(arguments[0]).resolve()
    print("Times are in milliseconds. The median and the worst leave out the first plan.")
    if "workloads" in cases:
        files = sorted((Path(__file__).parent / "workloads").glob("*.txt"))
        lines = [line for file in files for line in file.read_text().splitlines()]
        compare(build, "workloads, cold", make_plans, [x for x in lines if x[:7] in TYPES])
    for token in SLOW_TO_PLAN * ("slow" in cases):
        compare(build, token, make_plans, [token])
    if "lengths" in cases:
        compare(build, "lengths 16001 + 137k", round_trips, [])
    if "clips" in cases:
        compare(build, "clips of random length", convolve_clips, [])
    for form in ["r2c:f32:400", "c2c:f32:256x256"] * ("batches" in cases):
        batches = random.Random(1).sample(range(100, 3000), 100)
        compare(build, f"{form}, new batches", make_plans, [f"{form}:b{b}" for b in batches])
    if "tuned" in cases:
        compare(build, "after tuning", make_plans, ["c2c:f32:64:b8", *TUNED], tune=True)


if __name__ == "__main__":
    main(sys.argv[1:])
