"""What locking does to each of a project's skills."""

from skill_studio.services.lock import LockProposal


def lock_record(proposal: LockProposal) -> dict[str, object]:
    skills = [
        {
            "name": name,
            "status": status,
            "commit": row.commit if row else "",
            "hash": row.hash if row else "",
        }
        for name, status, row in proposal.outcomes
    ]
    return {"lock_file": proposal.lock_file, "skills": skills}
