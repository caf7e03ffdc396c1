# SPDX-License-Identifier: GPL-2.0-or-later
"""Running `perf-db view`, and asking it over HTTP."""
import http.client
import json
import subprocess
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from support import PERF_DB


class Server:
    def __init__(self, *flags, **options):
        self.process = subprocess.Popen([PERF_DB, "view", *map(str, flags or ["--no-browser"])],
                                        stdout=subprocess.PIPE, text=True, **options)
        self.address = self.process.stdout.readline().strip()
        self.port, self.root = urlsplit(self.address).port, urlsplit(self.address).path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.communicate(timeout=60)[0] == "" and self.process.returncode == 0

    def send(self, path, body=None, headers={}):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request("GET" if body is None else "POST", path, body and body.encode(),
                           headers)
        return connection

    def ask(self, route, body=None, status=200, **parameters):
        query = urlencode({key.rstrip("_"): value for key, value in parameters.items()}, True)
        response = self.send(f"{self.root}api/{route}?{query}", body).getresponse()
        answer = json.load(response)
        assert response.status == status, answer
        return answer

    def refusal(self, route, body=None, status=422, **parameters):
        return self.ask(route, body, status, **parameters)["error"]

    def workers(self):
        pid = self.process.pid
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def serve(database, *flags):
    return Server("--no-browser", "-d", database, *flags)


def objects(table):
    return [dict(zip(table["columns"], row)) for row in table["rows"]]
