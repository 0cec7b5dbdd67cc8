"""A survey that is open in the app."""

from pathlib import Path

from crackgauge.api.survey import Survey
from crackgauge.review.cache import SurveyCache
from crackgauge.review.comparer import Comparer
from crackgauge.review.updater import BackgroundUpdater

OWN_FOLDER = "review"
"""For what only the app reads."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.survey = Survey(folder)
        self.cache = SurveyCache(self.survey)
        self.cache.rows()  # a survey that cannot be read stops the app here, and the page need not wait for the list
        self.updater = BackgroundUpdater(self.survey.folder)
        self.comparer = Comparer(self.survey.folder, self.own_file("compared.json"))

    def close(self) -> bool:
        """Ends all slow work at once. Returns whether the survey's files still have to be renewed."""
        self.comparer.stop()
        return self.updater.close()

    def own_file(self, name: str) -> Path:
        return self.survey.folder.root / OWN_FOLDER / name
