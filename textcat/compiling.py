"""The one way hot loops are compiled."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, overload, register_jitable

from textcat.loops import TILE, announce_compiling, weighted_sum
from textcat.machine_code import ENTRY_NAME, FAILED, REFUSED


class _Cache(FunctionCache):
    """What `cache=True` installs, but a damaged file, as a power cut leaves, is only a miss."""

    sources: tuple[str, ...] = ()

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise any
            self.flush()
            return None

    def _index_key(self, *arguments: Any) -> Any:
        """numba alone would miss a change to a step in another file."""
        return super()._index_key(*arguments), *self.sources


def kernel(function: Callable[..., Any], exact: bool = False, **options: Any) -> Any:
    """Compile on first call, release the GIL, and cache the code where there is room to.

    Unless `exact`, sums may be reordered. A kernel may call only an `inner_kernel` in its own
    file: numba misses changes to any other file.
    """
    options.update(nogil=True, fastmath=not exact, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    # Refused where neither the installation nor the home folder is writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def compiled_loop(function: Callable[..., Any], steps: Sequence[Callable[..., Any]]) -> Any:
    """See `loops`. `steps` are the inlined functions that it calls."""
    for step in steps:
        _registered(step)
    compiled = kernel(function, exact=not hasattr(function, "may_reorder"), _nrt=False)
    compiled._cache.sources = tuple(map(inspect.getsource, steps))
    return compiled


def object_file(
    function: Callable[..., Any],
    steps: Sequence[Callable[..., Any]],
    arguments: tuple[Any, ...],
) -> bytes:
    """See `machine_code`. It is for arguments of the kinds that these are."""
    import llvmlite.binding as llvm

    for step in (function, *steps):
        _registered(step)
    fits, unpacked = _readers(arguments)

    def with_result(call: int, classes: int) -> int:
        return function(*unpacked(call)) if fits(call, classes) else REFUSED

    def without(call: int, classes: int) -> int:
        if not fits(call, classes):
            return REFUSED
        function(*unpacked(call))
        return 0

    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    options["fastmath"] = hasattr(function, "may_reorder")  # its steps inherit this
    chosen = without if function.__annotations__["return"] is None else with_result
    entry: Any = numba.njit("int64(int64, int64)", error_model="numpy", **options)(chosen)
    [(signature, result)] = entry.overloads.items()
    module = llvm.parse_assembly(entry.inspect_llvm(signature))
    module.link_in(llvm.parse_assembly(str(_entry_point(result.fndesc.mangled_name))))
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    target = llvm.Target.from_default_triple()
    # This code model gives every address in full, so that the code can lie anywhere.
    machine = target.create_target_machine(*processor, opt=3, codemodel="jitdefault", jit=True)
    return machine.emit_object(module)


def _entry_point(inner_name: str) -> Any:
    """A C function around numba's, which takes places for its result and an exception first."""
    module, word = ir.Module(), ir.IntType(64)
    kinds = ir.FunctionType(ir.IntType(32), [word.as_pointer()] * 2 + [word] * 2)
    outer = ir.Function(module, ir.FunctionType(word, [word] * 2), ENTRY_NAME)
    builder = ir.IRBuilder(outer.append_basic_block())
    result, error = builder.alloca(word), builder.alloca(word)
    status = builder.call(ir.Function(module, kinds, inner_name), [result, error, *outer.args])
    failed = builder.icmp_signed(">", status, status.type(0))
    builder.ret(builder.select(failed, word(FAILED), builder.load(result)))
    return module


# Where CPython and NumPy keep what is needed, in bytes from an object's start.
CLASS, SIZE, ITEMS, NUMBER = 8, 16, tuple.__basicsize__, 16
DATA, RANK, SHAPE, DTYPE, FLAGS, TYPE_NUMBER = 16, 24, 32, 56, 64, 28


def _read(builder: Any, address: Any, offset: int, bits: int = 64) -> Any:
    place = builder.add(address, address.type(offset))
    return builder.load(builder.inttoptr(place, ir.IntType(bits).as_pointer()))


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        kind = type(value) if hasattr(value, "_fields") else None
        return numba.types.BaseTuple.from_types(list(map(_type_of, value)), kind)
    if isinstance(value, np.ndarray):
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    return numba.typeof(value)


