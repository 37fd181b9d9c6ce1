import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from tools import program


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def search_path():
    """A PATH that finds the server and the Python of the interpreter that runs the tests."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


@pytest.fixture
def project(checkout, tmp_path):
    """A folder with the README's example, whose target lacks a capability."""
    folder = tmp_path / "kernels"
    folder.mkdir()
    shutil.copy(checkout / "docs/examples/blur.mlir", folder)
    return folder


@pytest.fixture(scope="module", params=["0.11", "0.12"])
def neovim(request):
    path = program(os.environ.get("NVIM_0_11", "nvim") if request.param == "0.11" else "nvim")
    version = subprocess.run([path, "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    minor = int(version.split(".")[1])
    if minor < 11 or (minor == 11) != (request.param == "0.11"):
        pytest.skip(f"{path} is Neovim {version}, not {request.param}")
    return path


@pytest.fixture
def nvim(neovim, checkout, search_path, project, tmp_path):
    """Run Lua in the project's folder, and give back what it returns."""

    def run(lua, plugin=checkout / "editors/nvim", path=search_path):
        script, result = tmp_path / "script.lua", tmp_path / "result.json"
        script.write_text(f"""
            vim.opt.runtimepath:append([[{plugin}]])
            dofile([[{Path(__file__).with_name("prelude.lua")}]])
            local result = (function() {lua} end)()
            vim.fn.writefile({{ vim.json.encode(result) }}, [[{result}]])
        """)
        command = [neovim, "--clean", "--headless", "-n", "-l", script]
        environment = {"PATH": path, "HOME": os.fspath(tmp_path), "PYTHONPATH": os.fspath(checkout)}
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stderr
        return json.loads(result.read_text())

    return run


@pytest.fixture(scope="session")
def vsix(checkout):
    """What `npm run package` builds, built again if a source has changed since."""
    extension = checkout / "editors/vscode"
    path = extension / "spv-lsp.vsix"
    folders = [checkout / "spv_lsp", checkout / "grammar", *(extension / n for n in ("src", "syntaxes", "scripts"))]
    sources = [*extension.glob("*.json"), extension / "launch.py", *(p for f in folders for p in f.rglob("*.*"))]
    if not path.exists() or path.stat().st_mtime < max(p.stat().st_mtime for p in sources if p.suffix != ".pyc"):
        if not (extension / "node_modules").exists():
            pytest.skip("the extension's build tools are missing: run `npm ci` in editors/vscode")
        environment = {**os.environ, "PYTHON": sys.executable}
        subprocess.run([program("npm"), "run", "package"], cwd=extension, env=environment, check=True, timeout=600)
    return path


@pytest.fixture(scope="session")
def workbench():
    """Imported only here, since it skips what imports it where Playwright is missing."""
    from editors import workbench

    return workbench


@pytest.fixture(scope="session")
def browser(workbench):
    program("code-server")
    with workbench.playwright.sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = [only_loopback, "--no-proxy-server", "--disable-quic", "--disable-gpu"]
        yield driver.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture(scope="session")
def code_server(workbench, browser, vsix, search_path, tmp_path_factory):
    server = workbench.CodeServer(tmp_path_factory.mktemp("code"), search_path)
    server.run("--install-extension", vsix)
    with server.serving():
        yield server


@pytest.fixture(scope="session")
def shared_window(workbench, browser, code_server, checkout, tmp_path_factory):
    """A window takes seconds to start, so the tests that need only default settings share one."""
    folder = tmp_path_factory.mktemp("kernels")
    shutil.copy(checkout / "docs/examples/blur.mlir", folder)
    (folder / "json.py").write_text("raise SystemExit('a file of the workspace was imported')")
    with workbench.opened(browser, code_server, folder, {"workbench.activityBar.location": "hidden"}) as window:
        yield window


@pytest.fixture
def window(shared_window, tmp_path):
    yield shared_window
    shared_window.page.screenshot(path=tmp_path / "last.png")  # for whoever looks into a failure
    shared_window.close_editors()
