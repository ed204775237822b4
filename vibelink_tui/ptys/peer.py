"""Who is at the other end of a Unix socket. Apart from `processes`, as the holder has no psutil."""

import socket
import struct
import sys

_SOL_LOCAL, _LOCAL_PEERPID, _LOCAL_PEERCRED = 0, 2, 1  # <sys/un.h> on macOS
GONE = 2**31 - 1  # stands for a pid that is no longer known; no process has it


def pid_and_uid(connection: socket.socket) -> tuple[int, int]:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        pid, uid, _ = struct.unpack("iII", credentials)
        return pid, uid
    _, uid = struct.unpack_from("II", connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, 76))
    try:
        return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID), uid
    except OSError:  # a hook that has left still has its report in the socket
        return GONE, uid
