#!/usr/bin/env bash
# Copies Stepwell to PREFIX/lib/stepwell, and makes it known to the shell and the desktop.
#
#   install.sh [PREFIX]             the default is ~/.local
#   install.sh --remove [PREFIX]    takes it all away again
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
remove=false
[[ ${1:-} == --remove ]] && remove=true && shift
# An installed copy removes itself.
usual=$HOME/.local
$remove && [[ $here == */lib/stepwell ]] && usual=${here%/lib/stepwell}
prefix=$(realpath -m "${1:-$usual}")
home=$prefix/lib/stepwell
entry=$prefix/share/applications/stepwell.desktop
linked=(bin/stepwell share/icons/hicolor/scalable/apps/stepwell.svg share/man/man1/stepwell.1
  share/metainfo/org.stepwell.Stepwell.metainfo.xml share/mime/packages/stepwell.xml
  share/bash-completion/completions/stepwell share/zsh/site-functions/_stepwell
  share/fish/vendor_completions.d/stepwell.fish)

die() {
  echo "error: $1" >&2
  exit 2
}

is_our_link() { [[ $(readlink "$prefix/$1") == "$home/$1" ]]; }

tell_the_desktop() {
  if command -v update-mime-database >/dev/null; then update-mime-database "$prefix/share/mime" 2>/dev/null; fi
  if command -v update-desktop-database >/dev/null; then update-desktop-database "${entry%/*}"; fi
}

[[ ! -e $home || -x $home/libexec/stepwell-engine-upstream ]] ||
  die "$home exists and is not an installed Stepwell; choose another prefix"

if $remove; then
  [[ -e $home ]] || die "Stepwell is not installed in $prefix"
  for name in "${linked[@]}"; do
    if is_our_link "$name"; then rm "$prefix/$name"; fi
  done
  rm -rf "$entry" "$home"
  tell_the_desktop
  echo "Removed Stepwell from $prefix. Your settings and workspaces stay."
  exit
fi

for name in "${linked[@]}"; do
  [[ ! -e $prefix/$name ]] || is_our_link "$name" ||
    die "$prefix/$name exists and is not from this installer; move it, or choose another prefix"
done
mkdir -p "$prefix/lib" || die "cannot write to $prefix; choose a folder of your own"
# The old version goes only once the new one is whole.
scratch=$(mktemp -d "$home.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cp -R --preserve=mode "$here" "$scratch/new"
[[ ! -e $home ]] || mv "$home" "$scratch/old"
mv "$scratch/new" "$home"
for name in "${linked[@]}"; do
  mkdir -p "$(dirname "$prefix/$name")"
  ln -sfn "$home/$name" "$prefix/$name"
done
mkdir -p "${entry%/*}"
# A desktop does not search the shell's PATH.
while IFS= read -r line; do
  [[ $line == Exec=* ]] && line="Exec=\"$home/bin/stepwell\" %f"
  printf '%s\n' "$line"
done <"$home/share/applications/stepwell.desktop" >"$entry"
tell_the_desktop
echo "Installed $prefix/bin/stepwell. To remove it: $home/install.sh --remove"
