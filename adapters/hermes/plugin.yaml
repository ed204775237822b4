# Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
name: vibelink
version: "1"
description: Reports turns, dialogs and answers to the VibeLink pane that Hermes runs in.
