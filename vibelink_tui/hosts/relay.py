"""Runs on a host, at the far end of one ssh session, and runs `vibelink` there on request.

Its source is sent with each connection, so it works beside any release. It uses the standard
library only. Each message is a line of JSON, with bytes in base64:

    to it     {"id", "argv", "env", "stdin"} runs a command   {"id"} ends one    {} is a ping
    from it   {"id", "stream", "data"} is output              {"id", "status"}   {} is the answer

Arguments go from JSON to `exec`, and never through a shell.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

GREETING = "vibelink relay 1"
SILENCE_SECONDS = 60  # without a ping for this long, the link has died unnoticed
CANNOT_RUN = 3


class Relay:
    def __init__(self, program: str) -> None:
        self._program = program
        self._running: dict[int, subprocess.Popen[bytes]] = {}
        self._output = threading.Lock()

    def serve(self) -> None:
        signal.signal(signal.SIGALRM, lambda *_: sys.exit(1))
        signal.alarm(SILENCE_SECONDS)
        print(f"\n{GREETING} {json.dumps(self._program)}", flush=True)
        try:
            for line in sys.stdin.buffer:
                signal.alarm(SILENCE_SECONDS)
                message = json.loads(line)
                if "argv" in message:
                    stdin = base64.b64decode(message["stdin"])
                    self._start(message["id"], message["argv"], message["env"], stdin)
                elif "id" not in message:
                    self._send({})
                elif process := self._running.get(message["id"]):
                    process.terminate()
        finally:
            for process in list(self._running.values()):
                process.terminate()
            os._exit(0)  # a thread may be stuck in a write

    def _start(self, number: int, argv: list[str], env: dict[str, str], stdin: bytes) -> None:
        pipe, argv, env = subprocess.PIPE, [self._program, *argv], {**os.environ, **env}
        try:
            process = subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        except (OSError, ValueError) as error:
            self._send_output(number, 2, f"vibelink: Cannot run it there: {error}\n".encode())
            self._send({"id": number, "status": CANNOT_RUN})
        else:
            self._running[number] = process
            threading.Thread(target=self._follow, args=(number, process, stdin)).start()

    def _follow(self, number: int, process: subprocess.Popen[bytes], stdin: bytes) -> None:
        assert process.stdin, "a pipe was asked for"
        copiers = [
            threading.Thread(target=self._copy, args=(number, stream, pipe))
            for stream, pipe in ((1, process.stdout), (2, process.stderr))
        ]
        for copier in copiers:
            copier.start()
        with suppress(OSError), process.stdin:
            process.stdin.write(stdin)
        for copier in copiers:
            copier.join()
        self._send({"id": number, "status": process.wait()})
        del self._running[number]

    def _copy(self, number: int, stream: int, pipe: IO[bytes]) -> None:
        with pipe:
            while data := os.read(pipe.fileno(), 2**16):
                self._send_output(number, stream, data)

    def _send_output(self, number: int, stream: int, data: bytes) -> None:
        self._send({"id": number, "stream": stream, "data": base64.b64encode(data).decode()})

    def _send(self, message: dict[str, object]) -> None:
        with self._output:
            print(json.dumps(message), flush=True)


if __name__ == "__main__":
    Relay(sys.argv[1]).serve()
