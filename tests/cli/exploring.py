"""A simprof explore of the test's own, on 127.0.0.1."""
import contextlib
import http.client
import json
import subprocess
import urllib.parse

from conftest import PROGRAM


class Explorer:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        parts = urllib.parse.urlsplit(self.address)
        assert parts.hostname == "127.0.0.1", process.stderr.read()
        self.port, self.path = parts.port, parts.path

    def send(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection

    def status(self, path, method="GET", **headers):
        with contextlib.closing(self.send(path, method, **headers)) as connection:
            return connection.getresponse().status

    def url(self, route, **controls):
        return f"{self.path}{route}?{urllib.parse.urlencode(controls)}"

    def ask(self, route="frame", status=200, **controls):
        with contextlib.closing(self.send(self.url(route, **controls))) as connection:
            response = connection.getresponse()
            answer = json.load(response)
        assert response.status == status, answer
        return answer

    def refusal(self, **controls):
        return self.ask(status=400, **controls)["error"]


@contextlib.contextmanager
def exploring(folder, *words, opens=False, **options):
    """It must end cleanly, which under a sanitizer also means with no leak."""
    with subprocess.Popen([PROGRAM, "explore", *["--no-open"] * (not opens), *map(str, words)], cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            yield Explorer(process)
        finally:
            process.terminate()
            _, complaints = process.communicate(timeout=120)
        assert (process.returncode, complaints) == (0, "")
