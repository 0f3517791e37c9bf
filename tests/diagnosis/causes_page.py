"""Writes docs/causes.md. Run it as `python -m tests.diagnosis.causes_page`."""

from pathlib import Path

from skill_studio.diagnosis.causes import CAUSES

PAGE = Path(__file__).parents[2] / "docs/causes.md"
GROUPS = {
    "never-loaded": "Never loaded",
    "not-offered": "Loaded, but not offered",
    "not-as-written": "Offered, but not as written",
    "runs-wrongly": "Runs wrongly",
}
OPENING = """\
<!-- Generated from skill_studio/diagnosis/causes.toml by: python -m tests.diagnosis.causes_page -->

# Why a skill fails

`why` and `lint` name each cause by one of these codes; [lint.md](lint.md) describes the commands.

- An **error** keeps the skill from the model, or breaks it. Only errors fail `lint`.
- A **warning** makes it behave unlike what its author meant.
- A **hint** is advice, or a deliberate choice. A hint can still be the verdict of `why`.
"""


def page():
    lines = [OPENING]
    for group, title in GROUPS.items():
        lines += [
            f"## {title}\n",
            "| Code | Severity | When | What the agent does | Fix |",
            "|---|---|---|---|---|",
        ]
        for code, cause in CAUSES.items():
            if cause.group == group:
                plain = (
                    text.replace("*", "\\*").replace("$", "\\$")
                    for text in (cause.effect, cause.advice)
                )
                lines.append(
                    f"| `{code}` | {cause.severity} | {cause.when} | {' | '.join(plain)} |"
                )
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
