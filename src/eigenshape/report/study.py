"""The study as users get it."""

from eigenshape.study.base import BaseStudy


class Study(BaseStudy):
    """Creates the study in `folder`, or resumes it.

    A `seed` or `method` that is not given stays as stored; a new study takes 0 and "auto".
    """
