"""What `forking` loads once, for all its forks."""

import gc
from importlib import import_module
from pathlib import Path

from service import cli
from service.app import create_app
from service.languages import catalogues, own_folders
from service.settings import Settings

for name in ("service.server.http", "litestar.plugins.pydantic", "uvloop", "alembic.command"):
    import_module(name)
for name, _ in cli.COMMANDS.values():
    import_module(f"service.cli.{name}")
for folder in own_folders():
    for code in catalogues.files_in(folder):
        catalogues.language(code, [folder])
# The first application that a process builds takes twice as long as the next.
create_app(Settings(database_url="dbname=unused", data_dir=Path("unused")))
gc.freeze()
