"""What each `view NAME` does in a view."""

from collections.abc import Callable, Mapping

from vibelink_tui.ui.actions import Actions
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.link_tools import LinkTools
from vibelink_tui.ui.pane_tools import PaneTools
from vibelink_tui.ui.shared import SharedParts
from vibelink_tui.ui.widgets.dialogs import Reader


def openers(
    shared: SharedParts, screens: ScreenStack, tools: PaneTools, links: LinkTools, actions: Actions
) -> Mapping[str, Callable[[], object]]:
    catalog, push = shared.catalog, screens.push
    return {
        "new-agent": lambda: push(catalog.new_agent()),
        "review": lambda: push(catalog.review()),
        "board": lambda: push(shared.board_catalog.board()),
        "rename": tools.rename,
        "move-tab": lambda: tools.move_tab(actions),
        "links": links.offer,
        "close": tools.close,
        "copy": tools.scroll_back,
        "paste": tools.paste,
        "search": tools.search,
        "search-all": lambda: push(catalog.search_all(), tools.go_to_match),
        "workspaces": lambda: push(catalog.workspaces(), actions.run_line),
        "connect": lambda: push(catalog.connect()),
        "browser": lambda: push(catalog.browser()),
        "skills": lambda: push(catalog.skills()),
        "messages": lambda: push(Reader("Messages", shared.messages.as_text())),
        "palette": lambda: push(catalog.palette(), actions.run_line),
        "help": lambda: push(catalog.help()),
    }
