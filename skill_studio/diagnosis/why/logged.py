"""What the agent's logs say of one skill, over many conversations."""

from skill_studio.core.skill import Skill
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.basis import owns_its_name
from skill_studio.evidence.history import History
from skill_studio.evidence.log_differences import day


def log_sentences(history: History, catalog: Catalog, skill: Skill) -> list[str]:
    if not history.conversations or not owns_its_name(catalog, skill):
        return []
    use = next((each for each in history.uses if each.name == skill.name), None)
    noun = "logged conversation" if history.is_complete else "recent conversation"
    total = plural(len(history.conversations), noun)
    sentences = []
    if listed := sum(skill.name in each.listed for each in history.conversations):
        sentences.append(f"It was listed to the model in {listed:,} of {total}.")
    elif any(each.listings for each in history.conversations):
        sentences.append(f"It was never listed to the model in {total}.")
    if use and use.last is not None:
        by = {"by the model": use.by_model, "by you": use.by_user}
        times = " and ".join(f"{plural(count, 'time')} {who}" for who, count in by.items() if count)
        sentences.append(f"It was run {times}, last on {day(use.last)}.")
    else:
        sentences.append(f"It never ran in {total}.")
    if use and use.counted.times:
        count = plural(use.counted.times, "use")
        last = f", the last on {day(use.counted.last)}" if use.counted.last else ""
        sentences.append(f"The agent counts {count} in all projects{last}.")
    if use and use.failed:
        sentences.append(
            f"The model called it {plural(use.failed, 'time')} in vain: "
            "refused, unknown or not approved."
        )
    return sentences + _against_prediction(history, catalog, skill)


def _against_prediction(history: History, catalog: Catalog, skill: Skill) -> list[str]:
    past = history.compared
    if past is None:
        return []
    where = f"On {day(past.started)}"
    if past.version:
        where += f" (version {past.version})"
    for difference in history.differences:
        if difference.name == skill.name:
            return [f"{where} the logged listing differed from our prediction: {difference.text}"]
    is_in_first_listing = any(entry.skill_id == skill.id for entry in catalog.listing.entries)
    if skill.state.is_listed and is_in_first_listing:
        return [f"{where} it was listed just as we predict."]
    return []
