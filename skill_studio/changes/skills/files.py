from skill_studio.services.skill_files import add_file_plan, missing_name, own_folder

__all__ = ["add_file_plan", "missing_name", "own_folder"]
