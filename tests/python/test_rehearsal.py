"""A call that repeats an earlier one follows its script, and may leave it at any point."""
# mypy: no-warn-return-any
import contextlib
from typing import Any

import pytest
import scipy.fft
from samples import Array, Function, Random, assert_close, drawn

import fftune
from fftune._stand_in import Recorder


@pytest.fixture
def recorded(monkeypatch: pytest.MonkeyPatch) -> list[None]:
    """Has an item for each operation that is recorded from here on."""
    calls: list[None] = []
    put_off = Recorder.put_off

    def counting(*arguments: Any) -> Any:
        calls.append(None)
        return put_off(*arguments)

    monkeypatch.setattr(Recorder, "put_off", counting)
    return calls


def nothing(*_: Any) -> None:
    pass


def filtering(f: Any, x: Array, h: Array, at: int = -1, aside: Function = nothing) -> Any:
    """Before step `at`, it calls `aside` on the data and the arguments, and may go on from that."""
    steps: list[Function] = [lambda y: y[:, 1:], f.fft, lambda y: y * h.conj(), lambda y: 2 * y,
                             lambda y: f.ifft(y, norm="ortho"), lambda y: y]
    y = x
    for i, step in enumerate(steps):
        other = aside(y, x, h) if i == at else None
        y = step(y if other is None else other)
    return y


def test_a_repeated_call_records_nothing(random: Random, recorded: list[None],
                                         pipelines: list[str]) -> None:
    fused = fftune.fuse(lambda x, h: filtering(fftune, x, h))
    for shape, records in [((2, 7), 6), ((2, 7), 0), ((3, 7), 6), ((2, 7), 0), ((3, 7), 0)]:
        x, h = drawn(random, shape, "c8"), drawn(random, (6,), "c8")
        recorded.clear()
        assert_close(fused(x, h=h), filtering(scipy.fft, x, h), 2)
        assert len(recorded) == records
    assert len(pipelines) == 5


def _low_modes(torch: Any, x: Array) -> Any:
    y = torch.fft.rfft2(x)
    return torch.cat([y[:2, :2], y[-2:, :2]], -2)


@pytest.mark.parametrize("function", [
    lambda torch, x: torch.fft.rfft(x).abs().square(),
    lambda torch, x: torch.fft.irfft(torch.fft.rfft(x, 16))[:, :8].contiguous(),
    lambda torch, x: torch.fft.irfftn(torch.fft.rfftn(x) * 2, x.shape),
    lambda torch, x: (y := torch.fft.rfft(x))[:, :y.shape[-1] - y.ndim - (y.device != x.device)],
    lambda torch, x: torch.fft.fftshift(torch.fft.fft2(torch.fft.ifftshift(x))),
    _low_modes])
def test_methods_shapes_and_joins_keep_to_the_script(random: Random, recorded: list[None],
                                                     function: Function) -> None:
    torch = pytest.importorskip("torch")
    fused = fftune.fuse(lambda x: function(torch, x))
    for call in range(4):
        x = torch.from_numpy(drawn(random, (6, 8), "f8"))
        recorded.clear()
        assert_close(fused(x), function(torch, x), 2)
        assert bool(recorded) == (call == 0)


def clears(array: Array) -> None:
    array[..., -1] = 0


@pytest.mark.parametrize("aside", [
    lambda y, x, h: clears(y), lambda y, x, h: clears(x), lambda y, x, h: clears(h),
    lambda y, x, h: clears(x[:1]), lambda y, x, h: y + 1, lambda y, x, h: 3 * y,
    lambda y, x, h: y.__imul__(3), lambda y, x, h: y * y.shape[-1], lambda y, x, h: y[::-1],
    lambda y, x, h: nothing(x + 1), lambda y, x, h: y * x[:, :1], lambda y, x, h: y.conj()])
@pytest.mark.parametrize("at", range(6))
def test_a_call_may_leave_the_script(random: Random, at: int, aside: Function) -> None:
    fused: Function = fftune.fuse(lambda x, h, at: filtering(fftune, x, h, at, aside))
    for now in (-1, -1, at, at, at, -1):
        ours = [drawn(random, (2, 7), "c16"), drawn(random, (6,), "c16")]
        theirs = [x.copy() for x in ours]
        assert_close(fused(*ours, now), filtering(scipy.fft, theirs[0], theirs[1], now, aside), 2)
        for pair in zip(ours, theirs):
            assert_close(pair[0], pair[1], 2)


@pytest.mark.parametrize("at", range(6))
def test_a_stand_in_that_is_kept_has_its_value(random: Random, at: int) -> None:
    fused = fftune.fuse(lambda x, h, aside: filtering(fftune, x, h, at, aside))
    x, h = drawn(random, (2, 7), "c16"), drawn(random, (6,), "c16")
    kept = []
    fused(x, h, nothing)
    fused(x, h, lambda y, *_: kept.append(y))
    filtering(scipy.fft, x, h, at, lambda y, *_: kept.append(y))
    assert_close(kept[0] + 0, kept[1], 2)


def test_other_constants_and_operands_are_other_operations(random: Random) -> None:
    def function(f: Any, x: Array, a: Array, b: Array, n: int, first: bool) -> Any:
        return (f.fft(x, n)[:, :4] * (a if first else b))[:, n % 2:]

    fused = fftune.fuse(lambda *given: function(fftune, *given))
    x, a, b = (drawn(random, (2, 4), "c16") for _ in range(3))
    for given in [(x, a, a, 4, False), (x, a, b, 4, False), (x, a, b, 4, True), (x, b, a, 4, True),
                  (x, a, b, 5, True), (x, a, b, 6, True), (x, x, x, 6, True)]:
        for _ in range(2):
            assert_close(fused(*given), function(scipy.fft, *given), 2)


@pytest.mark.parametrize("at", range(3))
def test_gradients_follow_the_mode_of_each_step(random: Random, at: int) -> None:
    torch = pytest.importorskip("torch")

    def function(x: Array, h: Array, without: int) -> Any:
        steps: list[Function] = [torch.fft.fft, lambda y: y * h, torch.fft.ifft]
        for i, step in enumerate(steps):
            with torch.no_grad() if i == without else contextlib.nullcontext():
                x = step(x)
        return x

    functions: list[Function] = [fftune.fuse(function), function]
    x, h = (torch.from_numpy(drawn(random, (2, 4), "c16")).requires_grad_() for _ in range(2))
    for without in (-1, -1, at):
        ours, theirs = (
            torch.autograd.grad(each(x, h, without).abs().sum() + (x + h).abs().sum(), (x, h))
            for each in functions)
        for pair in zip(ours, theirs):
            assert_close(pair[0], pair[1], 4)


@pytest.mark.parametrize("at", range(1, 6))
def test_a_tensor_that_changes_behind_a_script_is_an_error(random: Random, at: int) -> None:
    torch = pytest.importorskip("torch")
    x, h = (torch.from_numpy(drawn(random, shape, "c16")) for shape in [(2, 7), (6,)])
    fused = fftune.fuse(lambda x, h, at: filtering(fftune, x, h, at, lambda *_: clears(outside)))
    outside = x
    fused(x, h, -1)
    with pytest.raises(RuntimeError, match="changed in place"):
        fused(x, h, at)
