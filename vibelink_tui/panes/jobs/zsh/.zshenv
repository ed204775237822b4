# Read by the zsh that stands in for a suspended agent. It hands over to the user's own files.
if [[ -n $VIBELINK_ZDOTDIR ]]; then ZDOTDIR=$VIBELINK_ZDOTDIR; else unset ZDOTDIR; fi
unset VIBELINK_ZDOTDIR
fg() { if (( ${#jobstates} )); then builtin fg "$@"; else exit 0; fi }
[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source ${ZDOTDIR:-$HOME}/.zshenv
