"""Real repositories for tests."""

import os
import subprocess
from pathlib import Path

ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, files=None):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(Path(path).resolve())
        repo.git("init", "-q", "-b", "main")
        if files:
            repo.write(files)
            repo.commit()
        return repo

    def git(self, *args, stdin=None):
        command = ["git", "-C", self.path, "-c", "protocol.file.allow=always", *args]
        result = subprocess.run(command, env=ENV, input=stdin, capture_output=True, check=False)
        assert result.returncode == 0, result.stderr.decode()
        return os.fsdecode(result.stdout).strip()

    def write(self, files):
        """Names to contents; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()


def contents(folder):
    """Everything outside .git that a patch can describe."""
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in Path(folder).rglob("*")
        if ".git" not in path.relative_to(folder).parts and (path.is_symlink() or path.is_file())
    }


def fingerprint(folder):
    """Every file and folder, .git included, with the times that any write would change."""
    paths = [Path(folder), *Path(folder).rglob("*")]
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in paths}
