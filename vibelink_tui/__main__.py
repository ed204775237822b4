"""`python -m vibelink_tui` is `vibelink`."""

import sys

from vibelink_tui.cli import main

sys.exit(main())
