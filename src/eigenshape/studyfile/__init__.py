"""study.toml: a study described without Python."""

from eigenshape.studyfile.file import StudyFile, open_study, study_file

__all__ = ["StudyFile", "open_study", "study_file"]
