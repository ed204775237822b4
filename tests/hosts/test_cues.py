from vibelink_tui.hosts.cues import CueReader, Stale


def test_a_line_counts_once_it_has_ended_however_it_is_cut():
    line = b'{"version":1,"type":"task.changed","branch":"%s"}\n' % (b"x" * 1000)
    for cut in range(len(line)):
        cues = CueReader()
        assert (cues.feed(line[:cut]), cues.feed(line[cut:])) == (Stale.NOTHING, Stale.TASKS)


def test_what_is_not_known_outdates_everything():
    for line in (b'{"type":"listening"}\n', b'{"type":"dropped"}\n', b"noise\n"):
        assert CueReader().feed(line) is Stale.ALL
