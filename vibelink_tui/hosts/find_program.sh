# Runs on a host, with $wanted and $relay set: finds vibelink, then starts the relay beside it.
# ssh runs no interactive start-up file, so the PATH here often lacks it.

usable() { [ -f "$1" ] && [ -x "$1" ]; }

data=${VIBELINK_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/vibelink}
program=
case $wanted in
  '')
    for each in "$(command -v vibelink)" "$HOME/.local/bin/vibelink" /opt/homebrew/bin/vibelink \
      /usr/local/bin/vibelink "$HOME/.nix-profile/bin/vibelink" \
      "$HOME/.local/share/mise/shims/vibelink" "$data/bin/vibelink" \
      "$HOME/Library/Application Support/vibelink/bin/vibelink"; do
      if usable "$each"; then program=$each; break; fi
    done
    for flag in -i -l; do
      usable "$program" || program=$("${SHELL:-sh}" $flag -c 'command -v vibelink' \
        </dev/null 2>/dev/null | grep -o '/.*/vibelink$' | tail -n 1)
    done ;;
  '~/'*) program=$HOME/${wanted#??} ;;
  *) program=$(command -v "$wanted") ;;
esac
usable "$program" || { printf '\nvibelink is missing\n'; exit; }

# VibeLink's own Python is sure to be there and new enough. Its scripts name it in their first line.
for script in "$program" "$data/bin/vibelink"; do
  python=$(sed -n '1s/^#!\(\/[^ ]*python[^ /]*\)\( .*\)\{0,1\}$/\1/p' "$script" 2>/dev/null)
  if usable "$python"; then exec "$python" -IS -c "$relay" "$program"; fi
done
exec python3 -IS -c "$relay" "$program"
