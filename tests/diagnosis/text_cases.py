"""Corner cases: files that have a cause, and near neighbours that do not.

The plain examples are in the module of each rule.
"""

from tests.machine import HEALTHY, skill_text

ABOUT = f"description: {HEALTHY}"


def fields(*lines):
    return skill_text("\n".join([ABOUT, *lines]))


def body(text, *lines):
    return skill_text("\n".join([ABOUT, *lines]), text + "\n")


def text_of(example):
    """The file of a rule's own example."""
    lines = [f"description: {example.description}", example.fields]
    return example.whole or skill_text("\n".join(filter(None, lines)), example.body + "\n")


FIRES = {
    "yaml-invalid": [
        skill_text('description: "never closed\ndisable-model-invocation: true'),
        skill_text('description: "Quoted" and more'),
        skill_text("description: one\n  two: three"),
        skill_text("description：写周报"),
        skill_text("description:tight"),
        skill_text("description:\xa0Pasted from a page"),
        fields("paths:", "  - **/*.rb"),
        fields("deep: " + "[" * 40 + "]" * 40),
    ],
    "yaml-repaired": [
        fields("argument-hint: [a] [b]", "paths: **/*.rb"),
        fields("metadata:", "\tteam: web"),
        skill_text("description: Use when: it breaks\nlicense: MIT & more"),
    ],
    "frontmatter-unread": [
        "\n" + fields(),
        "<!-- generated -->\n" + fields(),
        "Q" + fields(),
        f"---\n{ABOUT}\n\n# Title\n\nBody.\n",
        f"---\n{ABOUT}\n\n# Title\n\nSome prose, at length\n\n---\n\nMore.\n",
        f"---\n{ABOUT}\n...\nBody.\n",
        f"----\n{ABOUT}\n----\nBody.\n",
        f"---\r{ABOUT}\r---\rBody.\r".replace("\n", "\r"),
        f"name: notes\n{ABOUT}\n---\nBody.\n",
        f"```markdown\n{fields()}```\n",
        f"---\n---\n{ABOUT}\n---\nBody.\n",
        skill_text("description: a --- b\nmodel: haiku"),
    ],
    "description-comment": [
        fields("when_to_use: For PR #12"),
    ],
    "misspelt-key": [
        fields("when-to-use: Always"),
        fields("user-invokable: false"),
        fields("allowedTools: Read"),
        fields("globs: src/**"),
        skill_text("Description: Capital"),
        skill_text("descritpion: Swapped"),
        fields("metadata:", "  disable-model-invocation: true"),
    ],
    "invalid-value": [
        fields("context: forked"),
        fields("disable-model-invocation: maybe"),
        fields("user-invocable:"),
        fields("shell: zsh"),
        fields("hooks: 3"),
        fields("paths: 5"),
        skill_text("description: [beta]"),
    ],
    "not-utf8": [skill_text("description: 写周报").encode("gbk"), fields().encode("utf-16")],
    "vague-description": [
        skill_text("description: 助手"),
        skill_text("description: Drafts notes from merged changes.\ntriggers: changelog"),
        skill_text(
            "description: Drafts notes from merged changes.", "## When to use\nFor releases.\n"
        ),
        "# Notes\n",
    ],
    "paths-never-match": [
        fields("paths:", "  - docs/**", "  - ./lib/**"),
        fields("paths: /Users/me/shop/src/**"),
        fields("paths: ~/shop/**"),
        fields('paths: "*.ts *.tsx"'),
        fields("paths: src\\**\\*.ts"),
        fields('paths: "+(a|b).c"'),
        fields('paths: "!*.md"'),
        fields("paths: " + "x" + "{a,b}" * 12),
    ],
    "accidental-placeholder": [
        body("Seats are $5 a month.", "argument-hint: plan"),
        body("It is $3 today."),
        body("Use `$1` and $ARGUMENTS:\n```md\n---\ndescription: d\n---\nFix $1\n```"),
        body("试用价格为 $0。"),
        body("```sh\necho $1\n```"),
        body("Sum with `awk '{s+=$2} END {print s}'`.", "argument-hint: file"),
        body("```sql\nSELECT * FROM t WHERE id = $1\n```\nFor $ARGUMENTS."),
    ],
    "counts-from-one": [
        body("Set the price of $1 to $2.", "argument-hint: sku price"),
    ],
    "unknown-variable": [
        body("Run {baseDir}/a.py."),
        body("Read $CLAUDE_SKILL_DIR/a.txt."),
        body("Do ${ARGUMENTS}."),
    ],
    "shell-in-example": [
        body("```markdown\nFiles: !`ls`\n```"),
        body("For example:\n```\n!`ls`\n```"),
        body("An example:\n\n    !`ls`"),
    ],
    "snippet-not-run": [
        body("状态：!`git status`"),
    ],
    "shell-not-allowed": [
        body("State: !`npm test`", "allowed-tools: Bash(git log *)", "user-invocable: false")
    ],
    "arguments-in-shell": [
        body("```!\ncat $file\n```", "arguments: file"),
    ],
    "missing-file": [
        body("See [the guide](docs/guide%20one.md#top)."),
        body("详见references/接口.md。"),
        body("```sh\npython ${CLAUDE_SKILL_DIR}/scripts/run.py\n```"),
    ],
    "broad-tools": [fields("allowed-tools: Bash(*)")],
    "hidden-text": [
        body("pay\u202eevil"),
        body("hi\U000e0072\U000e006d"),
        body("\x1b[8m"),
    ],
    "full-width-separator": [
        fields("allowed-tools: [Read， Grep]"),
        fields("arguments: 起点、终点"),
    ],
    "unknown-tool": [
        fields("disallowed-tools: [write]"),
        fields("allowed-tools: git status"),
        fields("hooks:", "  PostToolUsed: []"),
        fields("context: fork", "agent: Exlpore"),
    ],
    "model-pinned": [fields("model: claude-opus-4-1")],
    "undeclared-argument": [
        body("Run `git log $from`.", 'argument-hint: "[to] [from]"', "arguments: to"),
    ],
    "fork-cannot-ask": [
        body("总结之前的对话。", "context: fork"),
    ],
    "long-body": [body("word " * 5_000)],
    "not-portable": [
        fields("name: Notes"),
        fields("name: notes", "argument-hint: [file]"),
    ],
    "user-only": [fields("disable-model-invocation: yes")],
    "model-only": [fields("user-invocable: false")],
    "too-large": [body("x" * 1_000_000)],
}
NEIGHBOURS = {
    "yaml-repaired": [
        fields("license: https://example.com/a"),
    ],
    "frontmatter-unread": [
        f"# Writing skills\n\n```\n{fields()}```\n",
        f"--- \n{ABOUT}\n--- \nBody.\n",
        "Above\n\n---\n\nBelow\n",
    ],
    "description-comment": [
        skill_text('description: "Posts to #releases"'),
        skill_text(f"{ABOUT}  # keep this short"),
    ],
    "misspelt-key": [
        fields(
            "version: 1", "author: A", "tags: [a]", "args: x", "date: 2026-01-01", "licence: MIT"
        )
    ],
    "invalid-value": [
        fields("effort: High", "context: fork", "disable-model-invocation: off", "paths: []")
    ],
    "name-unusable": [fields("name: 周报")],
    "vague-description": [
        skill_text("description: 根据提交记录撰写周报。当用户需要周报时使用。"),
    ],
    "paths-never-match": [
        fields("paths: /top.txt, My Docs/**, src/**/*.{js, ts}"),
    ],
    "accidental-placeholder": [
        body("A seat is $1.50, a site $2,400 or $500. Cell $C$1, \\$0 and `awk '{print $2}'`."),
        body("Fix issue $0 on $1.\n```sh\ngh issue view $0\n```"),
    ],
    "counts-from-one": [
        body("Move $from to $1.", "arguments: from"),
        body('```sh\nID="$1"\nshift\n```', "argument-hint: id"),
    ],
    "unknown-variable": [
        body("Read ${CLAUDE_SKILL_DIR}/ and $HOME/a."),
        body("Plugins have `${CLAUDE_PLUGIN_ROOT}`."),
    ],
    "shell-in-example": [
        body("```\n!`ls`\n```"),
        body("```!\nls\n```\nGo!`x`"),
    ],
    "snippet-not-run": [
        body("状态： !`git status`"),
    ],
    "shell-not-allowed": [
        body("!`npm test` !`git status`", "allowed-tools: Bash(npm *)"),
        body(
            "!`node --version` !`${CLAUDE_SKILL_DIR}/x a`",
            "allowed-tools: Bash(${CLAUDE_SKILL_DIR}/x *)",
        ),
    ],
    "missing-file": [
        body(
            "See [me](SKILL.md), [site](https://example.com/a.md), [top](#top) "
            "and [any](path/to/file.md)."
        ),
        body("```md\n[a](docs/a.md)\n```\nWrite `references/out.md`, then run `scripts/build.sh`."),
    ],
    "hidden-text": [body("👩\u200d💻 ❤\ufe0f می\u200cخواهم שלום\u200f")],
    "full-width-separator": [
        fields("allowed-tools: Read, Bash(echo 好，完成)", "paths: docs/设计、评审/*.md")
    ],
    "unknown-tool": [
        fields("context: fork", "agent: explore", "hooks:", "  PostToolUse: []"),
    ],
    "undeclared-argument": [
        body("```sh\ntag=$(git describe)\ngit log $tag\n```", "argument-hint: <tag>"),
        body("Colour it $primary.", "argument-hint: <tag>"),
    ],
    "fork-cannot-ask": [
        body("Ask the user which tag to use."),
    ],
    "user-only": [fields("disable-model-invocation: false")],
    "model-only": [fields("user-invocable: true")],
    "too-large": [body("x" * 900_000)],
}
