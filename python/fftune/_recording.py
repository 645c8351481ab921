"""Work on arrays that is put off, so that it can join the chain of a transform.

A `Value` is an array, or a link to the value from which it will be computed. Links with no
transform among them never run as a chain: their calls are made after all, as they were written.
"""
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

from ._chain import Build, Chain, Spec, Step, called, joined
from ._library import Array, Library


@dataclasses.dataclass(slots=True)
class Link:
    parent: "Value"
    chain: Chain
    arrays: Sequence[Array]
    call: Callable[..., Array]  # The same work on the data and the arrays, as it was written.
    base: "Value | None"  # If the result may be a view: the value that owns the memory.
    versions: list[tuple[Array, int]]  # Of the arrays that it will read.


@dataclasses.dataclass(slots=True, eq=False)
class Value:
    library: Library
    array: Array
    link: Link | None = None

    def spec(self) -> Spec:
        return self.library.spec(self.array) if self.link is None else self.link.chain.result

    def transforms(self) -> bool:
        link = self.link
        while link is not None and not link.chain.transforms:
            link = link.parent.link
        return link is not None

    def origin(self) -> tuple[Array, int]:
        """The array that its chain starts from, and the count of links since."""
        depth = 0
        while self.link is not None:
            self, depth = self.link.parent, depth + 1
        return self.array, depth

    def root(self) -> "Value":
        while self.link is not None:
            self = self.link.parent
        return self

    def first(self) -> Array:
        return self.root().array

    def owner(self) -> "Value":
        return (self.link and self.link.base) or self

    def is_stale(self) -> bool:
        link = self.link
        while link is not None:
            for x, version in link.versions:
                if self.library.version(x) != version:
                    return True
            link = link.parent.link
        return False

    def unconjugated(self) -> "Value | None":
        """The value that it is the conjugate of, if that is all that has been put off."""
        link = self.link
        if link is None or link.parent.link is not None or link.chain.steps != (Step("conj"),):
            return None
        return link.parent

    def then(self, build: Build, arguments: tuple[Any, ...], arrays: Sequence[Array] = (),
             call: Callable[..., Array] | None = None) -> "Value":
        library, link = self.library, self.link
        if link is None:
            shape, dtype = library.spec(self.array)
            versions = [(self.array, library.version(self.array))]
        else:
            (shape, dtype), versions = link.chain.result, []
        specs: tuple[Spec, ...] = ()
        for x in arrays:
            specs += (library.spec(x),)
            versions.append((x, library.version(x)))
        chain = called(build, arguments, shape, dtype, library.default_real(), specs)
        return Value(library, None, Link(
            self, chain, arrays, call or functools.partial(library.apply, build, arguments),
            self.owner() if chain.may_be_view else None, versions))

    def compute(self, run: Callable[[Library, Chain, Sequence[Array]], Array],
                as_view: bool = False) -> Array:
        """With `as_view`, it shares its owner's memory if it would have had it been computed at
        once."""
        link = self.link
        if link is None:
            return self.array
        as_view = as_view and link.base is not None
        if as_view or not self.transforms():
            self.array = link.call(link.parent.compute(run, as_view), *link.arrays)
        else:
            chains, arrays = [link.chain], [*link.arrays]
            while link.parent.link is not None:
                link = link.parent.link
                chains.append(link.chain)
                arrays[:0] = link.arrays
            self.array = run(self.library, joined(*chains[::-1]), [link.parent.array, *arrays])
        self.link = None
        return self.array
