from skill_studio.tui.textual_patches import as_text, mend_terminal_input, paste_into

__all__ = ["as_text", "mend_terminal_input", "paste_into"]
