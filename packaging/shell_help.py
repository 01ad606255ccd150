"""Writes the man page and the shells' completions from `stepwell --help`."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Help:
    summary: str
    forms: list[tuple[str, str]]
    options: list[tuple[str, str]]
    remarks: list[str]

    @property
    def commands(self) -> list[tuple[str, str]]:
        words = ((form.split()[1], text) for form, text in self.forms)
        return [(word, text) for word, text in words if word.islower()]


def read_help(text: str) -> Help:
    summary, forms, options, *remarks = text.strip().split("\n\n")
    row = re.compile(r"^  (\S.*?)  +(\S.*)$", re.MULTILINE)
    return Help(summary, row.findall(forms), row.findall(options), remarks)


def man_page(given: Help) -> str:
    def escaped(text: str) -> str:
        return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")

    def table(rows: list[tuple[str, str]]) -> list[str]:
        return [f".TP\n\\fB{escaped(name)}\\fR\n{escaped(text)}." for name, text in rows]

    lines = [".TH STEPWELL 1", ".SH NAME", "stepwell \\- explore MLIR pass pipelines"]
    lines += [".SH DESCRIPTION", escaped(given.summary), *table(given.forms)]
    lines += [".SH OPTIONS", *table(given.options), ".SH NOTES"]
    lines += [f".PP\n{escaped(remark)}" for remark in given.remarks]
    lines += [".SH SEE ALSO", "The manual is in share/doc/stepwell, in Stepwell's own folder."]
    return "\n".join(lines) + "\n"


def bash_completion(given: Help) -> str:
    options = " ".join(name.split()[0] for name, _ in given.options)
    commands = " ".join(name for name, _ in given.commands)
    return f"""_stepwell() {{
  local word=${{COMP_WORDS[COMP_CWORD]}}
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "{options}" -- "$word")
  elif [[ $COMP_CWORD -eq 1 ]]; then
    mapfile -t COMPREPLY < <(compgen -W "{commands}" -- "$word"; compgen -f -- "$word")
  fi
}}
complete -o default -o filenames -F _stepwell stepwell
"""


def zsh_completion(given: Help) -> str:
    def described(name: str, text: str) -> str:
        flag, _, value = name.partition(" ")
        text = re.sub(r"[\[\]:]", r"\\\g<0>", text).replace("'", "'\\''")
        if not value:
            return f"'*{flag}[{text}]'"
        # The sign lets the value stand in the same word, too.
        return f"'*{flag}{'=' if flag.startswith('--') else ''}[{text}]:value:_files'"

    commands = " ".join(name for name, _ in given.commands)
    words = [described(*option) for option in given.options]
    words += [
        f"'1: :{{_alternative \"commands:command:({commands})\" files:file:_files}}'",
        "'*:file:_files'",
    ]
    return "#compdef stepwell\n_arguments \\\n  " + " \\\n  ".join(words) + "\n"


def fish_completion(given: Help) -> str:
    def line(how: str, text: str) -> str:
        return f"complete -c stepwell {how} -d '" + text.replace("'", "\\'") + "'\n"

    lines = [line(f"-n __fish_use_subcommand -a {name}", text) for name, text in given.commands]
    for name, text in given.options:
        flag, _, value = name.partition(" ")
        kind = "-l" if flag.startswith("--") else "-s"
        lines.append(line(f"{kind} {flag.lstrip('-')}{' -r' if value else ''}", text))
    return "".join(lines)


def write_all(program: Path, share: Path) -> None:
    given = read_help(subprocess.check_output([program, "--help"], text=True))
    for name, write in {
        "man/man1/stepwell.1": man_page,
        "bash-completion/completions/stepwell": bash_completion,
        "zsh/site-functions/_stepwell": zsh_completion,
        "fish/vendor_completions.d/stepwell.fish": fish_completion,
    }.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(write(given))
