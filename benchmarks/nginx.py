"""Real nginx on loopback with `examples/nginx.conf`, less its TLS. The tests use it too."""

import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_EXAMPLE = Path(__file__).parents[1] / "examples" / "nginx.conf"
_START_SECONDS = 30
_AROUND = """daemon off; pid nginx.pid; worker_rlimit_nofile 8192;
events {{ worker_connections 8192; }}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    {}
}}"""


@contextmanager
def nginx(port: int, node_ports: Sequence[int]) -> Iterator[None]:
    site, nodes = _EXAMPLE.read_text(), "".join(f"server 127.0.0.1:{one};\n" for one in node_ports)
    for pattern, new in (
        (r"( +server .*\n)+", nodes),
        (r"listen .*\n( +ssl_.*\n)+", f"listen 127.0.0.1:{port};\n"),
    ):
        site, found = re.subn(pattern, new, site)
        assert found == 1, pattern
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with tempfile.TemporaryDirectory(prefix="croupier-nginx-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # Under root, its worker is another user.
        (folder / "nginx.conf").write_text(_AROUND.format(site))
        with subprocess.Popen([program, "-p", name, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                give_up_at = time.monotonic() + _START_SECONDS
                while not _accepts(port):
                    assert process.poll() is None and time.monotonic() < give_up_at, "nginx did not start"
                    time.sleep(0.02)
                yield
            finally:
                process.terminate()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
