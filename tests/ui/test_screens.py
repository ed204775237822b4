from textual.app import App

from vibelink_tui.ui.widgets.screen import FullScreen


async def test_a_key_still_queued_on_a_closed_screen_closes_no_other():
    below, above = FullScreen(), FullScreen()
    async with App().run_test() as pilot:
        await pilot.app.push_screen(below)
        await pilot.app.push_screen(above)
        above.dismiss(None)
        above.dismiss(None)
        assert pilot.app.screen is below
