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
    files = {
        "package.json": json.dumps(manifest),
        "cli.js": f'#!/usr/bin/env node\nawait import("{real}");\n',
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return manifest, packed.getvalue()


@contextmanager
def registry(versions, marker, before_answering=lambda: None):
    """Gives its address. The last version is the latest."""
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
        index = {"name": PI_PACKAGE, "dist-tags": {"latest": versions[-1]}, "versions": {}}
        for version in versions:
            manifest, pages[f"/{version}.tgz"] = release(version, marker)
            index["versions"][version] = manifest | {
                "dist": {"tarball": f"{address}/{version}.tgz"}
            }
        pages[f"/{PI_PACKAGE}"] = json.dumps(index).encode()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield address
        finally:
            server.shutdown()
