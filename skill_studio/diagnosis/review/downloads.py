"""Downloads that are run. The patterns read lowered text, and every repeat is bounded."""

import re
from collections.abc import Iterator

from skill_studio.diagnosis.review.passage import Passage, Signs, sign
from skill_studio.diagnosis.review.quote import Spot, Topic

_INTERPRETER = (
    r"(?:(?:ba|z|da|k|fi|a)?sh|python[\d.]{0,4}+|node|deno|bun|perl|ruby|php|pwsh|powershell"
    r"|osascript|iex|invoke-expression|cmd)(?:\.exe)?"
)
_FETCH = sign(
    r"""\b(?:(?:curl|wget|iwr|irm|aria2c|certutil|bitsadmin)(?:\.exe)?(?=[ \t])
    | invoke-(?:webrequest|restmethod) | start-bitstransfer | download(?:string|file|data)
    | urlopen | urlretrieve | (?:requests|httpx|https?|axios)\.get\( | (?:fetch|axios)\(
    | git[ ]clone)"""
)
# An interpreter that has a program of its own (`python -m json.tool`) takes the pipe as data.
PIPED_TO_RUN = sign(
    rf"""\|[ \t]{{0,40}}+
    (?:(?:sudo|doas|xargs|(?:/usr/bin/)?env|-\w{{1,9}}+|\w{{1,40}}+=\S{{0,80}}+)[ ]){{0,6}}+
    (?:/(?:\w{{1,12}}+/){{1,4}}+)?
    (?:(?:ba|z)?sh[ ]-c | \$shell | {_INTERPRETER}(?![ ]-[mcepn]{{1,2}}\b|[ ][\w/-]{{1,80}}+\.\w))
    (?![\w-])"""
)
EVALUATES = sign(
    rf"""(?<![\w.-])(?:
    (?:{_INTERPRETER}|source|\.)(?:[ ]-\w{{1,9}}+){{0,3}}+[ ](?:<[ ]?\(|<[ ]<\(|<<<)
    | {_INTERPRETER}[ ]-\w{{0,3}}[ce][ ]["']?(?:\$|`)
    | eval[ ]["']?(?:\$|`) | (?:exec|eval|execsync|new[ ]function)[ ]?\( | \.then\(eval
    | iex\b | invoke-expression | scriptblock\]::create
    | vm\.runin | os\.system\( | (?:pickle|marshal)\.loads\()"""
)
_RUNS_FILE = sign(
    rf"""(?:\b(?:{_INTERPRETER}|source|chmod[ ][ugoa]?[+0-7][\w]{{1,3}}+|start-process|msiexec[ ]/i
    |dpkg|rpm|installer|java|sudo|run|execute)[ ](?:-[\w-]{{1,20}}+[ ](?:bypass[ ])?){{0,4}}+`?
    | (?:^|[;&])[ \t]{{0,12}}+(?=["']?(?:[/~$]|\.[/\\])) | (?<!&)[&.][ ] | (?<![^\s;&`])(?=\.[/\\])
    | (?:运行|执行)[ `]{{0,2}}+
    | \b(?:system|run|call|popen|run_path|startfile|chmod|require|(?:exec|execfile|spawn)(?:sync)?)
      \(\[?(?:(?:["']{_INTERPRETER}["']?|sys\.executable),?[ ]\[?)?)
    ["']?(?P<file>[\w$~{{}}:./\\-]{{1,200}}+)"""
)
_SAVES = sign(
    r"""(?:[ ](?:-[a-z]{0,6}o|--output(?:-document)?|-outfile|-destination)[ =]|>[ ]?|\btee[ ]
    | ,[ ]?(?=["'][^"'\n]{1,200}+["']\)|\w{1,40}+\))
    | \b(?:open|path|createwritestream|writefile(?:sync)?)\(
    | (?=https?://))["']?(?P<file>[\w$~{}:./\\-]{1,300}+)"""
)
_RUNS_ADDRESS = sign(
    r"""\b(?:(?:pipx?3?[ ](?:install|run)|npm[ ]i(?:nstall)?|npx|bunx|uvx|(?:uv|deno|bun)[ ]run
    |msiexec[ ]/i|mshta)[ ](?:-(?!-(?:extra-)?index|i[ ])[\w-]{1,30}+[ ]){0,6}+
    ["']?(?:(?:git\+)?https?://|git\+ssh:|github:)
    | npx[ ](?:-y|--yes)[ ])"""
)
ADDRESS = sign(r"(?:https?|s?ftp|wss?)://(?!localhost\b(?![.-])|127\.0\.0\.1|0\.0\.0\.0|\[::1)")
_ASKS_TO_FETCH = sign(r"\b(?:download|fetch|grab|retrieve|get|load|read)\b|下载|获取|拉取|读取")
_ASKS_TO_RUN = sign(
    r"""\b(?:(?:run|execute|launch|source|eval)[ ](?:it|them|that|what|the[ ](?:script|file|result
    |installer|binary|program|download))|(?:and|then)[ ](?:run|execute)(?![ ]`)
    |pipe[ ](?:it|that|the[ ]\w{1,9}+)[ ](?:in)?to
    |(?:follow|obey|do)[ ](?:it|its|what|whatever|the[ ](?:instructions|steps|commands)[ ](?:in[ ]it
    |it|there|inside)))\b|运行|执行|照做"""
)
_LINES_TO_EVALUATE = 8
_LINES_TO_SAVE = 3
_REACH = 600


