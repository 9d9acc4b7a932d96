"""An npm registry on the loopback interface, with releases of Pi that lead to the cached ones."""

import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from solpi_doctor.pi.versions import PI_PACKAGE
from tests.support.programs import pis_own


def release(version, marker):
    """A package that runs the real Pi of this version. Its install script would touch `marker`."""
    manifest = {
        "name": PI_PACKAGE,
        "version": version,
        "type": "module",
        "bin": {"pi": "cli.js"},
        "scripts": {"postinstall": f"touch {marker}"},
    }
    real = pis_own(version, "dist/bundle/cli.js").resolve().as_uri()
    return manifest, {"cli.js": f'#!/usr/bin/env node\nawait import("{real}");\n'}


def tarball(manifest, files):
    files = {"package.json": json.dumps(manifest), **files}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def registry(versions, marker, before_answering=lambda: None):
    return serving([release(version, marker) for version in versions], before_answering)


@contextmanager
def serving(packages, before_answering=lambda: None):
    """Gives its address. Each is a manifest and its files; the last of a name is the latest."""
    pages = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            before_answering()
            page = pages.get(unquote(self.path))
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(page or b"{}")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        indexes = {}
        for manifest, files in packages:
            name, version = manifest["name"], manifest["version"]
            path = f"/{name}/{version}.tgz"
            pages[path] = tarball(manifest, files)
            index = indexes.setdefault(name, {"name": name, "versions": {}, "time": {}})
            index["versions"][version] = manifest | {"dist": {"tarball": address + path}}
            index["time"][version] = "2026-06-01T00:00:00.000Z"
            index["dist-tags"] = {"latest": version}
            pages[f"/{name}"] = json.dumps(index).encode()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield address
        finally:
            server.shutdown()
