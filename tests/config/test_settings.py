from pathlib import Path

import pytest

from spv_lsp.config.resolver import resolve
from spv_lsp.config.settings import Settings, parse_settings
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.source import Source

TRIPLE = "#spirv.vce<v1.3, [Shader], []>"


def test_every_key(tmp_path):
    table = {"mlirVersion": 19, "target": TRIPLE, "dialect": "d.json", "severity": {"missing-extension": "off"}}
    expected = Settings(19, TRIPLE, tmp_path / "d.json", {"missing-extension": None})
    assert parse_settings(table, "here", tmp_path) == expected


def test_an_editors_empty_values_are_unset():
    table = {"mlirVersion": None, "target": "", "dialect": "", "severity": []}
    assert parse_settings(table, "here", None) == Settings()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"mlir-version": 22}, "unknown setting 'mlir-version'; did you mean 'mlirVersion'?"),
        (
            {"colour": 1},
            "unknown setting 'colour'; the settings are mlirVersion, target, pipeline, devices, dialect and severity",
        ),
        ({"mlirVersion": 14}, "mlirVersion: 14 is not a supported MLIR release; use 15, 16,"),
        ({"mlirVersion": True}, "mlirVersion: true is not"),
        ({"mlirVersion": [22]}, "mlirVersion: [22] is not"),
        ({"target": 1.1}, "target: expected a triple"),
        ({"target": "#spirv.vce<v1.3, [Shadr], []>"}, "target: "),
        ({"dialect": 3}, "dialect: expected a path, not 3"),
        ({"dialect": "d.json"}, "dialect: 'd.json' is relative"),
        ({"dialect": r"\\host\share\d.json"}, r"dialect: '\\host\share\d.json' is a network path"),
        ({"dialect": r"/\host/share"}, r"dialect: '/\host/share' is a network path"),
        ({"devices": [r"\/host/share/gpu.json"]}, r"devices: '\/host/share/gpu.json' is a network path"),
        ({"exclude": ["build"]}, "exclude: this setting belongs in spv-lsp.toml"),
        ({"severity": "off"}, "severity: expected a table"),
    ],
)
def test_a_bad_setting_is_named_and_the_rest_applies(table, message):
    settings = parse_settings({"target": TRIPLE, "mlirVersion": 20, **table}, "here", None)
    [problem] = settings.problems
    assert str(problem).startswith(f"here: {message}")
    assert settings.target == TRIPLE or settings.mlir_version == 20


def test_each_severity_stands_alone():
    table = {"missing-capabilty": "off", "missing-extension": "warnin", "version-too-low": "hint"}
    settings = parse_settings({"severity": table}, "here", None)
    assert settings.severities == {"version-too-low": Severity.HINT}
    assert tuple(map(str, settings.problems)) == (
        "here: severity.missing-capabilty: unknown diagnostic code 'missing-capabilty'; "
        "did you mean 'missing-capability'?",
        "here: severity.missing-extension: 'warnin' is not a severity; did you mean 'warning'?",
    )


def test_flags_win_over_the_file_and_the_file_over_the_editor(tmp_path):
    (tmp_path / "spv-lsp.toml").write_text(
        'mlirVersion = "auto"\n[severity]\nversion-too-low = "hint"\nversion-too-high = "hint"'
    )
    flags = Settings(severities={"version-too-low": None})
    editor = Settings(19, TRIPLE, severities={"version-too-high": None, "missing-extension": None})
    options = resolve(tmp_path / "a" / "b", flags, editor).options
    assert (options.release, options.target) == (None, TRIPLE)
    assert options.severities == {"version-too-low": None, "version-too-high": Severity.HINT, "missing-extension": None}


def test_a_pinned_release_displaces_a_weaker_dialect_file():
    weaker = Settings(dialect=Path("d.json"))
    assert Settings(19).over(weaker).dialect is None
    assert Settings("auto").over(weaker).dialect == weaker.dialect


def test_only_the_nearest_file_counts_and_changes_are_seen(tmp_path):
    inner = tmp_path / "inner"
    inner.mkdir()
    (tmp_path / "spv-lsp.toml").write_text(f'mlirVersion = 19\ntarget = "{TRIPLE}"')
    assert resolve(inner).options.release == 19
    (inner / "spv-lsp.toml").write_text("mlirVersion = 20\r\n", encoding="utf-16")
    found = resolve(inner)
    assert (found.file, found.options.release, found.options.target) == (inner / "spv-lsp.toml", 20, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target = vulkan1.1", "not valid TOML, so none of it applies: Invalid value (at line 1, column 10)"),
        ('target =\xa0"vulkan1.1"', "column 9); the character there is a no-break space"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("target" + ".a" * 2000 + " = 1", "as a string, not "),
        (
            '[severity]\nexclude = ["build"]',
            "severity.exclude: this is a setting, not a diagnostic code; move it above",
        ),
        ('dialect = "none.json"', "none.json is not a file"),
        ('dialect = "spv-lsp.toml"', "dialect: "),
    ],
    ids=["syntax", "invisible", "deep", "deep-key", "misplaced", "missing-dialect", "damaged-dialect"],
)
def test_unusable_files(tmp_path, text, message):
    (tmp_path / "spv-lsp.toml").write_text(text, encoding="utf-8")
    found = resolve(tmp_path, Settings(target=TRIPLE))
    [problem] = found.problems
    assert message in str(problem)
    assert (found.options.target, found.options.dialect) == (TRIPLE, None)


@pytest.mark.parametrize(
    ("text", "key", "line", "word"),
    [
        ('# taget = 1\n  "taget" = 1', ("taget",), 1, "taget"),
        ('mlirVersion = 22\n[severity]\nunknown-op = "of"', ("severity", "unknown-op"), 2, "unknown-op"),
        ('severity = {unknown-op = "off", nothing = "off"}', ("severity", "nothing"), 0, "nothing"),
        ('\ndialect = "none.json"', ("dialect",), 1, "dialect"),
        ('exclude = "build"', ("exclude",), 0, "exclude"),
        ("\ntarget = vulkan1.1", (), 1, "vulkan1.1"),
    ],
)
def test_a_problem_knows_its_place(tmp_path, text, key, line, word):
    (tmp_path / "spv-lsp.toml").write_text(text)
    [problem] = resolve(tmp_path).problems
    assert (problem.file, problem.key) == (tmp_path / "spv-lsp.toml", key)
    assert (problem.range.start.line, Source(text).slice(*problem.range)) == (line, word)
