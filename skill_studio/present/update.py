"""What an update found at each skill's source."""

from skill_studio.core.phrases import short_name_list
from skill_studio.present.review import quote_records
from skill_studio.services.update import UpdateProposal


def conflict_sentences(proposal: UpdateProposal) -> list[str]:
    """For each skill with a conflict, the files that changed on both sides."""
    return [f"{each.name}: {short_name_list(each.merge.conflicts)}" for each in proposal.conflicts]


def update_record(proposal: UpdateProposal) -> dict[str, object]:
    skills = []
    for update in proposal.updates:
        found = proposal.reviews.get(update.candidate) if update.candidate else None
        skills.append(
            {
                "name": update.name,
                "status": update.status,
                "source": update.record.origin._asdict() if update.record else None,
                "commit": update.origin.commit if update.origin else "",
                "conflicts": update.merge.conflicts,
                "error": update.failure or None,
                "review": quote_records(found),
            }
        )
    return {"skills": skills}
