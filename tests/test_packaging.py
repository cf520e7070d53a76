"""The wheel and the git URL, each installed outside the checkout, serve a study."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def wheel(folder):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_a_study_with_its_assets(source, tmp_path, small_study):
    site = tmp_path / "site"
    install = [*UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", site]
    subprocess.run([*install, source(tmp_path)], check=True)
    assert (site / "eraca_dash" / "data" / "auto-mpg.csv").is_file()

    # -S skips the .pth file that points at the checkout; the dependencies come from this venv.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    serve = [
        sys.executable,
        "-S",
        site / "bin" / "eraca",
        "serve",
        small_study.folder,
        "--port",
        "0",
    ]
    with subprocess.Popen(
        serve,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            url, _, key = server.stdout.readline().strip().partition("?")
            index = urllib.request.urlopen(f"{url}?{key}").read().decode()
            assets = re.findall(r'"/(assets/[^"?]+)', index)
            assert {"assets/shell/view.js", "assets/base.css"} <= set(assets)
            for asset in assets:
                assert (
                    urllib.request.urlopen(url + asset).read()
                    == (site / "eraca_dash" / asset).read_bytes()
                )
            assert "24 artifacts by 4 participants" in home_page(url, key)
        finally:
            server.terminate()


def home_page(url, key):
    outputs = [
        ("header", "children"),
        ("page", "children"),
        ("view", "data"),
        ("settled", "data"),
        ("revision", "data"),
        ("opened", "data"),
    ]
    call = {
        "output": ".." + "...".join(".".join(output) for output in outputs) + "..",
        "outputs": [{"id": name, "property": part} for name, part in outputs],
        "inputs": [{"id": "route", "property": "data", "value": {"fragment": "page=home"}}],
    }
    request = urllib.request.Request(
        f"{url}_dash-update-component?{key}",
        json.dumps(call).encode(),
        {"Content-Type": "application/json"},
    )
    return urllib.request.urlopen(request).read().decode()
