"""Compiled kernels: their cache, their digest, and their safety."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from dichotome import Kernel, compiling
from dichotome.native import NativeFunction, code, loading, no_alloc, store, targets
from dichotome.native.policy import NotCompilable
from dichotome.native.signatures import as_text, signature_of
from dichotome.native.source import fingerprint
from tests.support import WEATHER


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return lambda: sorted(tmp_path.rglob("*.dichotome"))


def adding(amount):
    return NativeFunction(lambda x: x + amount)


def compiled(function):
    with compiling(True):
        return Kernel(function).sized(1)


def test_a_kernel_is_loaded_from_disk_and_not_written_again(entries):
    assert not adding(1).is_built(2)
    assert adding(1).compiled(2) == 3
    (entry,) = entries()
    inode = entry.stat().st_ino
    assert adding(1).is_built(2)
    assert not adding(1).is_built(2.0)
    assert (adding(1).compiled(2), entry.stat().st_ino) == (3, inode)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:100], lambda b: b[:500] + bytes(500) + b[1000:]],
    ids=["empty", "cut", "hole"],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(entries, damage):
    adding(1).compiled(2)
    (entry,) = entries()
    entry.write_bytes(damaged := damage(entry.read_bytes()))
    assert adding(1).compiled(2) == 3
    assert entry.read_bytes() != damaged


def test_a_full_disk_is_a_miss_and_leaves_no_file(entries, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert (adding(1).compiled(2), entries()) == (3, [])


def test_a_cache_folder_that_was_replaced_by_a_file_is_a_miss():
    store.cache_folder().touch()
    assert adding(1).compiled(2) == 3


def test_the_entry_used_longest_ago_makes_room(entries, monkeypatch):
    for name in "ab":
        store.write(name, bytes(10_000))
    for entry in entries():
        os.utime(entry, (0, 0))
    monkeypatch.setattr(store, "MAX_FOLDER_BYTES", 25_000)
    store.read("a")
    store.write("c", bytes(10_000))
    assert [bool(store.read(name)) for name in "abc"] == [True, False, True]


@pytest.mark.parametrize(("change", "found"), [(".99", True), ("0", False)], ids=["patch", "minor"])
def test_another_version_of_the_compiler_is_a_miss(monkeypatch, change, found):
    adding(1).compiled(0)
    version = numba.__version__.rpartition(".")[0] + change
    monkeypatch.setattr(loading.numba_module("_version"), "get_versions", lambda: {"version": version})
    monkeypatch.setattr(code, "compiler_digest", code.compiler_digest.__wrapped__)
    assert adding(1).is_built(0) == found


def test_built_code_is_used_only_by_a_processor_that_has_its_instructions(tmp_path, monkeypatch):
    built = tmp_path / "built"
    with monkeypatch.context() as build:
        build.setattr(code.Code, "build_folder", built)
        adding(1).compiled(0)
    assert len(list(built.iterdir())) == len(targets.portable())
    monkeypatch.setattr(store, "BUILT", built)
    monkeypatch.setattr(targets, "host", lambda: targets.Target("oldest", "+sse2,-avx,-avx2"))
    monkeypatch.setattr(targets, "runnable", targets.runnable.__wrapped__)
    assert adding(1).is_built(0)
    (baseline,) = built.glob(f"*-{targets.portable()[-1].name}.*")
    baseline.unlink()
    assert not adding(1).is_built(0)


def test_code_that_needs_an_absent_symbol_is_refused():
    with pytest.raises(NotCompilable, match="no_such_symbol"):
        loading.load(loading.MachineCode(b"", ("no_such_symbol",), (), True))


def test_a_small_job_uses_code_at_hand_and_never_waits_for_the_compiler(entries):
    def overflow(x):
        return x * x

    assert (Kernel(overflow).sized(10_000)(2**32), entries()) == (2**64, [])
    assert Kernel(overflow).sized(1e9)(2**32) == 0
    assert Kernel(overflow).sized(10_000)(2**32) == 0


class Pair(NamedTuple):
    first: object
    second: object


def test_arguments_share_code_only_if_numba_gives_them_one_type():
    square, fixed = np.zeros((3, 3)), np.zeros(3)
    fixed.flags.writeable = False
    records = [np.zeros(2, dtype=[(name, kind)]) for name in "ab" for kind in ("i8", "f8")]
    values = [None, True, np.True_, 1, np.int64(1), np.int32(1), 2**63, 1.0, np.float64(1), np.float32(1), 1j, "a"]
    values += [square, square.T, square[::2], square[0], square[:, 0], square[:1], square.astype(int), fixed]
    values += [*records, *(array[0] for array in records), (1, 2), (1, 2.0), Pair(1, 2), Pair(1, square), [1], [1.0]]
    texts, types = [as_text(signature_of((value,))) for value in values], list(map(numba.typeof, values))
    assert [texts.index(text) for text in texts] == [types.index(kind) for kind in types]


def test_a_large_kernel_reads_each_field_of_nested_tuples():
    @no_alloc
    def inner(pair):
        pair.second[1] += pair.first
        return pair.second[1]

    @no_alloc
    def outer(pair, plain):
        return inner(pair.second.second) + 10 * pair.first + 100 * pair.second.first + plain

    values = np.array([0.0, 2.0])
    assert NativeFunction(outer, large=True).compiled(Pair(True, Pair(np.int32(3), Pair(0.5, values))), 1000) == 1312.5
    assert values.tolist() == [0, 2.5]


@pytest.mark.filterwarnings("ignore:(?s).*reflected list")
def test_a_constant_index_counts_from_the_end_in_the_cores_kernels_and_any_index_in_a_plugins():
    @no_alloc
    def constants(table, i):
        return table[-1, i] + table[i, -2] + table[-1, i:][-1] + table[i][-1]

    def variable(table, i):
        return table[i, i]

    table = 10.0 ** np.arange(9).reshape(3, 3)
    assert NativeFunction(constants, large=True).compiled(table, 0) == 101_000_110
    assert NativeFunction(variable).compiled(table, -1) == 100_000_000


def test_a_kernel_takes_keywords_defaults_and_containers():
    def kernel(numbers, text, scale=2.0, *, shift=0):
        return Pair(numbers[-1] * scale + shift, text)

    assert compiled(kernel)([1, 2], "a") == Pair(4, "a")
    assert compiled(kernel)(text="b", numbers=[3], shift=1) == Pair(7, "b")


def test_an_argument_that_only_numba_can_type_is_compiled_for_but_not_stored(entries):
    length = compiled(lambda items: len(items))
    assert (length(b"abc"), length(bytearray(2)), entries()) == (3, 2, [])
    assert Kernel(lambda items: len(items)).sized(30_000)({"numba": "has no such type"}) == 1


def test_an_exception_of_a_local_class_is_raised_as_that_class(entries):
    class OwnError(Exception):
        pass

    def kernel(x):
        raise OwnError(x)

    with pytest.raises(OwnError, match="7"):
        compiled(kernel)(7)
    assert entries() == []


@pytest.mark.slow
def test_a_second_process_runs_a_kernel_and_a_criterion_without_numba():
    script = """
