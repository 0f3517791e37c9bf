from argparse import SUPPRESS

from skill_studio.cli.command import Shown, argument, choice, command
from skill_studio.cli.context import CommandContext
from skill_studio.cli.suggestions import bash_replies, candidates

EXAMPLES = """\
eval "$(skill-studio completion bash)"     in ~/.bashrc
eval "$(skill-studio completion zsh)"      in ~/.zshrc, after compinit
skill-studio completion fish | source      in ~/.config/fish/config.fish"""

# Each script hands us the line and takes one candidate a line, as data. With none, it offers files.
_SCRIPTS = {
    "bash": """\
_skill_studio() {
    local reply line="${COMP_LINE:0:COMP_POINT}"
    COMPREPLY=()
    while IFS= read -r reply; do
        COMPREPLY+=("$reply")
    done < <(skill-studio completion bash --line="$line" --word="$2" 2>/dev/null)
}
complete -o default -F _skill_studio skill-studio""",
    "zsh": """\
#compdef skill-studio
_skill_studio() {
    local -a replies
    replies=(${(f)"$(skill-studio completion zsh --line="${(j: :)words[1,CURRENT]}" 2>/dev/null)"})
    if (( $#replies )); then
        compadd -a replies
    else
        _files
    fi
}
if [[ $funcstack[1] == _skill-studio ]]; then
    _skill_studio
else
    compdef _skill_studio skill-studio
fi""",
    "fish": """\
function __skill_studio
    set -l line (commandline -cp | string collect)
    skill-studio completion fish --line="$line" 2>/dev/null | string match -e ''
    or __fish_complete_path (commandline -ct)
end
complete -c skill-studio -f -a '(__skill_studio)'""",
}


@command("completion", EXAMPLES, shows=Shown.OUTPUT)
@choice("shell", _SCRIPTS, "the shell that will read the script")
@argument("--line", "LINE", SUPPRESS)
@argument("--word", "WORD", SUPPRESS, default="")
def run(context: CommandContext) -> int:
    shell = context.options.shell
    line = context.options.line
    if line is not None:
        replies = candidates(line, context.world)
        # argparse turns a value of "--" into an empty list.
        word = "--" if context.options.word == [] else context.options.word
        if shell == "bash":
            replies = bash_replies(replies, line, word)
        for reply in replies:
            context.out.line(reply)
    elif context.options.json:
        context.out.json({"shell": shell, "script": _SCRIPTS[shell] + "\n"})
    else:
        context.out.text(_SCRIPTS[shell])
    return 0