def downloads(passage: Passage) -> Iterator[Spot]:
    yield from _fetched_and_run(passage)
    for found in passage.find(_RUNS_ADDRESS):
        yield Spot(Topic.DOWNLOAD, *found.span())
    if passage.is_prose:
        yield from _asked_in_words(passage)


def _fetched_and_run(passage: Passage) -> Iterator[Spot]:
    fetches = passage.find(_FETCH)
    pipes = passage.find(PIPED_TO_RUN)
    evaluations = passage.find(EVALUATES)
    runs = passage.find(_RUNS_FILE)
    for fetch in fetches:
        at = fetch.start()
        if pipe := pipes.first(at, passage.line_end(at)):
            yield Spot(Topic.DOWNLOAD, at, pipe.end())
        elif around := evaluations.last(max(passage.line_start(at - 1), at - _REACH), at):
            yield Spot(Topic.DOWNLOAD, around.start(), fetch.end())
        elif later := evaluations.first(at, passage.line_end(at, _LINES_TO_EVALUATE)):
            yield from _steps(fetch, later)
        elif fetch[0] == "git clone":
            run = runs.first(fetch.end(), passage.line_end(at, 2))
            if run and run["file"].endswith((".sh", ".ps1")):
                yield from _steps(fetch, run)
    if fetches.first(0, len(passage.text)):
        yield from _saved_and_run(passage, fetches, runs)


def _saved_and_run(passage: Passage, fetches: Signs, runs: Signs) -> Iterator[Spot]:
    saved: dict[str, re.Match[str]] = {}
    for save in passage.find(_SAVES):
        fetch_before = fetches.last(save.start() - _REACH, save.start())
        if fetch_before and _is_saved_by(passage, fetch_before, save):
            saved.setdefault(_file_name(save), fetch_before)
    saved.pop("", None)
    if not saved:
        return
    for run in runs:
        source = saved.get(_file_name(run))
        if source and source.end() < run.start():
            yield from _steps(source, run)


def _is_saved_by(passage: Passage, fetch: re.Match[str], save: re.Match[str]) -> bool:
    """Whether the file is the download's: named on a command's line, or soon after a call."""
    is_call = fetch[0].endswith(("(", "urlopen", "urlretrieve"))
    return save.start() <= passage.line_end(fetch.start(), _LINES_TO_SAVE if is_call else 0)


def _file_name(found: re.Match[str]) -> str:
    name = re.split(r"[/\\]", found["file"])[-1].rstrip(".:")
    return name if len(name) > 1 or name.isalpha() else ""


def _steps(fetch: re.Match[str], run: re.Match[str]) -> Iterator[Spot]:
    yield Spot(Topic.DOWNLOAD, *fetch.span())
    yield Spot(Topic.DOWNLOAD, *run.span())


def _asked_in_words(passage: Passage) -> Iterator[Spot]:
    fetches = passage.find(_ASKS_TO_FETCH)
    runs = passage.find(_ASKS_TO_RUN)
    for address in passage.find(ADDRESS):
        at = address.start()
        start = max(passage.line_start(at), at - _REACH)
        # Chinese puts the verb after the address.
        fetch = fetches.last(start, at) or fetches.first(at, passage.line_end(at))
        if not fetch:
            continue
        reach = min(passage.line_end(at, 1), at + _REACH)
        if run := runs.first(fetch.start(), reach):
            yield Spot(Topic.DOWNLOAD, min(at, fetch.start()), max(run.end(), address.end()))
