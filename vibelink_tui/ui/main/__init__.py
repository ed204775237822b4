"""The main screen: tabs, sidebar, panes and the hint line."""
