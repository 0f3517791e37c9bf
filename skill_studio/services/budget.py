"""Now in `services/costs.py`."""

from skill_studio.services.costs import BudgetReport, SkillCost, budget_report

__all__ = ["BudgetReport", "SkillCost", "budget_report"]
