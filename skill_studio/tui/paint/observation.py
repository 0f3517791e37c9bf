"""What the installed agent said."""

from skill_studio.evidence.observation import MOST_QUOTED, Observation, excerpts
from skill_studio.present.lines import BLANK, Line, line

_LABEL_CELLS = 11


def observation_style(observation: Observation) -> str:
    if observation.differences:
        return "bad"
    return "ok" if observation.agrees else "warn"


def observation_lines(observation: Observation) -> list[Line]:
    lines = [line((observation.summary, f"bold {observation_style(observation)}"))]
    lines += [*map(line, observation.left_out), line((observation.limits, "muted"))]
    for reason, differences in observation.by_reason.items():
        names = ", ".join(difference.name for difference in differences)
        lines += [BLANK, line((names, "bold")), line(f"  {reason}", hang=2)]
        for difference in differences[:MOST_QUOTED]:
            for label, text in excerpts(difference):
                lead = f"  {label:<{_LABEL_CELLS}}"
                lines.append(line((lead, "muted"), text, hang=len(lead)))
    return lines
