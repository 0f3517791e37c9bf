from skill_studio.services.drafts import Draft, DraftKeeper, left_drafts

__all__ = ["Draft", "DraftKeeper", "left_drafts"]
