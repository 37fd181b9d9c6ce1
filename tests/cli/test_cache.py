"""The cache of `spv-lsp check`. A stale result is worse than a slow one, so each part of the key has a test."""

import json
import os
import shutil
import subprocess
import sys
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path

import pytest
from device_files import vulkaninfo

from spv_lsp.cli import cache, checking
from spv_lsp.cli.main import main
from spv_lsp.config.resolver import resolve
from spv_lsp.dialect import codec, jsonlines
from spv_lsp.options import Options

WIDE = """spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @v : !spirv.ptr<f64, Private>
}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    Path("k.mlir").write_text(WIDE)


@pytest.fixture
def check(monkeypatch, capsys):
    """Runs the command, and gives the files that it analysed and all that it said."""
    analysed, check_text = [], checking.check_text
    monkeypatch.setattr(checking, "check_text", lambda *args: analysed.append(args[1]) or check_text(*args))

    def run(*arguments):
        analysed.clear()
        code = main(["check", *(arguments or ["."])])
        return list(analysed), (code, *capsys.readouterr())

    return run


def entries():
    return [path for path in Path(os.environ["SPV_LSP_CACHE_DIR"]).rglob("*") if path.is_file()]


@pytest.mark.parametrize("style", ["full", "concise", "json", "github", "sarif"])
def test_a_second_run_analyses_only_what_changed_and_says_the_same(check, style):
    Path("other.mlir").write_text("spirv.Oops")
    Path("spv-lsp.toml").write_text("taget = 1")
    flags = ["--format", style, "--verbose", "--strict", "."]
    analysed, said = check(*flags)
    assert analysed == ["k.mlir", "other.mlir"]
    assert check(*flags) == ([], said)
    Path("other.mlir").write_text("spirv.Oopz")
    assert check(*flags) == (["other.mlir"], check("--no-cache", *flags)[1])


def test_the_text_counts_and_not_its_size_or_time(check):
    check()
    status = os.stat("k.mlir")
    Path("k.mlir").write_text(WIDE.replace("f64", "f32"))
    os.utime("k.mlir", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert check()[1][2] == "No problems in 1 file\n"


@pytest.mark.parametrize(
    "flags",
    [
        ["--target", "vulkan1.1"],
        ["--mlir-version", "19"],
        ["--severity", "missing-capability=off"],
        ["--pipeline", "vulkan-runner"],
        ["--format", "concise"],
        ["--unsafe-fixes"],
        ["--fix"],
    ],
    ids=lambda flags: flags[0],
)
def test_each_flag_counts(check, flags):
    check()
    assert check(*flags, ".")[0] == ["k.mlir"]


def test_the_settings_file_counts(check):
    check()
    Path("spv-lsp.toml").write_text('severity.missing-capability = "error"')
    assert check()[1][0] == 1
    Path("spv-lsp.toml").write_text('severity.missing-capability = "hint"')
    assert check()[1][0] == 0


def test_every_option_counts_and_so_will_a_new_one():
    @dataclass(frozen=True)
    class Later(Options):
        new_setting: int = 0

    configuration, keys = resolve(None), cache.Cache(Path())
    variants = [Later(), *(replace(Later(), **{field.name: "changed"}) for field in fields(Later))]
    assert len({keys.key("", replace(configuration, options=options), None) for options in variants}) == len(variants)


def test_a_setting_of_a_type_that_the_key_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="cannot hold a object"):
        cache.Cache(Path()).key("", replace(resolve(None), options=Options(target=object())), None)


def test_the_contents_of_a_devices_folder_count(check):
    Path("devices").mkdir()
    Path("spv-lsp.toml").write_text('devices = ["devices"]')
    Path("devices/a.json").write_text(json.dumps(vulkaninfo("First", features=["shaderFloat64"])))
    assert "First" not in check()[1][1]
    assert check()[0] == []
    Path("devices/a.json").write_text(json.dumps(vulkaninfo("First", features=["shaderInt64"])))
    assert "First" in check()[1][1]
    Path("devices/b.json").write_text(json.dumps(vulkaninfo("Second", features=["shaderInt64"])))
    assert "Second" in check()[1][1]


def test_the_contents_of_the_dialect_count(check):
    header, _, body = jsonlines.shipped("mlir-22.jsonl").partition("\n")

    def write(records):
        Path("fork.jsonl").write_text(
            f"{json.dumps(json.loads(header) | {'checksum': codec.checksum(records)})}\n{records}"
        )

    write(body)
    assert check("--dialect", "fork.jsonl", ".")[1][0] == 0
    assert check("--dialect", "fork.jsonl", ".")[0] == []
    write(body.replace('"Private"', '"Secret"'))
    assert "unknown-storage-class" in check("--dialect", "fork.jsonl", ".")[1][1]


def test_the_name_as_it_is_shown_counts(check, monkeypatch):
    Path("sub").mkdir()
    shutil.copy("k.mlir", "sub")
    check("k.mlir")
    assert "--> sub/k.mlir" in check("sub/k.mlir")[1][1]
    monkeypatch.chdir("sub")
    for style in ("github", "sarif"):
        assert "sub/k.mlir" not in check("--format", style, "k.mlir")[1][1]
    Path("../.git").mkdir()
    for style in ("github", "sarif"):
        assert "sub/k.mlir" in check("--format", style, "k.mlir")[1][1]


def test_colour_counts(check, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    check()
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in check()[1][1]


def test_the_program_counts_by_its_contents(check, monkeypatch, tmp_path_factory):
    def install(text):
        folder = tmp_path_factory.mktemp("installed")
        (folder / "rule.py").write_text(text)
        monkeypatch.setattr(cache, "_PACKAGE", folder)
        return folder

    install("old")
    check()
    folder = install("old")
    assert check()[0] == []
    (folder / "rule.py").write_text("newer")
    assert check()[0] == ["k.mlir"]


def test_a_file_that_needs_a_fix_gets_it_each_time(check):
    for _ in range(2):
        Path("k.mlir").write_text(WIDE)
        check("--fix", ".")
        assert "Float64" in Path("k.mlir").read_text()
    check("--fix", ".")
    assert check("--fix", ".")[0] == []


def test_no_cache_neither_reads_nor_writes(check):
    check("--no-cache", ".")
    assert entries() == []
    check()
    assert check("--no-cache", ".")[0] == ["k.mlir"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-3],
        lambda data: b"",
        lambda data: data[:20] + bytes([data[20] ^ 1]) + data[21:],
        lambda data: zlib.compress(b"7"),
        lambda data: zlib.compress(json.dumps([json.loads(zlib.decompress(data))[0], [1, 2]]).encode()),
    ],
    ids=["cut", "empty", "a flipped bit", "other JSON", "another shape"],
)
def test_a_damaged_entry_is_made_again(check, damage):
    first = check()
    for path in entries():
        path.write_bytes(damage(path.read_bytes()))
    assert (check(), check()[0]) == (first, [])


def test_a_cache_that_cannot_be_written_changes_nothing(check, monkeypatch):
    monkeypatch.setenv("SPV_LSP_CACHE_DIR", str(Path("k.mlir").absolute()))
    assert check() == check() == check("--no-cache", ".")


def test_it_lies_in_the_users_cache_folder_and_is_private(check, monkeypatch, tmp_path_factory):
    monkeypatch.delenv("SPV_LSP_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home := tmp_path_factory.mktemp("cache")))
    check()
    assert (home / "spv-lsp" / "check").stat().st_mode & 0o777 == 0o700


def test_it_is_bounded_and_keeps_what_was_used_last(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES_IN_A_FOLDER", 3 * 4096)
    store = cache.Cache(tmp_path / "cache")
    for number in range(3):
        store.store(f"aa{number}", number)
        os.utime(store.folder / "aa" / str(number), (number, number))
    store.load("aa0")
    store.store("aa3", 3)
    assert [store.load(f"aa{number}") for number in range(4)] == [0, None, 2, 3]


def test_two_runs_at_once_agree_and_a_third_loads_no_rule_and_no_parser():
    for number in range(20):
        Path(f"k{number}.mlir").write_text(WIDE)
    Path("spv-lsp.toml").write_text('target = "vulkan1.3"\nseverity.unused-capability = "off"')
    command = [sys.executable, "-X", "importtime", "-m", "spv_lsp", "check", "."]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(2)]
    first, second = (run.communicate(timeout=120)[0] for run in runs)
    third = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "k19.mlir" in first
    assert first == second == third.stdout
    assert [name for name in ("spv_lsp.checks", "spv_lsp.syntax", "lark") if name in third.stderr] == []
