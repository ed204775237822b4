import socket

from vibelink_tui.browser.bridge import open_listener


def test_a_frame_never_waits_for_the_one_before_to_be_acknowledged():
    with open_listener(0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
