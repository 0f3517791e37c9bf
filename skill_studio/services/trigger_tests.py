"""Now in `services/triggers.py`."""

from skill_studio.services.triggers import TESTS_FILE, add_test_plan

__all__ = ["TESTS_FILE", "add_test_plan"]