import sys, numpy as np, dichotome, dichotome.engine

def doubled(values, i):
    return np.full(2, 2 * values[i])

with dichotome.compiling(True):
    kernel = dichotome.Kernel(doubled).sized(1)
print(kernel(np.arange(5.0), 3))
try:
    kernel(np.arange(5.0), 5)
except IndexError:
    print(dichotome.engine.compile_criterion(dichotome.Criterion("f", lambda counts: counts.sum()))([[1, 2]]))
print("numba" in sys.modules)
import numba
print(numba.njit(doubled)(np.ones(1), 0), kernel(np.ones(1), 0))
"""
    for imported in (True, False):
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert (run.stderr, run.stdout) == ("", f"[6. 6.]\n3.0\n{imported}\n[2. 2.] [2. 2.]\n")


def test_attributes_of_classes_and_functions_are_in_the_digest():
    class K:
        _SIGN = 1

    def signed(x):
        return K._SIGN * signed.factor * x

    digests = set()
    for K._SIGN, signed.factor in [(1, 1), (-1, 1), (1, 2)]:
        digests.add(fingerprint(signed))
    assert len(digests) == 3


def test_a_bad_index_raises():
    with pytest.raises(IndexError):
        compiled(no_alloc(lambda array, i: array[i]))(np.zeros(3), 10**12)


def test_a_kernel_without_reference_counting_cannot_return_an_array():
    with pytest.raises(numba.TypingError, match="cannot return an array"):
        compiled(no_alloc(lambda array: array))(np.zeros(3))


def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


def test_deep_recursion_raises():
    with compiling(True), pytest.raises(RecursionError):
        Kernel(depth).sized(1)(10**9)


def test_everything_runs_as_plain_python_when_numba_is_switched_off():
    script = """
import sys, dichotome.testing
with dichotome.compiling(True):
    print(dichotome.fit(dichotome.read_table(sys.argv[1]), ignore="Day", preset="c45"))
print(dichotome.testing.check_criterion("gini", effort=20))
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run([sys.executable, "-c", script, WEATHER], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Overcast" in run.stdout
    assert "NUMBA_DISABLE_JIT is set" in run.stdout
