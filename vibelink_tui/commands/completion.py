"""`completion`: a script for bash, zsh or fish, written from the table.

Each script has the same two parts. A lookup gives the choices at a place such as `vibelink hooks`
or `vibelink terminal read --source`, and a loop follows the typed words to such a place. Pressing
Tab therefore starts no Python.
"""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.overview import GROUPS
from vibelink_tui.commands.engine.table import (
    Command,
    Flag,
    Json,
    Parameter,
    Positional,
    all_commands,
    command,
)
from vibelink_tui.skills.skill import built_in_ids

Choices = dict[str, str]  # each word, and what it means

ROOT = "vibelink"
GLOBAL_FLAGS = {
    "--json": "Print one line of JSON",
    "--timeout": "Give up after this many seconds",
    "--host": "Run it on this host",
    "--help": "Explain this command",
}


@dataclass(frozen=True)
class Offers:
    """What may come next. With no choices at all, the shell offers file names."""

    words: Choices = field(default_factory=dict)
    flags: Choices = field(default_factory=dict)


@command(
    "completion",
    local=True,
    examples=["completion bash", "completion fish > ~/.config/fish/completions/vibelink.fish"],
    render=lambda result: result["script"],
)
def completion(
    call: Call, shell: Annotated[Literal["bash", "zsh", "fish"], Positional("Your shell")]
) -> Json:
    """Print a Tab-completion script for your shell.

    bash: add  eval "$(vibelink completion bash)"  to ~/.bashrc
    zsh:  add  eval "$(vibelink completion zsh)"  to ~/.zshrc, after compinit
    fish: save it as ~/.config/fish/completions/vibelink.fish
    """
    agents = {adapter.id: adapter.name for adapter in Adapters.load(Path(call.paths.config_dir))}
    template, case = _SHELLS[shell]
    cases = "\n".join(case(name, place) for name, place in _places(agents).items())
    return {"shell": shell, "script": template.replace("@CASES@", cases)}


def _places(agents: Choices) -> dict[str, Offers]:
    places = {ROOT: Offers(flags={**GLOBAL_FLAGS, "--version": "Print the version"})}
    for name, entry in all_commands().items():
        group, _, action = name.partition(" ")
        places[ROOT].words[group] = GROUPS[group]
        if action:
            parent = places.setdefault(f"{ROOT} {group}", Offers(flags=GLOBAL_FLAGS))
            parent.words[action] = entry.summary
        place = places[f"{ROOT} {name}"] = Offers(flags=dict(GLOBAL_FLAGS))
        for parameter in entry.parameters:
            values = _values(entry, parameter, agents)
            if isinstance(parameter.mark, Positional):
                place.words.update(values)
            elif isinstance(parameter.mark, Flag):
                place.flags[parameter.flag] = parameter.mark.help
                if parameter.kind is not bool:
                    places[f"{ROOT} {name} {parameter.flag}"] = Offers(values)
    return places


def _values(entry: Command, parameter: Parameter, agents: Choices) -> Choices:
    if parameter.flag in ("--agent", "--agents", "--agent-id"):
        return agents
    if entry.name == "agent start" and isinstance(parameter.mark, Positional):
        return agents
    if entry.name.startswith("skill ") and parameter.flag == "--id":
        return dict.fromkeys(built_in_ids(), "Built in")
    return dict.fromkeys(parameter.choices, "")


def _bash_case(name: str, place: Offers) -> str:
    words, flags = (shlex.quote(" ".join(choices)) for choices in (place.words, place.flags))
    return f"    {shlex.quote(name)}) names={words} flags={flags} ;;"


def _zsh_case(name: str, place: Offers) -> str:
    words, flags = (shlex.join(_described(choices, ":")) for choices in (place.words, place.flags))
    return f"    {shlex.quote(name)}) names=({words}) flags=({flags}) ;;"


def _fish_case(name: str, place: Offers) -> str:
    def quoted(text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    offers = _described(place.words, "\t") + _described(place.flags, "\t")
    printing = f"; printf '%s\\n' {' '.join(map(quoted, offers))}" if offers else ""
    return f"        case {quoted(name)}{printing}"


def _described(choices: Choices, separator: str) -> list[str]:
    return [separator.join(filter(None, choice)) for choice in choices.items()]


_BASH = """\
# bash completion for vibelink

_vibelink_choices() {
  case $1 in
@CASES@
    *' --timeout' | *' --host') names= flags= ;;
    *) return 1 ;;
  esac
}

_vibelink() {
  local place=vibelink current=${COMP_WORDS[COMP_CWORD]} IFS=$' \\t\\n' word names flags
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then
      return
    elif [[ $word == = ]]; then
      continue
    elif [[ $place == *' --'* ]]; then
      place=${place% *}
    elif _vibelink_choices "$place $word"; then
      place="$place $word"
    fi
  done
  _vibelink_choices "$place"
  [[ $current == -* || -z $names ]] && names=$flags
  COMPREPLY=($(compgen -W "$names" -- "${current#=}"))
}

complete -o default -F _vibelink vibelink
"""

_ZSH = """\
#compdef vibelink

_vibelink_choices() {
  case $1 in
@CASES@
    *' --timeout' | *' --host') names=() flags=() ;;
    *) return 1 ;;
  esac
}

_vibelink() {
  local place=vibelink word
  local -a names flags
  for word in "${(@)words[2,CURRENT-1]}"; do
    if [[ $word == -- ]]; then
      _files
      return
    elif [[ $place == *' --'* ]]; then
      place=${place% *}
    elif _vibelink_choices "$place $word"; then
      place="$place $word"
    fi
  done
  compset -P 1 '--*=' && place="$place ${IPREFIX%=}"
  _vibelink_choices "$place"
  [[ $PREFIX == -* || $#names == 0 ]] && names=("${flags[@]}")
  _describe vibelink names || _files
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _vibelink "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _vibelink vibelink
fi
"""

_FISH = """\
# fish completion for vibelink

function __vibelink_choices
    switch $argv[1]
@CASES@
        case '* --timeout' '* --host'
        case '*'; return 1
    end
    return 0
end

function __vibelink_complete
    set -l place vibelink
    set -l current (commandline -ct)
    for word in (commandline -opc)[2..]
        if test "$word" = --
            __fish_complete_path "$current"
            return
        else if string match -q -- '* --*' $place
            set place (string replace -r ' \\S+$' '' -- $place)
        else if __vibelink_choices "$place $word" >/dev/null
            set place "$place $word"
        end
    end
    set -l choices (__vibelink_choices $place)
    set -l names (__vibelink_choices $place | string match -v -- '--*')
    if set -l flag (string match -r -- '^--[^=]+(?==)' "$current")
        __vibelink_choices "$place $flag" | string replace -r -- '^' "$flag="
    else if test -z "$choices"; or string match -qr -- '^[.~]|/' "$current"
        __fish_complete_path "$current"
    else if test -z "$names"; or string match -q -- '-*' "$current"
        printf '%s\\n' $choices
    else
        printf '%s\\n' $names
    end
end

complete -c vibelink -f -a '(__vibelink_complete)'
"""

_SHELLS: Mapping[str, tuple[str, Callable[[str, Offers], str]]] = {
    "bash": (_BASH, _bash_case),
    "zsh": (_ZSH, _zsh_case),
    "fish": (_FISH, _fish_case),
}
