"""nginx on loopback, with the configuration that the hosting guide gives."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil

from harness.command import ROOT
from harness.server import wait_until


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def create_certificate(directory):
    """Write a self-signed certificate for localhost to `directory`, and return its path."""
    arguments = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost"
    arguments += " -addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *arguments.split()], cwd=directory, check=True, capture_output=True)
    return Path(directory, "fullchain.pem")


@contextmanager
def run_nginx(directory, port, upstream_port, tls=False):
    """Yield nginx's worker process. With `tls`, `directory` must hold the certificate."""
    (text,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.DOTALL)
    text = re.sub(rf"(?m)^ *(user |pid {'' if tls else '|ssl_'}).*\n", "", text)
    text = text.replace("443 ssl", f"127.0.0.1:{port}{' ssl' if tls else ''}")
    text = text.replace(":5000", f":{upstream_port}").replace("/etc/ssl/dealer", str(directory))
    text = text.replace("worker_processes auto", "worker_processes 1")
    path = Path(directory, "nginx.conf")
    path.write_text(f"daemon off; pid {directory}/nginx.pid;\n{text}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", path]) as nginx:
        try:
            yield wait_until(psutil.Process(nginx.pid).children, 10)[0]
        finally:
            nginx.terminate()
