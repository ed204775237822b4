#!/bin/sh
# Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
#
# Cline runs the file that is named after an event. This one is installed under each such name.

case ${0##*/} in
    TaskComplete.sh | TaskError.sh) set -- complete ;;
    TaskCancel.sh | SessionShutdown.sh) set -- state --state idle ;;
    *) set -- state --state working ;;
esac
if [ -x "${VIBELINK_CLI_EXE-}" ]; then
    "$VIBELINK_CLI_EXE" terminal "$@" --agent-id cline --hook-stdin >/dev/null 2>&1
else
    cat >/dev/null
fi
exit 0
