"""The answers that a model has given, so that none is paid for twice."""

import json
import uuid
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.core.errors import sentence
from skill_studio.engine.chooser import ModelChoice
from skill_studio.sources.json_files import read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

VERSION = 1


class AnswerStore:
    """The stored answers of a model.

    One file for each answer, so that threads, apps and a crash need no lock.
    """

    def __init__(self, world: World) -> None:
        self._folder = world.state_dir / "live-answers"
        self.trouble = ""
        """Why an answer could not be saved. The run goes on, since it is paid for."""

    def get(self, key: str) -> ModelChoice | None:
        match read_json(self._file(key), Reader()).data:
            case {"version": version, "called": str(called), "model": str(model)}:
                return ModelChoice(called, model) if version == VERSION else None
        return None

    def put(self, key: str, choice: ModelChoice) -> None:
        record = {"version": VERSION, "called": choice.called, "model": choice.model}
        spare = self._folder / f"{uuid.uuid4().hex}.new"
        try:
            disk.make_private_folder(self._folder)
            disk.write_new(spare, json.dumps(record).encode(), disk.PRIVATE_FILE)
            spare.replace(self._file(key))
        except OSError as error:
            self.trouble = f"The answers could not be saved. {sentence(error)}"

    def _file(self, key: str) -> Path:
        return self._folder / f"{key}.json"
