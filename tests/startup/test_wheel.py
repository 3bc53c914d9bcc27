"""The wheels, installed away from the checkout. Their dependencies are borrowed, so they need no network."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import msgspec
import pytest

from domain import msg
from service import languages
from tests.support.api import HTTP
from tests.support.servers import PATIENCE, ROOT, Process


def build(source, folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=source, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(ROOT, tmp_path_factory.mktemp("wheel"))


def test_the_three_packages_have_the_changelogs_latest_version():
    python = [
        tomllib.loads((ROOT / each / "pyproject.toml").read_text())["project"] for each in (".", "client")
    ]
    packages = [*python, json.loads((ROOT / "client-js" / "package.json").read_text())]
    latest = re.search(r"(?m)^## (\d\S+)", (ROOT / "CHANGELOG.md").read_text())[1]
    assert [package["version"] for package in packages] == [latest] * 3


def test_the_wheel_holds_all_that_the_service_reads(wheel):
    places = {
        "croupier_env": "croupier_env",
        "domain": "domain",
        "service": "service",
        "migrations": "service/migrations",
        "openapi": "service/openapi",
        "client-js/src": "service/client-js/src",
        "client-js/verifier": "service/client-js/verifier",
    }
    expected = {
        f"{inside}/{file.relative_to(ROOT / source)}"
        for source, inside in places.items()
        for file in (ROOT / source).rglob("*.*")
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
        if source != "openapi" or file == ROOT / "openapi" / "openapi.json"
        if source != "client-js/verifier" or file.name == "croupier-verify.html"
    }
    codes = [path.stem for path in (ROOT / "service" / "locales").glob("*.po")]
    expected |= {f"service/locales/{code}{suffix}" for code in codes for suffix in (".mo", ".js.mo")}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_command_serves_and_the_installed_client_plays(wheel, new_database, tmp_path):
    home = tmp_path / "an environment"
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        wheel,
        build(ROOT / "client", tmp_path),
    ]
    subprocess.run(install, check=True)
    # A folder named in a .pth file has its own .pth files ignored, and with them the checkout.
    [packages] = home.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = "from service.db.schema import MIGRATIONS; print(MIGRATIONS)"
    found = subprocess.check_output([python, "-I", "-c", where], text=True)
    assert Path(found.strip()).is_relative_to(packages.resolve())

    command = [home / "bin" / "croupier"]
    with Process(
        new_database(migrated=False), command=command, cwd=tmp_path, env={"PYTHONPATH": ""}
    ) as server:
        files = ("main.js", "croupier-client/index.js", "croupier-verify.html")
        for path in ("/readyz", "/", "/docs", "/openapi.json", *(f"/static/{name}" for name in files)):
            assert HTTP.get(server.url + path).status_code == 200, path
        audit = HTTP.post(f"{server.url}/v1/audits", json={"export": {}})
        assert audit.json()["code"] == "unreadable_document"  # The audit's own process said so.
        example = [python, "-I", ROOT / "examples" / "python" / "bot.py", server.url]
        assert "is over" in subprocess.check_output(example, cwd=tmp_path, text=True, timeout=PATIENCE)
        for language in languages.available():  # The compiled catalogues say what their sources do.
            asked = {"Accept-Language": language.code}
            served = HTTP.get(f"{server.url}/static/catalogue.json", headers=asked)
            assert served.content == msgspec.json.encode(languages.for_browser(language.code))
            refused = HTTP.get(f"{server.url}/v1/none", headers=asked).json()["detail"]
            assert refused == language.render(msg("There is no such route. /docs lists them all."))
