"""What Claude Code knows of common commands: which only read, and which words are files."""

import re
from collections.abc import Iterator

from skill_studio.core.shell_script import Command

_ALWAYS_READ_ONLY = re.compile(
    r"base64|basename|cat|cd|cmp|column|comm|cut|df|diff|dirname|du|echo|expr|false|file|fold|free"
    r"|grep|head|hostname|id|jq|ls|md5sum|nl|nproc|od|paste|printf|ps|pwd|readlink|realpath|rev"
    r"|rg|seq|sha1sum|sha256sum|sleep|stat|strings|tac|tail|test|tr|tree|true|type|uname|uptime"
    r"|wc|which|whoami|\[\["
)
_READ_ONLY_LINE = re.compile(
    r"node (?:-v|--version)|python3? --version|uniq(?: -\S+)*|git remote(?: -v| --verbose)?"
    r"|docker (?:ps|images)(?: .*)?"
    r"|xargs(?: -\S+)* (?:echo|printf|wc|grep|head|tail)(?: .*)?"
    r"|git (?:blame|cat-file|config --get|describe|diff|for-each-ref|grep|log|ls-files|merge-base"
    r"|reflog|rev-list|rev-parse|shortlog|show|stash list|stash show|status|worktree list)(?: .*)?"
)
_GIT_LISTING_OPTIONS = {"-l", "--list", "--merged", "--no-merged", "--contains", "--points-at"}
_GIT_CHANGING_OPTION = re.compile(r"-[dDmMcCuf]|--(?:delete|move|copy|force|(?:un)?set-upstream.*)")
_SED_PRINT = re.compile(r"(?:[0-9]+(?:,[0-9]+)?)?p(?:;(?:[0-9]+(?:,[0-9]+)?)?p)*")
_SED_REPLACEMENT = re.compile(r"s/(?:[^/\\]|\\.)*/(?:[^/\\]|\\.)*/[gpiI0-9]*")
_FIND_ACTIONS = {"-exec", "-execdir", "-ok", "-okdir", "-delete", "-fprint", "-fprintf", "-fls"}
_FIND_PATH_OPTIONS = ("-path", "-ipath", "-wholename", "-newer", "-samefile")

_READS_FILES = re.compile(
    r"cat|cd|cmp|column|comm|cut|diff|file|head|ls|md5sum|nl|od|paste|sha1sum|sha256sum|sort|stat"
    r"|strings|tac|tail|uniq|wc"
)
_TAKES_A_PROGRAM_FIRST = ("grep", "rg", "sed", "awk", "jq")
_CHANGES_FILES = ("mkdir", "touch", "rm", "rmdir", "mv", "cp")
_OPTIONS_WITH_A_VALUE = {
    "cut": ("-d", "-f", "-c", "-b"),
    "sort": ("-t", "-k"),
    "paste": ("-d",),
    "column": ("-s",),
    "awk": ("-F", "-v"),
    "grep": ("-A", "-B", "-C", "-m"),
    "rg": ("-A", "-B", "-C", "-m", "-g", "-t"),
}
_HARMLESS_ASSIGNMENT = re.compile(
    r"(?:LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|NO_COLOR|FORCE_COLOR|NODE_ENV|PYTHONUNBUFFERED"
    r"|PYTHONDONTWRITEBYTECODE|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|CGO_ENABLED)=.*"
)
_WRAPPER_WORDS = {"timeout": 2, "time": 1, "nice": 1, "nohup": 1}


def unwrapped(command: Command) -> Command:
    """The command without what changes nothing, such as `LANG=C` or `timeout 5`."""
    kept = (each for each in command.assignments if not _HARMLESS_ASSIGNMENT.fullmatch(each))
    command = command._replace(assignments=tuple(kept))
    while 0 < (count := _WRAPPER_WORDS.get(command.words[0], 0)) < len(command.words):
        command = command.without_first(count)
    return command


def only_reads(command: Command) -> bool:
    """Whether the command only reads, so that it needs no approval."""
    if command.assignments or not all(only_reads(unwrapped(each)) for each in command.nested):
        return False
    name, *arguments = command.words
    if "$?" in command.text or (name in ("git", "grep", "[") and "$" in command.text):
        return False
    match command.words:
        case ("[", *_):
            return True
        case ("find", *_):
            return not needs_exact_rule(command)
        case ("sort", *_):
            return not any(each.startswith(("-o", "--output")) for each in arguments)
        case ("date", *_):
            return not any(each.startswith(("-s", "--set")) for each in arguments)
        case ("git", "branch", *rest) if any(each.startswith("--format") for each in rest):
            return False
        case ("sed", *_):
            return _sed_only_prints(arguments)
        case ("git", "branch" | "tag", *rest):
            return _git_only_lists(rest)
    if _ALWAYS_READ_ONLY.fullmatch(name):
        return True
    return bool(_READ_ONLY_LINE.fullmatch(" ".join(command.words)))


def needs_exact_rule(command: Command) -> bool:
    """Whether only an exact rule allows it: a `find` that acts on what it finds."""
    return command.words[0] == "find" and not _FIND_ACTIONS.isdisjoint(command.words)


def changes_files(command: Command) -> bool:
    name = command.words[0]
    return name in _CHANGES_FILES or (name == "sed" and not only_reads(command))


def files_named(command: Command) -> list[str]:
    """The words that the agent takes for paths. It looks only into commands that it knows."""
    name, *arguments = command.words
    if name == "find":
        return list(_find_paths(arguments))
    if command.words[:2] == ("git", "diff"):
        return list(_operands(name, arguments[1:]))
    if name in _TAKES_A_PROGRAM_FIRST:
        return list(_operands(name, arguments))[1:]
    if name in _CHANGES_FILES or _READS_FILES.fullmatch(name):
        return list(_operands(name, arguments))
    return []


def _operands(name: str, arguments: list[str]) -> Iterator[str]:
    with_a_value = _OPTIONS_WITH_A_VALUE.get(name, ())
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if not argument.startswith("-") and before not in with_a_value:
            yield argument


def _find_paths(arguments: list[str]) -> Iterator[str]:
    is_past_the_folders = False
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-"):
            is_past_the_folders = is_past_the_folders or argument not in ("-H", "-L", "-P")
        elif not is_past_the_folders or before in _FIND_PATH_OPTIONS:
            yield argument


def _sed_only_prints(arguments: list[str]) -> bool:
    options = {each for each in arguments if each.startswith("-")}
    operands = list(_operands("sed", arguments))
    if not operands or not options <= {"-n", "-E", "-r", "-e"}:
        return False
    if "-n" in options:
        return bool(_SED_PRINT.fullmatch(operands[0]))
    return len(operands) == 1 and bool(_SED_REPLACEMENT.fullmatch(operands[0]))


def _git_only_lists(arguments: list[str]) -> bool:
    """Whether git only lists branches or tags. `git branch NAME` and `git tag NAME` make one."""
    if any(map(_GIT_CHANGING_OPTION.fullmatch, arguments)):
        return False
    has_a_name = any(not each.startswith("-") for each in arguments)
    return not has_a_name or not _GIT_LISTING_OPTIONS.isdisjoint(arguments)
