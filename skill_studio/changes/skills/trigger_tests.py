from skill_studio.services.trigger_tests import add_test_plan

__all__ = ["add_test_plan"]
