"""A real sshd on loopback, with scratch keys, that logs in to a scratch home."""

import getpass
import os
import shlex
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import psutil

from tests.support import Home, wait_until
from tests.support.home import VIBELINK

SSHD = "/usr/sbin/sshd"


def make_key(path, passphrase=""):
    path.unlink(missing_ok=True)
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Cable:
    """Carries connections to sshd. It can delay them, or hang without closing them."""

    def __init__(self, sshd):
        self._sshd = sshd
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.delay = 0.0  # each way
        self.plugged = True
        self.carried = 0  # bytes
        self._open = []
        self._hung = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def hang(self):
        self.plugged = False
        self._hung.update(self._open)

    def cut(self):
        self.plugged = False
        while self._open:
            with suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.plugged:
                    near.close()
                    continue
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                far = self._sshd()
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        """Each piece is late by `delay`, however many are on their way."""
        on_the_way = SimpleQueue()
        threading.Thread(
            target=self._deliver, args=(on_the_way, source, target), daemon=True
        ).start()
        with suppress(OSError):
            while data := source.recv(1 << 18):
                on_the_way.put((time.monotonic() + self.delay, data))
        on_the_way.put(None)

    def _deliver(self, on_the_way, source, target):
        with suppress(OSError):
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                if source not in self._hung:
                    self.carried += len(data)
                    target.sendall(data)
            if source not in self._hung:
                target.shutdown(socket.SHUT_WR)


class Machine(Home):
    """Another machine: a home that is reached by `ssh OPTIONS box`."""

    def __init__(self, root, executable=VIBELINK):
        super().__init__(root, executable)
        self.folder = self.root / "ssh"
        self.folder.mkdir()
        (self.path / ".local/bin").mkdir(parents=True)
        (self.path / ".local/bin/vibelink").symlink_to(self.executable)
        self._daemons = []
        self._login = "UsePAM no\nKbdInteractiveAuthentication no\n"
        self._sshd_env = {}
        self.cable = Cable(self._serve_one)
        self.key, self.known_hosts = self.folder / "key", self.folder / "known_hosts"
        self.known_hosts.write_text(f"box {make_key(self.folder / 'host_key')}")
        self.authorize(make_key(self.key))
        (self.folder / "banner").write_text("Authorised users only.\nPermission denied to others\n")
        (self.folder / "config").write_text(
            f"Host *\nHostName 127.0.0.1\nPort {self.cable.port}\nUser {getpass.getuser()}\n"
            f"HostKeyAlias box\nUserKnownHostsFile {self.known_hosts}\n"
            f"GlobalKnownHostsFile /dev/null\nIdentityFile {self.key}\n"
            "IdentitiesOnly yes\nIdentityAgent none\n"
        )
        self.options = ["-F", str(self.folder / "config")]
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # as its service would

    def authorize(self, public_key):
        (self.folder / "authorized_keys").write_text(public_key)

    def require_code(self, code):
        """A second factor after the key. PAM asks for it, set up from this folder alone."""
        (module,) = Path("/usr/lib").glob("*/pam_wrapper/pam_matrix.so")
        (self.folder / "codes").write_text(f"{getpass.getuser()}:{code}:sshd\n")
        (self.folder / "pam").mkdir()
        (self.folder / "pam/sshd").write_text(
            f"auth sufficient {module} passdb={self.folder}/codes\n"
            "account required pam_permit.so\nsession required pam_permit.so\n"
        )
        self._login = "UsePAM yes\nPermitRootLogin yes\n"
        self._login += "AuthenticationMethods publickey,keyboard-interactive\n"
        self._sshd_env = {
            "LD_PRELOAD": "libpam_wrapper.so",
            "PAM_WRAPPER": "1",
            "PAM_WRAPPER_SERVICE_DIR": str(self.folder / "pam"),
        }

    def _serve_one(self):
        """A new sshd for each connection, as under inetd, with the variables of the moment."""
        variables = shlex.join(f"{name}={value}" for name, value in self.env.items())
        (self.folder / "sshd_config").write_text(
            f"HostKey {self.folder}/host_key\nAuthorizedKeysFile {self.folder}/authorized_keys\n"
            f"Banner {self.folder}/banner\nStrictModes no\nPermitUserRC no\n"
            f"PasswordAuthentication no\nPrintLastLog no\n{self._login}"
            # The account's own shell and home stay out of it.
            f"SetEnv HOME={self.path} ZDOTDIR={self.path}\n"
            f"ForceCommand cd {self.path} && exec env -i {variables} {self.env['SHELL']} "
            '-c "$SSH_ORIGINAL_COMMAND"\n'
        )
        ours, its = socket.socketpair()
        with its:
            argv = [SSHD, "-i", "-f", self.folder / "sshd_config", "-E", self.folder / "log"]
            self._daemons.append(subprocess.Popen(argv, stdin=its, stdout=its, env=self._sshd_env))
        return ours

    def add_to(self, home, name="box", *flags):
        return home.json("host", "add", name, "--ssh", "box", *flags, "--", *self.options)

    def refused_by(self, home, *flags):
        error = home.error("host", "add", "box", "--ssh", "box", *flags, "--", *self.options)
        assert (home.json("host", "list"), home.panes()) == ([], [])
        return error

    def close(self):
        self.cable.close()
        for daemon in self._daemons:
            with suppress(psutil.Error):
                daemon.terminate()
            daemon.wait()
        super().close()


def wait_for_host(home, *, connected):
    return wait_until(
        lambda: next((h for h in home.json("host", "list") if h["connected"] is connected), None),
        describe=lambda: home.json("host", "list"),
    )