def _readers(example: tuple[Any, ...]) -> tuple[Any, Any]:
    """Two intrinsics on the address of a tuple: whether it is like the example, given a tuple of
    the classes in that; and what it holds.
    """

    def check(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        answer = cgutils.alloca_once_value(builder, cgutils.false_bit)
        done, places = builder.append_basic_block(), count(ITEMS, 8)

        def require(found: Any, wanted: Any) -> None:
            wanted = found.type(wanted) if isinstance(wanted, int) else wanted
            onward = builder.append_basic_block()
            builder.cbranch(builder.icmp_signed("==", found, wanted), onward, done)
            builder.position_at_end(onward)

        def visit(address: Any, value: Any) -> None:
            require(_read(builder, address, CLASS), _read(builder, arguments[1], next(places)))
            if isinstance(value, tuple):
                require(_read(builder, address, SIZE), len(value))
                for number, item in enumerate(value):
                    visit(_read(builder, address, ITEMS + 8 * number), item)
            elif isinstance(value, np.ndarray):
                require(_read(builder, address, RANK, 32), value.ndim)
                flags, dtype = _read(builder, address, FLAGS, 32), _read(builder, address, DTYPE)
                require(builder.and_(flags, flags.type(1)), 1)  # contiguous
                require(_read(builder, dtype, TYPE_NUMBER, 32), value.dtype.num)

        visit(arguments[0], example)
        builder.store(cgutils.true_bit, answer)
        builder.branch(done)
        builder.position_at_end(done)
        return builder.load(answer)

    def unpack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _unpacked(context, builder, arguments[0], example)

    return (
        intrinsic(lambda context, call, classes: (numba.types.boolean(call, classes), check)),
        intrinsic(lambda context, call: (_type_of(example)(call), unpack)),
    )


def _unpacked(context: Any, builder: Any, address: Any, value: Any) -> Any:
    """numba's form of the object at this address, which is like `value`."""
    kind, word = _type_of(value), address.type
    if isinstance(value, tuple):
        addresses = [_read(builder, address, ITEMS + 8 * n) for n in range(len(value))]
        items = map(partial(_unpacked, context, builder), addresses, value, strict=True)
        return context.make_tuple(builder, kind, list(items))
    if isinstance(value, int):  # its layout differs between Pythons; reading it needs no GIL
        read = ir.FunctionType(word, [word])
        read = cgutils.get_or_insert_function(builder.module, read, "PyLong_AsLongLong")
        return context.cast(builder, builder.call(read, [address]), numba.types.int64, kind)
    if not isinstance(value, np.ndarray):
        place = builder.add(address, word(NUMBER))
        stored = builder.inttoptr(place, context.get_data_type(kind).as_pointer())
        return context.unpack_value(builder, kind, stored)
    element, sizes = context.get_data_type(kind.dtype), _read(builder, address, SHAPE)
    shape = [_read(builder, sizes, 8 * axis) for axis in range(value.ndim)]
    strides = [word(value.itemsize)]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(_read(builder, address, DATA), element.as_pointer())
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _tiles_in_registers() -> int:
    return 4 if get_host_cpu_features().get("avx512f") else 2


@intrinsic
def _add_tiles(context: Any, table: Any, first: Any, rows: Any, amounts: Any, out: Any) -> Any:
    """`loops.weighted_sum`. No plain loop is compiled to keep its sums in registers, and so
    any takes twice as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, rows, amounts, out = (
            context.make_array(signature.args[n])(context, builder, arguments[n])
            for n in (0, 2, 3, 4)
        )
        word, stored = ir.IntType(64), table.data.type.pointee
        width = builder.extract_value(table.shape, 1)

        floats, lanes = ir.VectorType(ir.FloatType(), TILE), ir.VectorType(ir.IntType(32), TILE)
        nought = ir.Constant(floats, None)

        def tile_at(array: Any, place: Any, tile: int, element: Any) -> Any:
            address = builder.gep(array.data, [builder.add(place, word(tile * TILE))])
            return builder.bitcast(address, ir.VectorType(element, TILE).as_pointer())

        def add(column: Any, tiles: int) -> None:
            sums = [cgutils.alloca_once_value(builder, nought) for _ in range(tiles)]
            start = builder.add(arguments[1], column)
            with cgutils.for_range(builder, rows.nitems) as term:
                row, amount = (
                    builder.load(builder.gep(it.data, [term.index])) for it in (rows, amounts)
                )
                place = builder.add(builder.mul(builder.zext(row, word), width), start)
                one = builder.insert_element(nought, amount, ir.IntType(32)(0))
                spread = builder.shuffle_vector(one, one, ir.Constant(lanes, None))
                for tile, total in enumerate(sums):
                    cells = builder.load(tile_at(table, place, tile, stored), align=1)
                    cells = cells if cells.type == floats else builder.sitofp(cells, floats)
                    product = builder.fmul(spread, cells)
                    builder.store(builder.fadd(builder.load(total), product), total)
            for tile, total in enumerate(sums):
                builder.store(builder.load(total), tile_at(out, column, tile, floats.element), 1)

        done = word(0)
        for tiles in range(_tiles_in_registers(), 0, -1):
            size, left = word(tiles * TILE), builder.sub(out.nitems, done)
            with cgutils.for_range(builder, builder.udiv(left, size)) as group:
                add(builder.add(done, builder.mul(group.index, size)), tiles)
            done = builder.sub(out.nitems, builder.urem(left, size))
        return context.get_dummy_value()

    float32, int8 = numba.types.float32, numba.types.int8
    assert table.dtype in (int8, float32) and amounts.dtype == out.dtype == float32
    assert {table.layout, rows.layout, amounts.layout, out.layout} == {"C"}
    return numba.types.none(table, numba.types.int64, rows, amounts, out), generate


@cache
def _registered(step: Callable[..., Any]) -> None:
    # Without numba's runtime nothing can be allocated, and no array's references are counted.
    options: Any = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    if step is not weighted_sum:
        register_jitable(**options)(step)
        return

    def in_tiles(table: Any, first: Any, rows: Any, amounts: Any, out: Any) -> None:
        _add_tiles(table, first, rows, amounts, out)  # type: ignore[call-arg]

    overload(step, options, strict=False)(lambda table, first, rows, amounts, out: in_tiles)


def inner_kernel(function: Callable[..., Any]) -> Any:
    """One that another kernel calls, and that is compiled into its caller.

    Left apart, it would exist twice and round in two ways: the run that compiles would call one
    copy, and runs that load the cache the other, so the seed would not fix the model.
    """
    return kernel(function, forceinline=True)


class _Announcer(event.Listener):
    def on_start(self, event: object) -> None:
        announce_compiling()

    def on_end(self, event: object) -> None:
        pass


event.register("numba:compile", _Announcer())
