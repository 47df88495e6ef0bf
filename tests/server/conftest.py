import os
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="session")
def serve_command():
    return [sys.executable, "-P", "-m", "tagwright.cli", "serve"]


@pytest.fixture(scope="session")
def http_server(serve_command, free_port, tmp_path_factory):
    @contextmanager
    def running(*flags, **environment):
        port, log = free_port(), tmp_path_factory.mktemp("log") / "server.log"
        command = [*serve_command, "--http", "--port", str(port), *map(str, flags)]
        with (
            log.open("w") as file,
            subprocess.Popen(command, stdout=file, stderr=file, env=os.environ | environment) as process,
        ):
            try:
                for _ in range(1200):
                    try:
                        urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                        break
                    except OSError:
                        assert process.poll() is None, log.read_text()
                        time.sleep(0.1)
                else:
                    pytest.fail(f"The server did not start:\n{log.read_text()}")
                yield f"http://127.0.0.1:{port}/mcp", log
            finally:
                process.terminate()

    return running
